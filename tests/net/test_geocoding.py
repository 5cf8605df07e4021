import pytest

from geotagger_desktop.net.client import NetworkError
from geotagger_desktop.net.geocoding import NominatimClient
from tests.map_servers import serve_nominatim


@pytest.fixture
def nominatim():
    with serve_nominatim() as server:
        yield server


def test_house_result_has_street_name_and_no_radius(nominatim):
    [place] = NominatimClient(nominatim.url).search_places("via roma 12")
    assert (place.name, place.context, place.radius_km) == ("12 Via <b>Roma", "Asolo, Italia", 0)


def test_request_has_encoded_query_and_user_agent(nominatim):
    NominatimClient(f"{nominatim.url}/search/").search_places("via roma & 12")
    [(path, headers)] = nominatim.requests
    assert path.startswith("/search?q=via+roma+%26+12")
    assert headers["User-Agent"].startswith("GeotaggerDesktop/")


def test_repeated_search_is_cached(nominatim):
    client = NominatimClient(nominatim.url)
    [place] = client.search_places("via roma 12")
    assert client.search_places("via roma 12") == [place]
    assert len(nominatim.requests) == 1


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (429, b"", "busy"),
        (500, b"", "500"),
        (200, b"<html>", "JSON"),
        (200, b'[{"display_name": "Nowhere"}]', "Nominatim"),
        (200, b"7", "Nominatim"),
    ],
)
def test_invalid_response_raises_error_without_retry(nominatim, status, body, message):
    nominatim.response = status, {}, body
    with pytest.raises(NetworkError, match=message):
        NominatimClient(nominatim.url).search_places("Asolo")
    assert len(nominatim.requests) == 1
