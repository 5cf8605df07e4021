"""Builds the world pack's quadtree: a sample of the world's geotagged photos, and the tags typical of each node."""

from collections.abc import Iterator

import numpy as np

from geotagger_desktop.geo.density import MIN_NODE_PHOTOS, compute_node_height_km
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.geo.quadtree import Quadtree
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import KM_PER_DEGREE, compute_distance_km
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.columns import RaggedArray, StringTable
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.tagging.nearby_places import find_area_rows
from scripts.world.sources import GEOCLIP_CREDIT, GEONAMES_CREDIT, RESOURCES, Sources, read_list, split_cell

MAX_LEAF_SIZE = 16
MAX_DEPTH = 14
MAX_TAGS_PER_NODE = 14
MIN_WEIGHT = 0.08
AREA_WEIGHT = 0.9

type TagVotes = tuple[str, IntArray, float, float]
"""A tag, the indices of its photos, its weight, and the maximum height in kilometres of a node that gets it."""


def build_part(sources: Sources) -> None:
    gazetteer = open_world_pack().gazetteer
    lats, lons = sources.read_photo_positions()
    tree = Quadtree.build(lats, lons, MAX_LEAF_SIZE, MAX_DEPTH)
    heights = compute_node_height_km(tree.depths)
    ranks = np.argsort(tree.order)
    node_tags: list[dict[str, float]] = [{} for _ in range(len(tree))]
    for tag, photo_indices, weight, max_height_km in (
        *_generate_listed_votes(gazetteer, lats, lons),
        *_generate_area_votes(gazetteer, lats, lons),
    ):
        photo_ranks = np.sort(ranks[photo_indices])
        nodes = np.flatnonzero(
            (tree.starts <= photo_ranks.max(initial=-1)) & (tree.counts >= MIN_NODE_PHOTOS) & (heights <= max_height_km)
        )
        nodes = nodes[tree.starts[nodes] + tree.counts[nodes] > photo_ranks.min(initial=len(ranks))]
        starts, counts = tree.starts[nodes], tree.counts[nodes]
        weights = (
            weight * (np.searchsorted(photo_ranks, starts + counts) - np.searchsorted(photo_ranks, starts)) / counts
        )
        for node, node_weight in zip(nodes[weights >= MIN_WEIGHT], weights[weights >= MIN_WEIGHT], strict=True):
            node_tags[node][tag] = max(node_weight, node_tags[node].get(tag, 0))

    top_tags = [sorted(tags.items(), key=lambda tag: -tag[1])[:MAX_TAGS_PER_NODE] for tags in node_tags]
    tag_indices = {name: index for index, name in enumerate(sorted({name for tags in top_tags for name, _ in tags}))}
    tags = RaggedArray.from_rows(([tag_indices[name] for name, _ in tags] for tags in top_tags), np.uint16)
    weights = np.array([round(255 * weight) for tags in top_tags for _, weight in tags], np.uint8)
    columns = {
        "tag_starts": tags.starts,
        "tags": tags.values,
        "tag_weights": weights,
        "tag_names": StringTable.from_strings(tag_indices),
    }
    credits = (GEOCLIP_CREDIT, GEONAMES_CREDIT, "Typical tags: model-written")
    metadata = PackMetadata(kind="world", name="quadtree", licence="CC-BY-4.0", credits=credits)
    # Only the node counts are stored, not the indices of the sample's photos.
    write_pack(
        RESOURCES / "world" / "quadtree", metadata, tree.to_arrays() | columns | {"quadtree_order": tree.order[:0]}
    )


def _generate_listed_votes(gazetteer: Gazetteer, lats: FloatArray, lons: FloatArray) -> Iterator[TagVotes]:
    _, towns, regions, countries = gazetteer.reverse_geocode_rows(lats, lons)
    all_countries = np.flatnonzero(gazetteer.kinds == PlaceKind.COUNTRY)
    for record in read_list("typical_tags.csv"):
        is_inside = np.isin(
            countries, [row for row in all_countries if gazetteer.get_area_code(row) in record["countries"].split()]
        )
        if names := split_cell(record["place"]):
            rows = [
                row
                for name in names
                for row in gazetteer.find_rows_by_name(fold_name(name))
                if gazetteer.names[row] == name
            ]
            region_rows = [row for row in rows if gazetteer.kinds[row] == PlaceKind.REGION]
            is_inside &= np.isin(regions, region_rows) if region_rows else np.isin(towns, rows)
        for rank, tag in enumerate(split_cell(record["tags"])):
            yield tag, np.flatnonzero(is_inside), (0.7 if names else 0.4) * 0.9**rank, np.inf


def _generate_area_votes(gazetteer: Gazetteer, lats: FloatArray, lons: FloatArray) -> Iterator[TagVotes]:
    """Yield votes for the names of parks, islands and other areas."""
    for row in np.intersect1d(find_area_rows(gazetteer), np.flatnonzero(gazetteer.photo_counts)):
        lat, lon, radius_km = gazetteer.lats[row], gazetteer.lons[row], gazetteer.radii_km[row]
        band = np.flatnonzero(np.abs(lats - lat) < radius_km / KM_PER_DEGREE)
        photo_indices = band[compute_distance_km(lat, lon, lats[band], lons[band]) <= radius_km]
        yield gazetteer.names[row], photo_indices, AREA_WEIGHT, 6 * radius_km + 2
