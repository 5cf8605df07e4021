"""Builds small PMTiles archives, with the pmtiles library's writer and a minimal vector tile encoder."""

import gzip
import io
from itertools import product

from pmtiles.tile import Compression, TileType, zxy_to_tileid
from pmtiles.writer import Writer

from geotagger_desktop.geo.mercator import project_to_mercator, unproject_from_mercator
from geotagger_desktop.model.location import Point

MAX_ZOOM, EXTENT = 15, 4096
TILE_X, TILE_Y = (project_to_mercator(43.7375, 7.4235) * 2**MAX_ZOOM).astype(int).tolist()
POINT, LINE, POLYGON = 1, 2, 3
TOWN_FEATURES = [
    ("earth", POLYGON, {"kind": "earth"}, [(0, 0), (4096, 0), (4096, 4096), (0, 4096)]),
    ("landuse", POLYGON, {"kind": "park"}, [(300, 300), (1700, 300), (1700, 1700), (300, 1700)]),
    ("roads", LINE, {"kind": "major_road", "name": "Harbour Road"}, [(0, 2048), (2048, 2048), (4096, 2048)]),
    ("roads", LINE, {"kind": "minor_road", "name": "Mill Lane"}, [(2048, 0), (2048, 2048), (2048, 4096)]),
    ("pois", POINT, {"kind": "museum", "name": "Town Museum", "min_zoom": 14}, [(3000, 3000)]),
]


def get_town_point(x, y):
    """Return the position of a point of `TOWN_FEATURES`."""
    mercator_point = (TILE_X + x / EXTENT) / 2**MAX_ZOOM, (TILE_Y + y / EXTENT) / 2**MAX_ZOOM
    return Point(*map(float, unproject_from_mercator(mercator_point)))


def encode_varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + encode_varint(value >> 7)


def encode_field(number, value):
    if isinstance(value, int):
        return encode_varint(number << 3) + encode_varint(value)
    content = value.encode() if isinstance(value, str) else value
    return encode_varint(number << 3 | 2) + encode_varint(len(content)) + content


def encode_geometry(geometry_type, points):
    deltas = [
        b - a for start, end in zip([(0, 0), *points], points, strict=False) for a, b in zip(start, end, strict=True)
    ]
    values = [delta << 1 ^ delta >> 31 for delta in deltas]
    line_to = [(len(points) - 1) << 3 | 2, *values[2:]] if len(points) > 1 else []
    return b"".join(map(encode_varint, [9, *values[:2], *line_to, *[15] * (geometry_type == POLYGON)]))


def encode_tile(features):
    """Encode (layer, geometry type, properties, points) tuples."""
    content = b""
    for name in dict.fromkeys(feature[0] for feature in features):
        layer, entries = encode_field(15, 2) + encode_field(1, name), []
        for _, geometry_type, properties, points in (feature for feature in features if feature[0] == name):
            tags = b"".join(encode_varint(len(entries) + index) * 2 for index in range(len(properties)))
            entries += properties.items()
            geometry = encode_field(4, encode_geometry(geometry_type, points))
            layer += encode_field(2, encode_field(2, tags) + encode_field(3, geometry_type) + geometry)
        for key, value in entries:
            layer += encode_field(3, key) + encode_field(4, encode_field(5 if isinstance(value, int) else 1, value))
        content += encode_field(3, layer)
    return content


def build_archive(radius=0, layer_names=("earth", "roads"), tile_type=TileType.MVT):
    """Return an archive with the town in one tile, and distinct plain tiles up to `radius` tiles around it."""
    tiles = {}
    for dx, dy, shift in product(range(-radius, radius + 1), range(-radius, radius + 1), range(MAX_ZOOM + 1)):
        tile_id = zxy_to_tileid(MAX_ZOOM - shift, (TILE_X + dx) >> shift, (TILE_Y + dy) >> shift)
        if tile_id not in tiles:
            plain_features = [("earth", POLYGON, {"id": tile_id}, TOWN_FEATURES[0][3])]
            tiles[tile_id] = encode_tile(TOWN_FEATURES if dx == dy == shift == 0 else plain_features)
    writer = Writer(file := io.BytesIO())
    for tile_id in sorted(tiles):
        writer.write_tile(tile_id, gzip.compress(tiles[tile_id], mtime=0))
    metadata = {"vector_layers": [{"id": name} for name in layer_names]}
    writer.finalize({"tile_type": tile_type, "tile_compression": Compression.GZIP}, metadata)
    return file.getvalue()
