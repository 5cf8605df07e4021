"""Zones, summer time, GPS time stamps, video headers and the week rollover."""

from copy import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from geotagger_desktop.geolocation.directory_context import DirectoryContextBuilder, PhotoTimes
from geotagger_desktop.geolocation.week_rollover import ROLLOVER_SECONDS
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.photo import MediaKind
from geotagger_desktop.model.track import Track
from tests.geolocation.factories import (
    ROOT,
    START,
    VENICE,
    compute_error_km,
    create_photo,
    create_track,
    locate_photos,
    move_north,
)

HOUR = timedelta(hours=1)
TOKYO_SUBURB = (35.75, 139.5)
SPAIN_TO_PORTUGAL = ((38.88, -6.2), (38.88, -7.9))
QUEENSLAND_TO_NEW_SOUTH_WALES = ((-27.5, 153.0), (-28.9, 153.0))


def build_track(start_utc, minute_count, first_point=VENICE, last_point=None):
    """Return a straight track with one point a minute; by default a walk north at 4 km/h."""
    lats, lons = np.linspace(first_point, last_point or move_north(minute_count / 15, first_point), minute_count + 1).T
    seconds = start_utc.replace(tzinfo=UTC).timestamp() + 60.0 * np.arange(minute_count + 1)
    return Track(ROOT / "day.gpx", seconds, lats, lons, np.zeros(minute_count + 1, int))


def build_photos(track, minutes, clock_offset_hours):
    """Return {photo: true position} for a camera whose clock has the given UTC offset."""
    start = datetime.fromtimestamp(track.timestamps[0], UTC).replace(tzinfo=None) + clock_offset_hours * HOUR
    return {
        create_photo(start + timedelta(minutes=minute)): (track.lats[minute], track.lons[minute]) for minute in minutes
    }


def get_max_error_km(result, positions):
    return max(compute_error_km(result.estimates[photo.id], position) for photo, position in positions.items())


def find_uncovered(result, positions):
    estimates = {photo: result.estimates[photo.id] for photo in positions}
    return [
        photo.id
        for photo, estimate in estimates.items()
        if compute_error_km(estimate, positions[photo]) > estimate.radius_95_km
    ]


def add_gps_time(photo, gps_time):
    [file] = photo.files
    return replace(photo, files=(replace(file, info=replace(file.info, gps_time=gps_time)),))


def build_gps_photos(clock_error, minutes=range(0, 240, 12), **fields):
    return [
        add_gps_time(
            create_photo(
                START + timedelta(minutes=minute) + clock_error, move_north(minute / 15), camera="GPS", **fields
            ),
            START + timedelta(minutes=minute) - 2 * HOUR,
        )
        for minute in minutes
    ]


def correct_week_rollover(tracks, photos):
    return DirectoryContextBuilder(ROOT, tracks).build(PhotoTimes.from_photos(photos), ()).tracks.tracks


def build_video(minute, name):
    return create_photo(minute, camera=None, utc_offset_hours=0, kind=MediaKind.VIDEO, name=name)


@pytest.mark.parametrize(
    ("route", "start_utc", "offset"),
    [(QUEENSLAND_TO_NEW_SOUTH_WALES, datetime(2024, 1, 12, 21), 10), (SPAIN_TO_PORTUGAL, datetime(2024, 1, 12, 8), 1)],
)
def test_time_before_a_border_uses_the_first_zone(service_context, route, start_utc, offset):
    track = build_track(start_utc, 400, *route)
    positions = build_photos(track, (10, 40, 90), offset)
    assert get_max_error_km(locate_photos(service_context, list(positions), tracks=[track]), positions) < 0.05


@pytest.mark.parametrize("offset_after_border", [0, 1])
@pytest.mark.parametrize("minutes", [(215,), (290,), (270, 285, 300, 315, 330)])
def test_radius_after_a_border_covers_changed_and_unchanged_clock(service_context, minutes, offset_after_border):
    track = build_track(datetime(2024, 1, 12, 8), 400, *SPAIN_TO_PORTUGAL)
    positions = build_photos(track, (10, 40), 1) | build_photos(track, minutes, offset_after_border)
    assert find_uncovered(locate_photos(service_context, list(positions), tracks=[track]), positions) == []


@pytest.mark.parametrize(("month", "clock_offset", "shift"), [(7, 1, HOUR), (1, 2, -HOUR)])
def test_missed_summer_time_is_found_from_few_photos(service_context, month, clock_offset, shift):
    track = build_track(datetime(2024, month, 14, 8), 150)
    positions = build_photos(track, (4, 24, 47, 72, 98, 122, 145), clock_offset)
    result = locate_photos(service_context, list(positions), tracks=[track])
    assert [correction.shift for correction in result.clock_corrections] == [shift]
    assert get_max_error_km(result, positions) < 0.05


def test_zone_without_summer_time_gets_no_summer_time_correction(service_context):
    track = build_track(datetime(2024, 1, 14, 1), 150, TOKYO_SUBURB)
    photos = list(build_photos(track, (4, 24, 47, 72, 98, 122, 145), 10))
    assert not locate_photos(service_context, photos, tracks=[track]).clock_corrections


def test_radius_covers_missed_summer_time_that_is_only_plausible(service_context):
    track = build_track(datetime(2024, 7, 14, 8), 200)
    positions = build_photos(track, (30, 70, 100, 130, 190), 1)
    result = locate_photos(service_context, list(positions), tracks=[track])
    assert (result.clock_corrections, find_uncovered(result, positions)) == ((), [])


def test_radius_covers_unchanged_clock_soon_after_a_change(service_context):
    track = build_track(datetime(2024, 4, 2, 6), 500)
    positions = build_photos(track, (130, 200, 260, 330), 1)
    assert find_uncovered(locate_photos(service_context, list(positions), tracks=[track]), positions) == []


def test_radius_stays_small_when_nothing_suggests_a_wrong_clock(service_context):
    track = build_track(datetime(2024, 7, 2, 6), 500)
    result = locate_photos(service_context, list(build_photos(track, (130, 200, 260, 330), 2)), tracks=[track])
    assert max(estimate.radius_95_km for estimate in result.estimates.values()) < 0.3


def test_only_days_after_a_change_of_summer_time_are_corrected(service_context):
    tracks = [build_track(datetime(2024, 3, day, 8), 150) for day in (30, 31)]
    positions = build_photos(tracks[0], (10, 40, 90, 140), 1) | build_photos(tracks[1], (10, 40, 90, 140), 1)
    result = locate_photos(service_context, list(positions), tracks=tracks)
    assert [(item.first_day.day, item.last_day.day, item.shift) for item in result.clock_corrections] == [
        (31, 31, HOUR)
    ]


@pytest.mark.parametrize("clock_error", [-2 * HOUR, 6 * HOUR, timedelta(minutes=-23)])
def test_gps_time_stamps_correct_the_clock(service_context, clock_error):
    phone = create_photo(100, camera="Phone", utc_offset_hours=2)
    result = locate_photos(service_context, [*build_gps_photos(clock_error), phone])
    assert [correction.shift for correction in result.clock_corrections] == [-clock_error]
    assert compute_error_km(result.estimates[phone.id], move_north(100 / 15)) < 0.05


def test_stale_gps_time_stamps_correct_nothing(service_context):
    photos = [add_gps_time(photo, START - 3 * HOUR) for photo in build_gps_photos(timedelta())]
    assert not locate_photos(service_context, photos).clock_corrections


def test_local_time_in_gps_stamp_does_not_override_a_stated_offset(service_context):
    photos = [
        add_gps_time(photo, photo.metadata.capture_time.wall_time)
        for photo in build_gps_photos(timedelta(), utc_offset_hours=2)
    ]
    assert not locate_photos(service_context, photos).clock_corrections


def test_radius_covers_second_camera_set_like_the_gps_camera(service_context):
    positions = {create_photo(150 - 120): move_north(150 / 15)}
    assert find_uncovered(locate_photos(service_context, [*build_gps_photos(-2 * HOUR), *positions]), positions) == []


@pytest.mark.parametrize(
    ("still_name", "video_name"), [("GOPR{:04}.JPG", "GH010413.MP4"), ("IMG_{:04}.JPG", "CLIP0413.AVI")]
)
@pytest.mark.parametrize("header_offset", [0, 2])
def test_video_header_follows_the_file_counters(service_context, still_name, video_name, header_offset):
    stills = [create_photo(minute, name=still_name.format(counter)) for minute, counter in ((130, 412), (190, 414))]
    video = build_video(160 - 120 + 60 * header_offset, video_name)
    result = locate_photos(service_context, [*stills, video], tracks=[create_track(range(401), np.arange(401) / 15)])
    assert compute_error_km(result.estimates[video.id], move_north(160 / 15)) < 0.05


@pytest.mark.parametrize("header_offset", [0, 2])
def test_radius_covers_both_readings_of_a_lone_camera_video(service_context, header_offset):
    positions = {build_video(160 - 120 + 60 * header_offset, "GH010413.MP4"): move_north(160 / 15)}
    result = locate_photos(service_context, list(positions), tracks=[create_track(range(401), np.arange(401) / 15)])
    assert find_uncovered(result, positions) == []


def test_phone_video_header_is_utc(service_context):
    video = build_video(40, "VID_20230610_121000.mp4")
    result = locate_photos(
        service_context, [create_photo(39), video], tracks=[create_track(range(401), np.arange(401) / 15)]
    )
    assert result.estimates[video.id].radius_95_km < 0.3
    assert compute_error_km(result.estimates[video.id], move_north(160 / 15)) < 0.05


@pytest.mark.parametrize("rollover_counts", [(1, 1), (2, 2), (0, 1), (-1, -1)])
def test_week_rollover_is_corrected(rollover_counts):
    track = create_track((0, 60), (0, 4))
    seconds = track.timestamps - ROLLOVER_SECONDS * np.array(rollover_counts)
    order = np.argsort(seconds)
    [corrected] = correct_week_rollover(
        [replace(track, timestamps=seconds[order], lats=track.lats[order])], [create_photo(30)]
    )
    assert (corrected.timestamps.tolist(), corrected.lats.tolist()) == (track.timestamps.tolist(), track.lats.tolist())


def test_track_with_photos_of_its_own_date_is_not_shifted():
    track = create_track((0, 60), (0, 4))
    assert correct_week_rollover([track], [create_photo(30), create_photo(30 + ROLLOVER_SECONDS / 60)]) == [track]


@pytest.mark.parametrize(("minute", "is_named"), [(30, False), (3000, True)])
def test_track_that_covers_no_photo_is_named(service_context, minute, is_named):
    notes = locate_photos(service_context, [create_photo(minute)], tracks=[create_track((0, 60), (0, 4))]).notes
    assert (
        "The track walk.gpx (2023-06-10) covers no photo's capture time." in map(format_explanation, notes)
    ) == is_named
