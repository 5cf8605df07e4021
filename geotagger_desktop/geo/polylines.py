"""Vectorized clipping and simplification of polylines and rings, stored in two flat arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray


class BoundingBox(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def expand(self, margin: float) -> BoundingBox:
        return BoundingBox(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)


@dataclass(frozen=True, eq=False)
class Polylines:
    """Polylines or rings, concatenated into `points` of shape (n, 2). A ring does not repeat its first point."""

    points: FloatArray
    is_start: BoolArray
    """True for the first point of each polyline; shape (n,)."""

    @classmethod
    def from_lengths(cls, points: FloatArray, lengths: IntArray) -> Self:
        is_start = np.zeros(len(points), bool)
        is_start[np.cumsum(lengths) - lengths] = True
        return cls(points, is_start)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        points = np.concatenate([np.empty((0, 2)), *(part.points for part in parts)])
        return cls(points, np.concatenate([np.empty(0, bool), *(part.is_start for part in parts)]))

    def __len__(self) -> int:
        return int(self.is_start.sum())

    def __iter__(self) -> Iterator[FloatArray]:
        ends = [*np.flatnonzero(self.is_start).tolist(), len(self.points)]
        return (self.points[start:end] for start, end in pairwise(ends))

    @property
    def next_indices(self) -> IntArray:
        """The index of each point's successor in its ring."""
        next_indices = np.arange(1, len(self.points) + 1)
        next_indices[np.roll(self.is_start, -1)] = np.flatnonzero(self.is_start)
        return next_indices

    def translate_x(self, offset: float) -> Polylines:
        return Polylines(self.points + np.array([offset, 0]), self.is_start)

    def select_intersecting(self, box: BoundingBox, min_size: float = 0) -> Polylines:
        """Return the polylines whose bounds intersect `box` and are at least `min_size` wide or high."""
        starts = np.flatnonzero(self.is_start)
        low, high = np.minimum.reduceat(self.points, starts), np.maximum.reduceat(self.points, starts)
        mask = ((high >= box[:2]) & (low <= box[2:])).all(axis=1) & ((high - low).max(axis=1) >= min_size)
        return self.select_points(np.repeat(mask, np.diff(starts, append=len(self.points))))

    def simplify(self, tolerance: float) -> Polylines:
        """Keep the end points, and the first of consecutive points in each grid cell of size `tolerance`."""
        mask = self.is_start | np.roll(self.is_start, -1)
        mask[1:] |= np.diff(np.floor(self.points / tolerance), axis=0).any(axis=1)
        return self.select_points(mask)

    def clip_rings(self, box: BoundingBox) -> Polylines:
        """Clip the rings to `box`, preserving the area that they fill inside it."""
        rings = self
        for axis, edge, inward in zip((0, 1, 0, 1), box, (1, 1, -1, -1), strict=True):
            rings = rings._clip_to_edge(axis, edge, inward)
        return rings

    def clip_lines(self, box: BoundingBox) -> Polylines:
        """Clip the lines to `box` (Liang-Barsky). A line that leaves and re-enters is split in two."""
        starts, deltas = self.points[:-1], np.diff(self.points, axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = (box[:2] - starts) / deltas, (box[2:] - starts) / deltas
        entry_fractions = np.fmax.reduce(np.minimum(low, high), axis=1, initial=0)
        exit_fractions = np.fmin.reduce(np.maximum(low, high), axis=1, initial=1)
        visible_indices = np.flatnonzero((entry_fractions < exit_fractions) & ~self.is_start[1:])
        ends = (
            starts[visible_indices, None]
            + deltas[visible_indices, None]
            * np.stack([entry_fractions[visible_indices], exit_fractions[visible_indices]], axis=1)[..., None]
        )
        starts_line = (np.diff(visible_indices, prepend=-2) > 1) | (entry_fractions[visible_indices] > 0)
        all_false = np.zeros_like(starts_line)
        return Polylines(ends.reshape(-1, 2), np.c_[starts_line, all_false].ravel()).select_points(
            np.c_[starts_line, ~all_false].ravel()
        )

    def select_points(self, mask: BoolArray) -> Polylines:
        return Polylines(self.points[mask], self.is_start[mask])

    def _clip_to_edge(self, axis: int, edge: float, inward: int) -> Polylines:
        """Clip the rings to one half-plane (a Sutherland-Hodgman step)."""
        signed_distances = (self.points[:, axis] - edge) * inward
        is_inside = signed_distances >= 0
        if is_inside.all():
            return self
        next_indices = self.next_indices
        output_indices = np.flatnonzero(np.c_[is_inside, is_inside != is_inside[next_indices]])
        source_indices, is_crossing = output_indices // 2, output_indices % 2 == 1
        points, crossing_indices = self.points[source_indices], source_indices[is_crossing]
        fractions = signed_distances[crossing_indices] / (
            signed_distances[crossing_indices] - signed_distances[next_indices[crossing_indices]]
        )
        points[is_crossing] += (
            self.points[next_indices[crossing_indices]] - self.points[crossing_indices]
        ) * fractions[:, None]
        return Polylines(points, np.diff(np.cumsum(self.is_start)[source_indices], prepend=0) > 0)
