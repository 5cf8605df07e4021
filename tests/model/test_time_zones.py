from datetime import datetime, timedelta

import pytest

from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.time_zones import get_utc_offset, parse_time_shift, parse_time_zone


@pytest.mark.parametrize("text", ["-1:30:00", "−1:30", "-1h30m", "- 90 min"])
def test_time_shift_notations_are_parsed(text):
    assert parse_time_shift(text) == timedelta(minutes=-90)


@pytest.mark.parametrize("text", ["+2d 3:00:05", "51:00:05"])
def test_time_shift_may_exceed_one_day(text):
    assert parse_time_shift(text) == timedelta(days=2, hours=3, seconds=5)


def test_time_shift_without_unit_is_rejected():
    with pytest.raises(InvalidValueError, match="1:30:00"):
        parse_time_shift("2")


@pytest.mark.parametrize(("zone", "month", "hours"), [("europe/rome", 7, 2), ("UTC+2", 1, 2), ("New York", 1, -5)])
def test_utc_offset_includes_daylight_saving_time(zone, month, hours):
    assert get_utc_offset(zone, datetime(2024, month, 1)) == timedelta(hours=hours)


@pytest.mark.parametrize("text", ["Atlantis", "../etc/passwd", "+25:00", ""])
def test_unknown_time_zone_is_rejected(text):
    with pytest.raises(InvalidValueError, match="time zone"):
        parse_time_zone(text)
