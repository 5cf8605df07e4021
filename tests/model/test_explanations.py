import pickle
from string import Formatter

import msgspec
import pytest

from geotagger_desktop.model.explanations import TEMPLATES, ExplanationKind, create_explanation, format_explanation
from geotagger_desktop.model.location import Location, LocationOrigin

TRACK_POINT = create_explanation(ExplanationKind.TRACK_POINT, track_name="{walk}.gpx")
SAMPLE_VALUES = {
    "days": ("2023-06-10", "2023-06-11"),
    "delay_seconds": -90.5,
    "photo_count": 1200,
    "reference": TRACK_POINT,
    "seconds_after": 60.0,
    "seconds_before": 1.0,
    "utc_offsets": ("+01:00",),
}


def create_sample(kind):
    names = [name for _, name, _, _ in Formatter().parse(TEMPLATES[kind]) if name]
    return create_explanation(kind, **{name: SAMPLE_VALUES.get(name, "Zürich") for name in names})


def round_trip_msgpack(location):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(location), type=Location)


@pytest.mark.parametrize("round_trip", [round_trip_msgpack, lambda value: pickle.loads(pickle.dumps(value))])
@pytest.mark.parametrize("kind", ExplanationKind)
def test_round_trip_keeps_value_and_text(kind, round_trip):
    location = Location(1.0, 2.0, LocationOrigin.ESTIMATED, 3.0, create_sample(kind))
    decoded = round_trip(location)
    assert (decoded, format_explanation(decoded.reason)) == (location, format_explanation(location.reason))


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [(1, "1 second after"), (-60, "1 minute before"), (5400, "2 hours after"), (259_200, "3 days after")],
)
def test_delay_is_formatted_in_largest_unit(seconds, expected):
    explanation = create_explanation(ExplanationKind.TIME_NEIGHBOR, delay_seconds=seconds, reference=TRACK_POINT)
    assert format_explanation(explanation) == f"taken {expected} a point of the track {{walk}}.gpx"


def test_undecodable_file_name_can_be_encoded():
    reason = create_explanation(ExplanationKind.ON_TRACK, track_name="caf\udce9.gpx")
    decoded = round_trip_msgpack(Location(1.0, 2.0, LocationOrigin.ESTIMATED, 3.0, reason))
    assert format_explanation(decoded.reason) == "on the track caf?.gpx"
