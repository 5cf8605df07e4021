"""Statistics of the keywords that the user applies and removes."""

from collections import Counter
from collections.abc import Iterable, Mapping

from geotagger_desktop.model.keywords import EMPTY_FEEDBACK, KeywordEntry, TagFeedback
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import PhotoId

BASE_HALVING_COUNT = 8
"""The number of removals that halves a tag's probability."""
HALVING_COUNT_PER_REMOVAL = 0.03
"""Added for each removal of any tag: a user who corrects thousands of tags removes every common one a few times."""


class FeedbackCounts:
    """The non-empty feedback of all photos, with counts per keyword that are updated incrementally."""

    def __init__(self, feedback_by_photo: Mapping[PhotoId, TagFeedback]) -> None:
        self.feedback_by_photo = dict(feedback_by_photo)
        self.applied_counts, self.removed_counts = Counter[TagPath](), Counter[TagPath]()
        for feedback, photo_count in Counter(feedback_by_photo.values()).items():
            self._add_counts(feedback, photo_count)

    def get_feedback(self, photo_id: PhotoId) -> TagFeedback:
        return self.feedback_by_photo.get(photo_id, EMPTY_FEEDBACK)

    def update_feedback(self, photo_id: PhotoId, feedback: TagFeedback) -> bool:
        """Replace a photo's feedback. Return True if it changed."""
        old_feedback = self.feedback_by_photo.pop(photo_id, EMPTY_FEEDBACK)
        if feedback != EMPTY_FEEDBACK:
            self.feedback_by_photo[photo_id] = feedback
        self._add_counts(old_feedback, -1)
        self._add_counts(feedback, 1)
        return feedback != old_feedback

    def compute_acceptance_probabilities(self) -> dict[str, float]:
        """Return the probability that the user accepts a correct tag, for each folded name that was ever removed."""
        removed_counts = _count_by_name(self.removed_counts)
        applied_counts = _count_by_name(self.applied_counts) if removed_counts else Counter[str]()
        halving_count = BASE_HALVING_COUNT + HALVING_COUNT_PER_REMOVAL * removed_counts.total()
        return {
            name: 1 / (1 + (count / (halving_count + applied_counts[name])) ** 2)
            for name, count in removed_counts.items()
        }

    def _add_counts(self, feedback: TagFeedback, photo_count: int) -> None:
        for counts, paths in zip((self.applied_counts, self.removed_counts), feedback, strict=True):
            for path in paths:
                counts[path] += photo_count


def merge_user_keywords(applied_counts: Counter[TagPath], imported: Iterable[KeywordEntry]) -> list[KeywordEntry]:
    """Return the applied keywords, most frequent first, and then the other imported ones."""
    paths = sorted(+applied_counts, key=lambda path: (-applied_counts[path], path))
    return list(({path: KeywordEntry(path) for path in paths} | {entry.path: entry for entry in imported}).values())


def _count_by_name(path_counts: Counter[TagPath]) -> Counter[str]:
    name_counts = Counter[str]()
    for path, count in (+path_counts).items():
        name_counts[fold_name(path[-1])] += count
    return name_counts
