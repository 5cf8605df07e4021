from copy import replace
from datetime import timedelta

import numpy as np
import pytest

from geotagger_desktop.geolocation.corrected_times import apply_clock_corrections, build_clock_edits
from geotagger_desktop.geolocation.manual_clocks import build_correction_from_shift
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.edits import SetCaptureTime
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.services.locator_factory import create_locator
from geotagger_desktop.userdata.clock_corrections import load_clock_corrections, save_clock_corrections
from tests.geolocation.factories import ROOT, START, VENICE, create_photo, create_track, locate_photos

HOUR = timedelta(hours=1)


def test_edits_cover_only_the_corrected_camera():
    photos = [create_photo(0), create_photo(5, camera="Other"), create_photo()]
    edits = build_clock_edits(photos, [build_correction_from_shift(photos[0], photos, HOUR)])
    assert edits == {photos[0].id: (SetCaptureTime(CaptureTime(START + HOUR)),)}


def test_stated_home_offset_is_replaced_by_the_local_offset():
    photos = [create_photo(0, utc_offset_hours=-4), create_photo(360, VENICE, camera="Phone", utc_offset_hours=2)]
    corrected, _ = apply_clock_corrections(photos, [build_correction_from_shift(photos[0], photos, 6 * HOUR)])
    assert corrected.metadata.capture_time == CaptureTime(START + 6 * HOUR, 2 * HOUR)


def test_found_correction_has_the_tracks_offset(service_context):
    photos = [create_photo(minute - 60) for minute in range(0, 240, 6)]
    result = locate_photos(service_context, photos, tracks=[create_track(range(241), np.arange(241) / 15)])
    assert apply_clock_corrections(photos, result.clock_corrections)[0].metadata.capture_time == CaptureTime(
        START, 2 * HOUR
    )


@pytest.mark.parametrize("shift", [HOUR, timedelta(seconds=-1)])
def test_correction_does_not_apply_to_its_own_result(shift):
    photos = [create_photo(0), create_photo(60)]
    corrections = [build_correction_from_shift(photos[0], photos, shift)]
    assert build_clock_edits(apply_clock_corrections(photos, corrections), corrections) == {}


def test_correction_of_edited_dates_is_stored_beside_the_first(service_context):
    photos = [create_photo(0)]
    first = build_correction_from_shift(photos[0], photos, HOUR)
    edit_metadata = apply_clock_corrections(photos, [first])
    second = build_correction_from_shift(edit_metadata[0], edit_metadata, HOUR)
    save_clock_corrections(service_context.store, [first, second])
    assert load_clock_corrections(service_context.store) == [
        replace(item, reason="you set it") for item in (first, second)
    ]
    assert (
        apply_clock_corrections(edit_metadata, [first, second])[0].metadata.capture_time.wall_time == START + 2 * HOUR
    )


def test_locator_finds_corrections_without_locating(service_context):
    photos = [create_photo(minute - 60) for minute in range(0, 240, 6)]
    locator = create_locator(service_context, ROOT, [create_track(range(241), np.arange(241) / 15)], list(EvidenceKind))
    assert [correction.shift for correction in locator.find_clock_corrections(photos, {}, ())] == [HOUR]
