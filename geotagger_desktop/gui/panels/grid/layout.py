"""The geometry of the grid, in logical pixels. Its cost is proportional to the stop count, not the photo count."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QRect

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.listing import PhotoListing

GRID_MARGIN = 14
CELL_SPACING = 6
_SECONDS_PER_DAY = 86_400


class GridSection(NamedTuple):
    """A horizontal strip: one stop on as many rows as it needs, or several small stops or days on one row."""

    top: int
    cells_top: int
    start_index: int
    end_index: int
    """Its photos have the listing indexes `range(start_index, end_index)`."""
    first_stop_index: int


class GridLayout:
    def __init__(self, listing: PhotoListing, width: int, preferred_cell_size: int, line_height: int) -> None:
        self.listing = listing
        available_width = max(width - 2 * GRID_MARGIN, preferred_cell_size) + CELL_SPACING
        self.column_count = max(1, round(available_width / (preferred_cell_size + CELL_SPACING)))
        self.pitch = available_width // self.column_count
        self.cell_size = self.pitch - CELL_SPACING
        self.heading_height, self.caption_height = line_height + 14, line_height + 8
        days = np.floor(listing.stops["start_seconds"] / _SECONDS_PER_DAY)
        self._is_first_of_day = np.ones(len(days), bool)
        self._is_first_of_day[1:] = days[1:] != days[:-1]

        boundaries = self._find_section_boundaries(days)
        offsets, first_stop_indexes = listing.stop_offsets[boundaries], boundaries[:-1]
        header_heights = self._is_first_of_day[first_stop_indexes] * self.heading_height + self.caption_height
        row_counts = -(-np.diff(offsets) // self.column_count)
        tops = np.concatenate([[0], np.cumsum(header_heights + row_counts * self.pitch)])
        self.height = int(tops[-1]) + GRID_MARGIN // 2
        columns = tops[:-1], tops[:-1] + header_heights, offsets[:-1], offsets[1:], first_stop_indexes
        self._sections = np.column_stack(columns)
        self._tops: list[int] = tops[:-1].tolist()
        self._start_indexes: list[int] = offsets[:-1].tolist()

    def _find_section_boundaries(self, days: FloatArray) -> IntArray:
        """Return the index of each section's first stop, followed by the stop count."""
        offsets, stop_count = self.listing.stop_offsets, len(days)
        # For every stop, the end of a section that would start with it.
        ends = np.searchsorted(offsets, offsets[:-1] + self.column_count, side="right") - 1
        ends = np.maximum(ends, np.arange(stop_count) + 1)
        # Another day may share the row only if all of it fits and the row starts with a heading.
        day_starts = np.append(np.searchsorted(days, days), stop_count)
        day_boundaries = np.where(self._is_first_of_day, day_starts[ends], np.searchsorted(days, days, side="right"))
        section_ends = np.where(days[ends - 1] == days, ends, day_boundaries).tolist()
        boundaries = [stop_index := 0]
        while stop_index < stop_count:
            boundaries.append(stop_index := section_ends[stop_index])
        return np.array(boundaries)

    def get_sections_between(self, top: int, bottom: int) -> list[GridSection]:
        rows = self._sections[max(0, bisect_right(self._tops, top) - 1) : bisect_right(self._tops, bottom)]
        return [GridSection(*row) for row in rows.tolist()]

    def get_section(self, photo_index: int) -> GridSection:
        return GridSection(*self._sections[bisect_right(self._start_indexes, photo_index) - 1].tolist())

    def get_indexes_between(self, section: GridSection, top: int, bottom: int) -> range:
        """Return the indexes of the photos of `section` whose rows overlap the vertical range."""
        first_row = max(0, (top - section.cells_top) // self.pitch)
        end_row = (bottom - section.cells_top) // self.pitch + 1
        end_index = min(section.end_index, section.start_index + end_row * self.column_count)
        return range(section.start_index + first_row * self.column_count, end_index)

    def get_cell_rect(self, section: GridSection, photo_index: int) -> QRect:
        row, column = divmod(photo_index - section.start_index, self.column_count)
        left, top = GRID_MARGIN + column * self.pitch, section.cells_top + row * self.pitch
        return QRect(left, top, self.cell_size, self.cell_size)

    def iter_captions(self, section: GridSection) -> Iterator[tuple[int, QRect]]:
        """Yield the index and the caption rectangle of each stop in `section`."""
        offsets, stop_index = self.listing.stop_offsets, section.first_stop_index
        while (start_index := int(offsets[stop_index])) < section.end_index:
            column, end_index = start_index - section.start_index, int(offsets[stop_index + 1])
            column_span = self.column_count - column if end_index == section.end_index else end_index - start_index
            left, top = GRID_MARGIN + column * self.pitch, section.cells_top - self.caption_height
            yield stop_index, QRect(left, top, column_span * self.pitch - CELL_SPACING, self.caption_height)
            stop_index += 1

    def iter_headings(self, section: GridSection) -> Iterator[tuple[int, QRect]]:
        """Yield the index and the date heading's rectangle of each stop in `section` that is the first of its day."""
        starts = [(index, rect.left()) for index, rect in self.iter_captions(section) if self._is_first_of_day[index]]
        right_edges = [left for _, left in starts[1:]] + [GRID_MARGIN + self.column_count * self.pitch]
        for (stop_index, left), right in zip(starts, right_edges, strict=False):
            yield stop_index, QRect(left, section.top + 10, right - left - CELL_SPACING, self.heading_height - 8)

    def get_index_at(self, point: QPoint) -> int | None:
        for section in self.get_sections_between(point.y(), point.y()):
            for photo_index in self.get_indexes_between(section, point.y(), point.y()):
                if self.get_cell_rect(section, photo_index).contains(point):
                    return photo_index
        return None

    def get_stop_index_at(self, point: QPoint) -> int | None:
        """Return the index of the stop whose caption contains `point`, or None."""
        captions = chain.from_iterable(map(self.iter_captions, self.get_sections_between(point.y(), point.y())))
        return next((stop_index for stop_index, rect in captions if rect.contains(point)), None)

    def get_index_below(self, photo_index: int) -> int:
        """Return the index of the nearest photo in the next row, or `photo_index` in the last row."""
        section = self.get_section(photo_index)
        row, column = divmod(photo_index - section.start_index, self.column_count)
        if section.start_index + (row + 1) * self.column_count < section.end_index:
            return min(photo_index + self.column_count, section.end_index - 1)
        if section.end_index == len(self.listing):
            return photo_index
        return min(section.end_index + column, self.get_section(section.end_index).end_index - 1)

    def get_index_above(self, photo_index: int) -> int:
        """Return the index of the nearest photo in the previous row, or `photo_index` in the first row."""
        section = self.get_section(photo_index)
        if photo_index - section.start_index >= self.column_count:
            return photo_index - self.column_count
        if not section.start_index:
            return photo_index
        previous = self.get_section(section.start_index - 1)
        last_index = previous.end_index - 1
        last_row_start = last_index - (last_index - previous.start_index) % self.column_count
        return min(last_row_start + photo_index - section.start_index, last_index)
