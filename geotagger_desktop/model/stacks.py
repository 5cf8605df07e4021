"""Stacks: the copies of one photo, or the frames of one burst."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.arrays import BoolArray, IntArray

type RecordArray = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class PhotoStacks:
    """Stacks of at least 2 photos. Its length is the number of stacks."""

    photo_ids: IntArray = field(default_factory=lambda: np.zeros(0, np.int64))
    """Stack after stack, each with its best photo first."""
    stack_indexes: IntArray = field(default_factory=lambda: np.zeros(0, np.int64))
    """The stack of each of `photo_ids`, ascending from 0."""

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def sizes(self) -> IntArray:
        return np.bincount(self.stack_indexes)

    @cached_property
    def offsets(self) -> IntArray:
        """The index in `photo_ids` at which each stack starts, followed by the total."""
        return np.concatenate(([0], np.cumsum(self.sizes)))

    @cached_property
    def top_ids(self) -> IntArray:
        return self.photo_ids.take(self.offsets[:-1])

    def find_stack_indexes(self, photo_ids: IntArray) -> IntArray:
        """Return the stack of each of `photo_ids`, or -1 for a photo in no stack."""
        return self._padded_stack_indexes.take(self._find_positions(photo_ids))

    def get_stack(self, index: int) -> IntArray:
        return self.photo_ids[self.offsets[index] : self.offsets[index + 1]]

    def get_members(self, photo_id: int) -> IntArray:
        """Return the stack of `photo_id`, best first. It is empty if the photo is in no stack."""
        (index,) = self.find_stack_indexes(np.array([photo_id]))
        return self.get_stack(index) if index >= 0 else self.photo_ids[:0]

    def compute_visibility(self, photo_ids: IntArray, expanded_indexes: Collection[int] = ()) -> BoolArray:
        """Return which of `photo_ids` to show: of a stack that is not expanded, only the best among `photo_ids`."""
        positions = self._find_positions(photo_ids)
        indexes = self._padded_stack_indexes[positions]
        best_positions = np.full(len(self) + 1, len(self.photo_ids))
        np.minimum.at(best_positions, indexes, positions)
        is_best: BoolArray = positions == best_positions[indexes]
        return is_best | np.isin(indexes, list(expanded_indexes))

    def _find_positions(self, photo_ids: IntArray) -> IntArray:
        """Return the index of each of `photo_ids` in `self.photo_ids`, or -1."""
        return self._positions_by_id.take(np.asarray(photo_ids, np.int64), mode="clip")

    @cached_property
    def _positions_by_id(self) -> IntArray:
        positions = np.full(self.photo_ids.max(initial=0) + 2, -1)
        positions[self.photo_ids] = np.arange(len(self.photo_ids))
        return positions

    @cached_property
    def _padded_stack_indexes(self) -> IntArray:
        return np.append(self.stack_indexes, -1)
