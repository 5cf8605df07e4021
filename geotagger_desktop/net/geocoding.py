"""Searches a Nominatim server. geopy implements the protocol, and `net.client` sends the requests."""

from typing import Any
from urllib.parse import urlsplit

from geopy.adapters import BaseSyncAdapter
from geopy.exc import GeopyError
from geopy.geocoders import Nominatim

from geotagger_desktop.model.distance import KM_PER_DEGREE
from geotagger_desktop.model.location import NamedPlace
from geotagger_desktop.net.client import USER_AGENT, HttpClient, NetworkError

MAX_RESULTS = 8
MAX_RESPONSE_BYTES = 1 << 20
MIN_RADIUS_KM = 0.2
"""A smaller result, such as a house, gets a radius of 0."""


class NominatimClient:
    """A Nominatim client that follows the public server's policy: at most one request per second, with caching."""

    def __init__(self, server_url: str, language: str = "en") -> None:
        """`language` is an Accept-Language value. Without one, Nominatim names each place in its local script."""
        self._language = language
        self.server_url = server_url
        self._client = HttpClient(interval=1.0, attempts=1, timeout=10.0)
        self._cache: dict[str, list[NamedPlace]] = {}

    def search_places(self, text: str) -> list[NamedPlace]:
        if text not in self._cache:
            self._cache[text] = self._request_places(text)
        return self._cache[text]

    def _request_places(self, text: str) -> list[NamedPlace]:
        try:
            server = urlsplit(self.server_url if "://" in self.server_url else f"https://{self.server_url}")
            nominatim = Nominatim(
                domain=server.netloc + server.path.rstrip("/").removesuffix("/search"),
                scheme=server.scheme,
                user_agent=USER_AGENT,
                adapter_factory=lambda **_: _ClientAdapter(self._client),
            )
            results = nominatim.geocode(text, exactly_one=False, limit=MAX_RESULTS, language=self._language)
            return [_to_named_place(result) for result in results or ()]
        except NetworkError as error:
            if error.status == 429:
                raise NetworkError("the search server is busy; try again in a minute", error.status) from error
            raise
        except (GeopyError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise NetworkError(f"{self.server_url} does not answer like a Nominatim server") from error


class _ClientAdapter(BaseSyncAdapter):  # type: ignore[misc]
    def __init__(self, client: HttpClient) -> None:
        self._client = client

    def get_json(self, url: str, **_: Any) -> Any:
        return self._client.get_json(url, limit=MAX_RESPONSE_BYTES)

    def get_text(self, url: str, **_: Any) -> str:
        return self._client.get_bytes(url, limit=MAX_RESPONSE_BYTES).decode()


def _to_named_place(result: Any) -> NamedPlace:
    name, _, context = result.address.partition(", ")
    if name[:1].isdigit() and context:  # Join a house number to its street.
        street, _, context = context.partition(", ")
        name = f"{name} {street}"
    south, north = map(float, result.raw.get("boundingbox", (0, 0))[:2])
    radius_km = abs(north - south) / 2 * KM_PER_DEGREE
    lat, lon = float(result.raw["lat"]), float(result.raw["lon"])  # geopy defaults a missing position to 0, 0.
    return NamedPlace(name, lat, lon, radius_km if radius_km > MIN_RADIUS_KM else 0.0, context)
