"""Renders tiles of the route between stops and of recorded tracks."""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from PySide6.QtGui import QImage, QPainter

from geotagger_desktop.geo.band_index import concatenate_ranges
from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.geo.polylines import BoundingBox, Polylines
from geotagger_desktop.gui.map.painting import (
    STROKE_BATCH_SIZE,
    create_round_pen,
    create_transparent_image,
    stroke_polylines,
    to_tile_pixels,
)
from geotagger_desktop.gui.map.style import get_map_style
from geotagger_desktop.gui.map.tile_layer import TileKey
from geotagger_desktop.gui.widgets.theme import ThemeColors
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km, interpolate_great_circle
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.track import Track

MAX_ROUTE_STOPS = 400
"""With more stops the route is unreadable, and is not drawn."""
ROUTE_BATCH_SIZE = 3
"""Qt strokes a path of long intersecting lines much more slowly than its parts."""
MAX_SEGMENT_KM = 200
"""Longer legs are subdivided along the great circle."""
GRID_SIZE = 2**17
"""Cells per axis. A stop is on a track that passes through its own or an adjacent cell (about 500 m)."""
NEIGHBOR_CELL_OFFSETS = np.add.outer((-1, 0, 1), (-GRID_SIZE, 0, GRID_SIZE)).ravel()


class TrackTileRenderer:
    def __init__(self, route: Sequence[Point], tracks: Sequence[Track], theme: ThemeColors) -> None:
        self._stops, self._tracks, self._theme = route, tracks, theme
        self._get_simplified_tracks = lru_cache(4)(lambda level: self._track_lines.simplify(2.0 ** -(level + 9)))

    def __call__(self, tile: TileKey, size_pixels: int, pixel_ratio: float) -> QImage:
        style, box = get_map_style(self._theme), tile.box.expand(2.0 ** -(tile.level + 6))
        route, tracks = (
            _clip_wrapped_lines(lines, box) for lines in (self._route_lines, self._get_simplified_tracks(tile.level))
        )
        if not len(route) and not len(tracks):
            return QImage()
        image = create_transparent_image(size_pixels, size_pixels)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for lines, color, width, opacity, batch_size in (
                (route, self._theme.accent, 1.8, 0.7, ROUTE_BATCH_SIZE),
                (tracks, style.track, 2.6, 1, STROKE_BATCH_SIZE),
            ):
                pixel_lines = to_tile_pixels(lines, tile.box, size_pixels)
                stroke_polylines(
                    painter,
                    pixel_lines,
                    create_round_pen(style.halo, (width + 2) * pixel_ratio, 0.6 * opacity),
                    batch_size,
                )
                stroke_polylines(
                    painter, pixel_lines, create_round_pen(color, width * pixel_ratio, opacity), batch_size
                )
        return image

    @cached_property
    def _route_lines(self) -> Polylines:
        if not 2 <= len(self._stops) <= MAX_ROUTE_STOPS:
            return Polylines.concatenate([])
        stops = np.array([*self._stops, self._stops[-1]])
        legs = np.c_[stops[:-1], stops[1:]]
        segment_counts = (compute_distance_km(*legs.T) // MAX_SEGMENT_KM + 1).astype(int)
        fractions = concatenate_ranges(np.zeros_like(segment_counts), segment_counts) / np.repeat(
            segment_counts, segment_counts
        )
        lat1, lon1, lat2, lon2 = np.repeat(legs, segment_counts, axis=0).T
        route = _project_lines(*interpolate_great_circle(lat1, lon1, lat2, lon2, fractions), np.zeros(len(fractions)))
        # Omit a leg if a recorded track connects its two stops.
        stop_cells = _compute_cell_keys(*stops[:-1].T)[:, None] + NEIGHBOR_CELL_OFFSETS
        for track in self._tracks:
            on_track = np.asarray(np.isin(stop_cells, _compute_cell_keys(track.lats, track.lons)).any(axis=1))
            route.is_start[1:] |= np.repeat(on_track[:-1] & on_track[1:], segment_counts[:-1])
        return route

    @cached_property
    def _track_lines(self) -> Polylines:
        return Polylines.concatenate(
            [_project_lines(track.lats, track.lons, track.segment_ids) for track in self._tracks]
        )


def _compute_cell_keys(lats: FloatArray, lons: FloatArray) -> IntArray:
    return np.asarray((project_to_mercator(lats, lons) * GRID_SIZE).astype(np.int64) @ (1, GRID_SIZE))


def _project_lines(lats: FloatArray, lons: FloatArray, segment_ids: np.typing.ArrayLike) -> Polylines:
    """Project lines to Mercator, unwrapping longitudes so that they continue across the date line."""
    return Polylines(project_to_mercator(lats, np.unwrap(lons, period=360)), np.diff(segment_ids, prepend=np.nan) != 0)


def _clip_wrapped_lines(lines: Polylines, box: BoundingBox) -> Polylines:
    xs = lines.points[:, 0]
    world_offsets = range(math.floor(xs.min(initial=0)), math.ceil(xs.max(initial=1)))
    return Polylines.concatenate(
        [lines.translate_x(-world_offset).select_intersecting(box).clip_lines(box) for world_offset in world_offsets]
    )
