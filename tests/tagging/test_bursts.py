from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.edits import SetCaptureTime
from geotagger_desktop.tagging.bursts import MAX_GAP_MICROSECONDS, MAX_SEQUENCE_LENGTH, find_frame_sequences


@pytest.fixture
def frames(embeddings):
    """Two embeddings that are similar enough to be pooled, but have different suggestions."""
    first = embeddings.embed_labels("puffin")
    return first, embeddings.perturb(first + 0.15 * embeddings.embed_labels("cliff", strength=5), 0.98)


def test_burst_frames_get_equal_suggestions(tagger, frames):
    first_id = tagger.add_photo(frames[0], capture_time="2024-05-03T10:00:00")
    second_id = tagger.add_photo(frames[1], capture_time="2024-05-03T10:00:15")
    assert tagger.suggest_tags(first_id) == tagger.suggest_tags(second_id)


@pytest.mark.parametrize(("capture_time", "camera"), [("10:00:16", "camera"), ("10:00:01", "other camera")])
def test_frame_after_a_gap_or_from_another_camera_is_not_pooled(tagger, frames, capture_time, camera):
    first_id = tagger.add_photo(frames[0], capture_time="2024-05-03T10:00:00")
    second_id = tagger.add_photo(frames[1], capture_time=f"2024-05-03T{capture_time}", camera=camera)
    assert tagger.suggest_tags(first_id) != tagger.suggest_tags(second_id)


def test_dissimilar_frame_is_not_pooled(tagger, frames):
    tagger.add_photo(frames[0], capture_time="2024-05-03T10:00:00")
    suggestions = tagger.suggest_by_name(tagger.add_photo("pizza", capture_time="2024-05-03T10:00:03"))
    assert "pizza" in suggestions
    assert "puffin" not in suggestions


def test_frame_in_another_directory_is_not_pooled(tagger, create_tagger, frames):
    other_tagger = create_tagger("other")
    photo_id = tagger.add_photo(frames[0], capture_time="2024-05-03T10:00:00")
    other_tagger.add_photo(frames[1], capture_time="2024-05-03T10:00:01")
    tagger.suggest_tags(photo_id)
    assert tagger.features.requested_ids == {photo_id}


def test_pending_capture_time_joins_a_burst(tagger, frames):
    first_id = tagger.add_photo(frames[0], capture_time="2024-05-03T10:00:00")
    second_id = tagger.add_photo(frames[1], capture_time="2024-05-03T11:00:00")
    assert tagger.suggest_tags(first_id) != tagger.suggest_tags(second_id)
    tagger.edit_photo(second_id, SetCaptureTime(tagger.get_photo(first_id).metadata.capture_time))
    assert tagger.suggest_tags(first_id) == tagger.suggest_tags(second_id)


def find_sequences(timestamps, photo_id):
    def find_frames(camera, first, last):
        return [(index, timestamp) for index, timestamp in enumerate(timestamps) if first <= timestamp <= last]

    return find_frame_sequences([(photo_id, "camera", timestamps[photo_id])], find_frames)


@given(st.lists(st.sampled_from([0, 1, MAX_GAP_MICROSECONDS, MAX_GAP_MICROSECONDS + 1]), min_size=1))
def test_windowed_search_equals_splitting_all_frames(gaps):
    group_numbers = list(accumulate(gap > MAX_GAP_MICROSECONDS for gap in gaps))
    for photo_id, group_number in enumerate(group_numbers):
        expected = tuple(index for index, number in enumerate(group_numbers) if number == group_number)
        assert find_sequences(list(accumulate(gaps)), photo_id) == [expected]


def test_time_lapse_is_split_from_its_first_frame():
    timestamps = [index * MAX_GAP_MICROSECONDS for index in range(3 * MAX_SEQUENCE_LENGTH)]
    expected = tuple(range(MAX_SEQUENCE_LENGTH, 2 * MAX_SEQUENCE_LENGTH))
    assert find_sequences(timestamps, MAX_SEQUENCE_LENGTH + 7) == [expected]
