"""A disk cache of API responses, so that a resumed crawl repeats no request."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import msgspec

from geotagger_desktop.net.client import HttpClient, NetworkError, QueryParams
from geotagger_desktop.util.atomic_files import write_atomically


class ResponseCache:
    def __init__(self, client: HttpClient, url: str, directory: Path) -> None:
        self._client = client
        self._url = url
        self._directory = directory

    def fetch_json[T](
        self, params: QueryParams, response_type: type[T], get_error_message: Callable[[T], str | None]
    ) -> T:
        """Return the response to `params`, decoded as `response_type`.

        These APIs report errors with status 200. If `get_error_message` finds one, `NetworkError` is raised and the
        response is not cached.
        """
        cache_path = self._directory / f"{hashlib.sha256(msgspec.json.encode((self._url, params))).hexdigest()}.json"
        is_cached = cache_path.exists()
        body = cache_path.read_bytes() if is_cached else self._client.get_bytes(self._url, params)
        try:
            response = msgspec.json.decode(body, type=response_type, strict=False)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            cache_path.unlink(missing_ok=True)
            raise NetworkError(f"{self._url} returned a response that cannot be read: {error}") from error
        if message := get_error_message(response):
            raise NetworkError(message)
        if not is_cached:
            write_atomically(cache_path, body, durable=False)
        return response
