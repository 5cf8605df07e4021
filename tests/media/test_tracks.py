"""One track, serialized in every supported format and text encoding."""

import json
import zipfile
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.model.errors import GeotaggerError
from tests.media.factories import build_gpx

POINTS = [("2024-05-03T10:00:00Z", -33.85, -70.25), ("2024-05-03T10:10:00Z", -33.86, -70.26)]
TIMESTAMPS = [1714730400, 1714731000]
(START_TIME, *FIRST_POSITION), (END_TIME, *LAST_POSITION) = POINTS


def format_points(pattern):
    return "".join(pattern.format(time=time, lat=lat, lon=lon) for time, lat, lon in POINTS)


def build_kml(body):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">{body}</kml>'


def build_e7_position(lat, lon, keys=("latitudeE7", "longitudeE7"), wrap=0):
    return {key: round(value * 1e7) + wrap for key, value in zip(keys, (lat, lon), strict=True)}


def build_legacy_timeline(**span):
    duration = {"startTimestamp": START_TIME, "endTimestamp": END_TIME}
    return {"timelineObjects": [{"activitySegment": {"duration": duration} | span}]}


GPX = build_gpx(POINTS)
GX_TRACK = (
    f"<gx:Track>{format_points('<when>{time}</when>')}{format_points('<gx:coord>{lon} {lat} 5</gx:coord>')}</gx:Track>"
)
TCX_POINT = (
    "<Trackpoint><Time>{time}</Time><Position><LatitudeDegrees>{lat}</LatitudeDegrees>"
    "<LongitudeDegrees>{lon}</LongitudeDegrees></Position></Trackpoint><Trackpoint><Time>{time}</Time></Trackpoint>"
)
KML_POINT = (
    "<Placemark><TimeStamp><when>{time}</when></TimeStamp><Point><coordinates>{lon}, {lat}</coordinates></Point>"
)
SPAN = {"startTime": START_TIME, "endTime": END_TIME}
FORMATS = {
    "GPX 1.1": GPX,
    "GPX 1.0": GPX.replace("GPX/1/1", "GPX/1/0"),
    "KML track": build_kml(f"<Placemark>{GX_TRACK}</Placemark>"),
    "KML points": build_kml(format_points(KML_POINT + "</Placemark>")),
    "KML line": build_kml(
        f"<Placemark><TimeSpan><begin>{START_TIME}</begin><end>{END_TIME}</end></TimeSpan>"
        f"<LineString><coordinates>{format_points(' {lon},{lat},0')}</coordinates></LineString></Placemark>"
    ),
    "TCX": "<TrainingCenterDatabase><Activity><Track>"
    f"{format_points(TCX_POINT)}</Track></Activity></TrainingCenterDatabase>",
    "Records": {"locations": [build_e7_position(lat, lon) | {"timestamp": time} for time, lat, lon in POINTS]},
    "older Records": {
        "locations": [
            build_e7_position(*POINTS[n][1:], wrap=2**32) | {"timestampMs": f"{TIMESTAMPS[n]}000"} for n in (1, 0)
        ]
    },
    "monthly": build_legacy_timeline(
        startLocation=build_e7_position(*FIRST_POSITION), endLocation=build_e7_position(*LAST_POSITION)
    ),
    "monthly route": build_legacy_timeline(
        startLocation={},
        waypointPath={
            "waypoints": [
                build_e7_position(*position, ("latE7", "lngE7")) for position in (FIRST_POSITION, (1, 1), LAST_POSITION)
            ]
        },
    ),
    "Android path": {
        "semanticSegments": [SPAN | {"timelinePath": [{"point": f"{n}°, {e}°", "time": t} for t, n, e in POINTS]}]
    },
    "Android signals": {"rawSignals": [{"position": {"LatLng": f"{n}°, {e}°", "timestamp": t}} for t, n, e in POINTS]},
    "iOS activity": [SPAN | {"activity": {"start": "geo:-33.85,-70.25", "end": "geo:-33.86,-70.26"}}],
    "iOS path": [
        SPAN
        | {
            "timelinePath": [
                {"point": f"geo:{lat},{lon}", "durationMinutesOffsetFromStartTime": minutes}
                for (lat, lon), minutes in ((FIRST_POSITION, "0"), (LAST_POSITION, "10"))
            ]
        }
    ],
}


def serialize_track(content):
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1)


def parse_track(photo_directory, content, encoding="utf-8"):
    (photo_directory / "track").write_bytes(
        content if isinstance(content, bytes) else serialize_track(content).encode(encoding)
    )
    return read_track(photo_directory / "track")


def assert_expected_points(track):
    assert track.timestamps.tolist() == TIMESTAMPS
    assert [*track.lats, *track.lons] == pytest.approx([-33.85, -33.86, -70.25, -70.26])
    assert len(set(track.segment_ids)) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_read_in_each_encoding(photo_directory, name):
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert_expected_points(parse_track(photo_directory, FORMATS[name], encoding))
    assert_expected_points(
        parse_track(photo_directory, "\r\n  " + serialize_track(FORMATS[name]).replace("\n", "\r\n") + "\r\n")
    )


def test_kml_documents_in_kmz_are_read(photo_directory):
    with zipfile.ZipFile(photo_directory / "a.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", build_kml("<NetworkLink/>"))
        archive.writestr("__MACOSX/._day.kml", b"\0\5")
        archive.writestr("files/day.KML", FORMATS["KML track"])
    assert_expected_points(read_track(photo_directory / "a.kmz"))


@pytest.mark.parametrize(
    "first",
    [
        ("2024-05-03T12:00:00+02:00", *FIRST_POSITION),
        ("2024-05-03T10:00:00.0000000Z", *FIRST_POSITION),
        ("\n 2024-05-03 10:00:00 ", *FIRST_POSITION),
        ("2024/05/03 10:00:00 UTC", *FIRST_POSITION),
        (START_TIME, "-33,85", " -70,25 "),
    ],
    ids=str,
)
def test_alternative_point_notations_are_parsed(photo_directory, first):
    assert_expected_points(parse_track(photo_directory, build_gpx([first, POINTS[1]])))


def test_invalid_points_are_skipped(photo_directory):
    noon = "2024-05-03T12:00:00Z"
    invalid_points = [
        (noon, 0, 0),
        (noon, 91, 5),
        (noon, "nan", 5),
        (noon, "", ""),
        ("1970-01-01T00:00:00Z", 5, 5),
        ("", 5, 5),
    ]
    waypoint = f'<wpt lat="5" lon="5"><time>{noon}</time></wpt><trk>'
    assert_expected_points(
        parse_track(photo_directory, build_gpx([*invalid_points, *POINTS]).replace("<trk>", waypoint))
    )


def test_invalid_or_inaccurate_timeline_record_is_skipped(photo_directory):
    noon = {"timestamp": "2024-05-03T12:00:00Z"}
    others = [build_e7_position(5, 5) | noon | {"accuracy": 18_000}, {"latitudeE7": "n/a"} | noon, None]
    assert_expected_points(parse_track(photo_directory, {"locations": [*others, *FORMATS["Records"]["locations"]]}))


def test_visit_yields_start_and_end_points(photo_directory):
    visit = {"topCandidate": {"placeLocation": {"latLng": "48.85°, 2.35°"}}}
    track = parse_track(photo_directory, {"semanticSegments": [SPAN | {"visit": visit}]})
    assert (track.timestamps.tolist(), track.lats.tolist()) == (TIMESTAMPS, [48.85, 48.85])


def test_gpx_segments_get_distinct_ids(photo_directory):
    assert len(set(parse_track(photo_directory, build_gpx(POINTS[:1], [], POINTS[1:])).segment_ids)) == 2


@given(
    points=st.dictionaries(
        st.integers(400_000_000, 4_000_000_000),
        st.tuples(st.floats(-90, 90), st.floats(1e-6, 180), st.integers(-48, 56)),
        min_size=1,
    )
)
def test_points_are_sorted_by_time(tmp_path_factory, points):
    def format_timestamp(seconds, quarters):
        return datetime.fromtimestamp(seconds, UTC).astimezone(timezone(timedelta(minutes=15 * quarters))).isoformat()

    rows = [(format_timestamp(seconds, quarters), lat, lon) for seconds, (lat, lon, quarters) in points.items()]
    track = parse_track(tmp_path_factory.mktemp("track"), build_gpx(rows))
    expected = [(seconds, lat, lon) for seconds, (lat, lon, _) in sorted(points.items())]
    assert list(zip(track.timestamps, track.lats, track.lons, strict=True)) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "the file is empty"),
        ("lat,lon", "not a GPX, KML"),
        (GPX[:-30], "not well-formed XML"),
        ("<html/>", "the root element is <html>"),
        ("<gpx/>", "no recorded track"),
        (build_gpx([("", 5, 5)]), "none of its points has both a time and a position"),
        (build_kml(GX_TRACK.replace(f"<when>{END_TIME}</when>", "")), "1 timestamps for 2 positions"),
        ('{"locations": [', "invalid Google Timeline"),
        (b"PK\3\4 nothing", "invalid KMZ file"),
        ('<!DOCTYPE gpx [<!ENTITY a SYSTEM "track">]><gpx>&a;</gpx>', "entities"),
    ],
)
def test_malformed_track_error_states_cause(photo_directory, content, cause):
    with pytest.raises(GeotaggerError, match=cause):
        parse_track(photo_directory, content)
