"""The visible part of the map. Screen coordinates are Qt's logical pixels."""

import math
from copy import replace
from dataclasses import dataclass
from typing import Self

import numpy as np

from geotagger_desktop.geo.mercator import find_narrowest_span, project_to_mercator, unproject_from_mercator
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.location import Bounds, Point

TILE_SIZE = 256
MAX_ZOOM = 19.0
FIT_MARGINS = (56, 92, 56, 36)
"""Left, top, right and bottom margins in pixels. The top one leaves space for markers and the search box."""


@dataclass(frozen=True, slots=True)
class Viewport:
    """A view of `width` by `height` pixels, centered on the Mercator point (`x`, `y`)."""

    x: float = 0.53
    y: float = 0.42
    zoom: float = 0.0
    width: int = 640
    height: int = 480

    @property
    def scale(self) -> float:
        """The width of the world in pixels."""
        return TILE_SIZE * math.pow(2, self.zoom)

    @property
    def min_zoom(self) -> float:
        """The zoom at which the world fills the view, so that no position is visible twice."""
        return math.log2(max(self.width, self.height, TILE_SIZE) / TILE_SIZE)

    @property
    def center(self) -> Point:
        return self.pixel_to_point(self.width / 2, self.height / 2)

    @property
    def bounds(self) -> Bounds:
        (north, west), (south, east) = self.pixel_to_point(0, 0), self.pixel_to_point(self.width, self.height)
        spans_world = self.width >= self.scale - 1
        return Bounds(south, -180 if spans_world else west, north, 180 if spans_world else east)

    def replace_clamped(self, **changes: float) -> Viewport:
        """Return a copy with `changes` applied, `zoom` and `y` clamped, and `x` wrapped."""
        viewport = replace(self, **changes)  # type: ignore[arg-type]
        viewport = replace(viewport, zoom=min(max(viewport.zoom, viewport.min_zoom), MAX_ZOOM))
        half_height = viewport.height / 2 / viewport.scale
        return replace(viewport, x=viewport.x % 1, y=min(max(viewport.y, half_height), 1 - half_height))

    def pan_by(self, dx: float, dy: float) -> Viewport:
        return self.replace_clamped(x=self.x + dx / self.scale, y=self.y + dy / self.scale)

    def zoom_at(self, zoom: float, x: float, y: float) -> Viewport:
        """Return the viewport at `zoom`, keeping the map point under pixel (`x`, `y`) fixed."""
        zoomed = self.replace_clamped(zoom=zoom)
        shift = 1 / self.scale - 1 / zoomed.scale
        return zoomed.replace_clamped(x=self.x + (x - self.width / 2) * shift, y=self.y + (y - self.height / 2) * shift)

    def fit_points(self, points: FloatArray, max_zoom: float) -> Viewport:
        """Return the viewport that contains the (n, 2) Mercator `points`, zoomed to at most `max_zoom`."""
        west, east = find_narrowest_span(points[:, 0])
        north, south = float(points[:, 1].min()), float(points[:, 1].max())
        left, top, right, bottom = FIT_MARGINS
        available_width, available_height = max(self.width - left - right, 40), max(self.height - top - bottom, 40)
        scale = min(available_width / max(east - west, 1e-12), available_height / max(south - north, 1e-12))
        fitted = self.replace_clamped(zoom=min(math.log2(scale / TILE_SIZE), max_zoom))
        return fitted.replace_clamped(x=(west + east) / 2, y=float(north + south + (bottom - top) / fitted.scale) / 2)

    def interpolate_to(self, other: Self, fraction: float) -> Viewport:
        """Return the viewport at `fraction` (0 to 1) of the transition to `other`.

        The anchor pixel of a zoom stays fixed throughout.
        """
        zoom = self.zoom + (other.zoom - self.zoom) * fraction
        if abs(other.zoom - self.zoom) > 1e-6:
            fraction = (2**-zoom - 2**-self.zoom) / (2**-other.zoom - 2**-self.zoom)
        east = (other.x - self.x + 0.5) % 1 - 0.5
        return other.replace_clamped(x=self.x + east * fraction, y=self.y + (other.y - self.y) * fraction, zoom=zoom)

    def to_screen(self, points: FloatArray) -> FloatArray:
        """Convert Mercator `points` of shape (..., 2) to pixels, in the world copy nearest to the center."""
        offsets = points - (self.x, self.y)
        offsets[..., 0] -= np.round(offsets[..., 0])
        return offsets * self.scale + (self.width / 2, self.height / 2)

    def find_visible_indices(self, points: FloatArray, margin: float) -> IntArray:
        """Return the indices of the `points` within `margin` pixels of the view. They must be sorted by y."""
        half_height = (self.height / 2 + margin) / self.scale
        start, stop = np.searchsorted(points[:, 1], (self.y - half_height, self.y + half_height))
        east = points[start:stop, 0] - self.x
        return int(start) + np.flatnonzero(np.abs(east - np.round(east)) <= (self.width / 2 + margin) / self.scale)

    def point_to_pixel(self, point: Point) -> tuple[float, float]:
        x, y = self.to_screen(project_to_mercator(*point)).tolist()
        return x, y

    def pixel_to_point(self, x: float, y: float) -> Point:
        mercator_point = self.x + (x - self.width / 2) / self.scale, self.y + (y - self.height / 2) / self.scale
        return Point(*map(float, unproject_from_mercator(mercator_point)))
