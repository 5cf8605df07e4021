import pytest

from geotagger_desktop.evaluation.tag_suggestion import TaggingOutcome, compute_precision_recall

OUTCOMES = [TaggingOutcome([True, False, True], 4, 0), TaggingOutcome([False], 1, 0)]


def test_precision_is_pooled_over_suggestions_made():
    precision, _ = compute_precision_recall(OUTCOMES)
    assert precision[:4] == pytest.approx([1 / 2, 1 / 3, 2 / 4, 2 / 4])


def test_recall_is_averaged_over_queries():
    _, recall = compute_precision_recall(OUTCOMES)
    assert recall[:4] == pytest.approx([1 / 8, 1 / 8, 2 / 8, 2 / 8])
