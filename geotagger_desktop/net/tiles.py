"""Downloads street tiles on demand and caches them on disk according to their HTTP cache headers.

This follows OpenStreetMap's tile usage policy: an identifying User-Agent, no request for a fresh tile, conditional
requests for stale tiles, and no prefetching.
"""

import hashlib
import re
import threading
import time
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

import msgspec

from geotagger_desktop.model.street_map import validate_url_template
from geotagger_desktop.net.client import Headers, HttpClient, NetworkError
from geotagger_desktop.util.atomic_files import write_atomically

CACHE_VERSION = 1
DEFAULT_TTL_SECONDS = 7 * 86400
"""The lifetime of a tile whose response has no cache headers."""
MAX_TILE_BYTES = 4 << 20
MAX_CACHE_BYTES = 500 << 20
BACKOFF_SECONDS = 30
"""The minimum delay after a failed request. A longer Retry-After takes precedence."""
IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"RIFF")


class _CacheEntry(msgspec.Struct, frozen=True):
    image_bytes: bytes = msgspec.field(name="picture")
    expires_at: float = msgspec.field(name="fresh_until")
    validators: dict[str, str] = msgspec.field(name="validators")


class TileClient:
    """A caching client for one tile server. It is thread-safe."""

    def __init__(self, url_template: str, cache_directory: Path, *, high_dpi: bool = False) -> None:
        """`url_template` contains {z}, {x} and {y}, and optionally {s} (subdomain) and {r} ("@2x" if `high_dpi`)."""
        validate_url_template(url_template)
        url_template = re.sub(r"\{\w}", lambda match: match[0].lower(), url_template)
        self._url_template = url_template.replace("{s}", "a").replace("{r}", "@2x" if high_dpi else "")
        self._directory = (
            cache_directory / f"{CACHE_VERSION}-{hashlib.sha256(self._url_template.encode()).hexdigest()[:16]}"
        )
        self._client = HttpClient(attempts=1, timeout=10)
        self._backoff_lock = threading.Lock()
        self._backoff_until, self._last_error_message = 0.0, ""

    def get_tile(self, zoom: int, x: int, y: int) -> bytes:
        """Return the encoded image of a tile. If the request fails, return a stale cached copy if there is one."""
        path = self._directory / f"{zoom}-{x}-{y}"
        cached_entry = _read_entry(path)
        if cached_entry and time.time() < cached_entry.expires_at:
            return cached_entry.image_bytes
        try:
            return self._fetch_tile(self._format_url(zoom, x, y), path, cached_entry)
        except NetworkError:
            if cached_entry:
                return cached_entry.image_bytes
            raise

    def _format_url(self, zoom: int, x: int, y: int) -> str:
        return self._url_template.replace("{z}", str(zoom)).replace("{x}", str(x)).replace("{y}", str(y))

    def _fetch_tile(self, url: str, path: Path, cached_entry: _CacheEntry | None) -> bytes:
        if time.monotonic() < self._backoff_until:
            raise NetworkError(self._last_error_message)
        try:
            response = self._client.get(
                url, headers=cached_entry.validators if cached_entry else None, limit=MAX_TILE_BYTES
            )
            revalidated_entry = cached_entry if response.status == 304 else None
            if not revalidated_entry and not response.body.startswith(IMAGE_SIGNATURES):
                raise NetworkError("the response is not a PNG, JPEG or WebP image", response.status)
        except NetworkError as error:
            if error.status != 404:
                self._start_backoff(error)
            raise
        image_bytes = revalidated_entry.image_bytes if revalidated_entry else response.body
        validators = (revalidated_entry.validators if revalidated_entry else {}) | _get_validators(response.headers)
        if "no-store" not in response.headers.get("Cache-Control", "").lower():
            _write_entry(
                path, _CacheEntry(image_bytes, time.time() + _compute_ttl_seconds(response.headers), validators)
            )
        return image_bytes

    def _start_backoff(self, error: NetworkError) -> None:
        with self._backoff_lock:
            self._last_error_message = str(error)
            self._backoff_until = max(self._backoff_until, time.monotonic() + max(BACKOFF_SECONDS, error.retry_after))


def trim_cache(cache_directory: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
    """Delete the least recently downloaded tiles until `cache_directory` holds at most `max_bytes`."""
    with suppress(OSError):
        files = sorted(
            ((path.stat(), path) for path in cache_directory.glob("*/*")), key=lambda item: -item[0].st_mtime
        )
        for file_stat, path in files:
            if (max_bytes := max_bytes - file_stat.st_size) < 0:
                path.unlink()


def _read_entry(path: Path) -> _CacheEntry | None:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=_CacheEntry)
    except OSError, msgspec.DecodeError:
        return None


def _write_entry(path: Path, cached_entry: _CacheEntry) -> None:
    """Write `cached_entry` to `path`. Errors are ignored, so that the map still works with a full disk."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, msgspec.msgpack.encode(cached_entry), durable=False)


def _get_validators(headers: Headers) -> dict[str, str]:
    names = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
    return {
        request_header: headers[response_header]
        for response_header, request_header in names.items()
        if response_header in headers
    }


def _compute_ttl_seconds(headers: Headers) -> float:
    cache_control, age = headers.get("Cache-Control", "").lower(), headers.get("Age", "")
    if "no-cache" in cache_control:
        return 0
    if match := re.search(r"max-age=(\d{1,10})", cache_control):
        return int(match[1]) - (float(age) if age.isdecimal() else 0)
    if "Expires" in headers:
        date = parsedate_tz(headers["Expires"])
        return mktime_tz(date) - time.time() if date else 0
    return DEFAULT_TTL_SECONDS
