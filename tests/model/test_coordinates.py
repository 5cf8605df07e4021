import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.coordinates import format_position, parse_position
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Point

points = st.builds(Point, st.floats(-90, 90), st.floats(-180, 180)).filter(lambda point: max(map(abs, point)) > 0.001)

NOTATIONS = """\
-33.8568, 151.2153
-33.8568 151.2153
-33.8568,151.2153
  (-33.8568; 151.2153)
[-33.8568, 151.2153]
−33.8568°, +151.2153°
-33.8568\t151.2153
-33,8568 151,2153
-33,8568, 151,2153
-33,8568,151,2153
-33,8568; 151,2153
33.8568° S, 151.2153° E
S33.8568 E151.2153
151.2153E 33.8568S
33.8568 south, 151.2153 east
33°51'24.5"S 151°12'55.1"E
33° 51′ 24.5″ S, 151° 12′ 55.1″ E
33°51'24.5''S 151°12'55.1''E
33° 51′ 24,5″ S, 151° 12′ 55,1″ E
33 deg 51' 24.50" S, 151 deg 12' 55.10" E
33d 51m 24.5s S, 151d 12m 55.1s E
S 33° 51.408 E 151° 12.918
33,51.408S 151,12.918E
33:51:24.5S 151:12:55.1E
-33 51 24.5, 151 12 55.1
lat: -33.8568, lon: 151.2153
Longitude 151.2153 Latitude -33.8568
{"lat": -33.8568, "lng": 151.2153}
GPS Position : 33.8568 S, 151.2153 E
\u200e-33.8568,\u00a0151.2153\u200b
-33.8568, 151.2153.
－３３．８５６８，１５１．２１５３
geo:-33.8568,151.2153;u=35
geo:0,0?q=-33.8568,151.2153(Opera)
https://www.google.com/maps/@-33.8568,151.2153,17z
https://www.google.com/maps/place/Opera/@-33.9,151.1,17z/data=!3m1!4b1!4m6!3m5!8m2!3d-33.8568!4d151.2153!16zL20v
https://www.google.com/maps/search/?api=1&query=-33.8568%2C151.2153
https://www.google.com/maps/search/-33.8568,+151.2153?entry=tts
https://www.google.com/maps/place/33%C2%B051'24.5%22S+151%C2%B012'55.1%22E/@-33.8568,151.2153,17z
maps.google.com/?q=-33.8568,151.2153
<https://maps.google.com/?q=-33.8568,151.2153>
Sydney Opera House https://maps.apple.com/?ll=-33.8568,151.2153&q=Opera
https://maps.apple.com/place?coordinate=-33.8568,151.2153&name=Opera
https://www.openstreetmap.org/#map=17/-33.8568/151.2153
https://www.openstreetmap.org/?mlat=-33.8568&mlon=151.2153#map=12/-33.9/151.1
https://www.bing.com/maps?cp=-33.8568%7E151.2153&lvl=16
https://yandex.com/maps/?ll=151.2153%2C-33.8568&z=16
https://mapy.com/en/zakladni?x=151.2153&y=-33.8568&z=16
https://wego.here.com/?map=-33.8568,151.2153,16
https://geohack.toolforge.org/geohack.php?pagename=Opera&params=33_51_24.5_S_151_12_55.1_E_type:landmark
"""


@pytest.mark.parametrize("text", NOTATIONS.splitlines())
def test_parse_position_accepts_common_notations(text):
    assert parse_position(text) == pytest.approx((-33.8568, 151.2153), abs=2e-5)


@given(points)
def test_format_and_parse_round_trip(point):
    assert parse_position(format_position(point)) == pytest.approx(point, abs=1e-5)


@given(
    points, st.sampled_from(["{d}°{m}'{s}\"{h}", "{h} {d} {m} {s}", "{d}° {m}′ {s}″ {h}"]), st.booleans(), st.booleans()
)
def test_parse_position_accepts_sexagesimal_in_either_order(point, template, swapped, use_commas):
    def format_angle(degrees, letters):
        minutes, hundredths = divmod(round(abs(degrees) * 360_000), 6000)
        seconds = f"{hundredths / 100:.2f}".replace(".", "," if use_commas else ".")
        return template.format(d=minutes // 60, m=minutes % 60, s=seconds, h=letters[degrees < 0])

    angles = [format_angle(point.lat, "NS"), format_angle(point.lon, "EW")]
    assert parse_position(" ".join(angles[:: -1 if swapped else 1])) == pytest.approx(point, abs=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("151.2, -33.8", "precede the longitude"),
        ("10, 190", "longitude"),
        ("0, 0", "no position"),
        ("48,85° N, 2,29° O", "write E or W"),
        ("45.4", "write latitude and longitude"),
        ("45.4N 12.3N", "write latitude and longitude"),
        ("-45.4N 12.3E", "write latitude and longitude"),
        ("45°71'N 12°20'E", "write latitude and longitude"),
        ("Route 66, 12", "write latitude and longitude"),
        ("", "write latitude and longitude"),
        ("https://maps.app.goo.gl/AbC123", "short link"),
        ("1" * 5000, "limit of 4,000 characters"),
    ],
)
def test_invalid_position_raises_error_with_reason(text, message):
    with pytest.raises(GeotaggerError, match=message):
        parse_position(text)


@given(st.text("0123456789 .,;-+°'\"NSEWnsewdm/:lat", max_size=24) | st.text(max_size=12))
def test_arbitrary_text_returns_valid_point_or_raises_error(text):
    try:
        lat, lon = parse_position(text)
    except GeotaggerError as error:
        assert str(error).startswith("invalid ")  # noqa: PT017
    else:
        assert abs(lat) <= 90
        assert abs(lon) <= 180
