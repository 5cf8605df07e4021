"""The questions of a review, and restrictions of estimates to countries."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.photo import PhotoId


@dataclass(frozen=True, slots=True, eq=False)
class ReviewQuestions:
    """Runs of consecutive unreviewed stops that share one answer, best first. Arrays have shape (questions,)."""

    start_indexes: IntArray
    end_indexes: IntArray
    """Indexes into the listing's stops. The end is exclusive."""
    scores: FloatArray
    """The number of photos that an answer is expected to settle, weighted by how likely they are misplaced."""

    def __len__(self) -> int:
        return len(self.scores)

    def get_stop_indexes(self, rank: int) -> range:
        return range(self.start_indexes[rank], self.end_indexes[rank])

    def find_rank(self, stop_index: int) -> int | None:
        """Return the rank of the question that has this stop, or None if the stop needs no review."""
        ranks = np.flatnonzero((self.start_indexes <= stop_index) & (stop_index < self.end_indexes))
        return int(ranks[0]) if len(ranks) else None


class CountryRestriction(NamedTuple):
    """Photos whose estimates must lie in the same countries."""

    country_codes: frozenset[str]
    country_names: tuple[str, ...]
    photo_ids: tuple[PhotoId, ...]
