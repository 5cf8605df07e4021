from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geotagger_desktop.model.date_parsing import format_date, parse_date, parse_typed_date
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.time_zones import parse_time_shift
from tests.metadata.xmp.packets import capture_times


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("2024:05:03 14:21:07", "2024-05-03T14:21:07"),
        ("2024:05:03 14:21:07\0junk", "2024-05-03T14:21:07"),
        ("2024-05-03T14:21:07.729626112-04:00", "2024-05-03T14:21:07.729626-04:00"),
        ("2024-05-03T14:21Z", "2024-05-03T14:21:00+00:00"),
        ("20240503 142107+0530", "2024-05-03T14:21:07+05:30"),
        ("2024/ 5/ 3  4: 2: 7", "2024-05-03T04:02:07"),
        ("Fri May 03 14:21:07 2024", "2024-05-03T14:21:07"),
        ("2024:05:03   :  :  ", "2024-05-03"),
        ("2024:00:00 00:00:00", "2024"),
        ("2024-05", "2024-05"),
    ],
)
def test_stored_date_formats_are_parsed(stored, expected):
    assert format_date(parse_date(stored)) == expected


@pytest.mark.parametrize("stored", [None, "", "0000:00:00 00:00:00", "    :  :     :  :  ", "2024:02:30 10:00:00", "?"])
def test_blank_or_invalid_date_is_none(stored):
    assert parse_date(stored) is None


@pytest.mark.parametrize(
    ("expected", "inputs"),
    [
        ("1974", ["1974", " 1974 ", "１９７４"]),
        ("1974-06", ["1974-06", "June 1974", "jun. 1974", "6/1974", "06.1974", "1974 JUNE", "1974:06"]),
        ("1974-06-21", ["1974–06–21", "21.6.1974", "21. 6. 1974", "21/06/1974", "6/21/1974", "19740621", "1974/6/21"]),
        ("1974-06-21", ["June 21, 1974", "Friday, 21st of June 1974", "21-Jun-1974", "1974:06:21"]),
        ("1974-04-03", ["3.4.1974"]),
        ("1974-06-21T14:30:00", ["1974-06-21 14:30", "1974-06-21T14:30:00", "June 21, 1974 at 2:30 pm"]),
        ("1974-06-21T00:00:00-05:00", ["21.6.1974, 12am UTC-5", "1974:06:21 00:00:00 -0500"]),
    ],
)
def test_typed_date_formats_are_parsed(expected, inputs):
    assert {format_date(parse_typed_date(text)) for text in inputs} == {expected}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("3/4/1974", "1974-04-03 or 1974-03-04"),
        ("21.6.74", "four digits"),
        ("1974-02-30", "day"),
        ("1974-13", "month"),
        ("1974-00", "start at 1"),
        ("June 1974 14:30", "requires a full date"),
        ("summer 1974", "write it as"),
        ("", "write it as"),
        ("1" * 10_000, "limit of 100 characters"),
    ],
)
def test_invalid_typed_date_error_states_cause(typed, cause):
    with pytest.raises(GeotaggerError, match=cause):
        parse_typed_date(typed)


@given(capture_times)
def test_formatted_date_round_trip(capture_time):
    assert parse_date(format_date(capture_time)) == parse_typed_date(format_date(capture_time)) == capture_time


@settings(max_examples=300)
@given(st.text(max_size=30) | st.text("0123456789:-+./ TZapm,٣²", max_size=30))
def test_arbitrary_text_is_parsed_or_rejected(text):
    assert (date := parse_date(text)) is None or 1800 <= date.wall_time.year <= 2200
    for parse in (parse_typed_date, parse_time_shift):
        with suppress(GeotaggerError):
            parse(text)
