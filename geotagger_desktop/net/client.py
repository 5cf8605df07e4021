"""An HTTP client with rate limiting, retries and typed errors."""

import json
import logging
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Self

import httpx

from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.version import VERSION
from geotagger_desktop.net.transport import EnvironmentTransport

logger = logging.getLogger(__name__)

USER_AGENT = f"GeotaggerDesktop/{VERSION}"
MAX_RESPONSE_BYTES = 32 << 20
MAX_WAIT_SECONDS = 3600
RETRY_STATUS_CODES = frozenset({429, 502, 503, 504})

type QueryParams = Mapping[str, str | int | float]
type Headers = Mapping[str, str]


@dataclass(eq=False)
class NetworkError(GeotaggerError):
    """A request failed, or its response is not usable."""

    template = "{message}"
    message: str
    status: int | None = None
    """The HTTP status code, or None if there was no response."""
    retry_after: float = 0
    """The delay in seconds that the server requested."""


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    headers: Headers
    """Case-insensitive."""
    body: bytes


class HttpClient:
    """A thread-safe client for GET requests. Errors name only the host, since a URL may contain an API key."""

    def __init__(
        self,
        *,
        interval: float = 0.0,
        attempts: int = 4,
        timeout: float = 30.0,
        contact: str = "",
        progress: ProgressCallback = null_progress,
    ) -> None:
        """Create a client whose requests start at least `interval` seconds apart.

        A status in `RETRY_STATUS_CODES` is tried up to `attempts` times, and `progress` is called during the delay.
        `timeout` is in seconds, and `contact` is appended to the user agent.
        """
        user_agent = f"{USER_AGENT} ({contact})" if contact else USER_AGENT
        self._http = httpx.Client(
            headers={b"User-Agent": user_agent.encode()},
            timeout=timeout,
            follow_redirects=True,
            transport=EnvironmentTransport(),
        )
        self._interval = interval
        self._attempts = attempts
        self._progress = progress
        self._rate_limit_lock = threading.Lock()
        self._next_request_time = self._retry_time = 0.0

    def get(
        self,
        url: str,
        params: QueryParams | None = None,
        headers: Headers | None = None,
        limit: int = MAX_RESPONSE_BYTES,
    ) -> HttpResponse:
        """Return the complete response. Raise `NetworkError` for an error status or a body over `limit` bytes."""
        with self.stream(url, params, headers) as response:
            body = bytearray()
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > limit:
                    raise NetworkError(f"{response.url.host} sent more than {limit:,} bytes", response.status_code)
            return HttpResponse(response.status_code, response.headers, bytes(body))

    def get_bytes(self, url: str, params: QueryParams | None = None, limit: int = MAX_RESPONSE_BYTES) -> bytes:
        return self.get(url, params, limit=limit).body

    def get_json(self, url: str, params: QueryParams | None = None, limit: int = MAX_RESPONSE_BYTES) -> Any:
        response = self.get(url, params, limit=limit)
        try:
            return json.loads(response.body)
        except (ValueError, RecursionError) as error:
            raise NetworkError(f"{httpx.URL(url).host} did not return valid JSON", response.status) from error

    @contextmanager
    def stream(
        self, url: str, params: QueryParams | None = None, headers: Headers | None = None
    ) -> Iterator[httpx.Response]:
        """Yield a successful response whose body is not yet read, or raise `NetworkError`."""
        try:
            request_url = httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)
            with closing(
                self._send_with_retries(self._http.build_request("GET", request_url, headers=headers))
            ) as response:
                if response.is_error:
                    status_text = f"{response.status_code} {response.reason_phrase}".strip()
                    delay_seconds = _parse_retry_after(response.headers.get("Retry-After", ""), default=0)
                    raise NetworkError(
                        f"{request_url.host} answered {status_text}", response.status_code, delay_seconds
                    )
                yield response
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError) as error:
            raise NetworkError(f"not a valid HTTP or HTTPS URL: {url.partition('?')[0]}") from error
        except httpx.HTTPError as error:
            raise NetworkError(f"the connection to {request_url.host} failed: {format_error(error)}") from error

    def _send_with_retries(self, request: httpx.Request) -> httpx.Response:
        attempt = 0
        while True:
            self._wait_for_rate_limit(request.url.host)
            response = self._http.send(request, stream=True)
            attempt += 1
            if response.status_code not in RETRY_STATUS_CODES:
                return response
            delay_seconds = _parse_retry_after(response.headers.get("Retry-After", ""), default=2.0 ** (attempt - 1))
            if attempt >= self._attempts or delay_seconds > MAX_WAIT_SECONDS:
                return response
            logger.info("%s returned %d; retrying in %.0f s", request.url.host, response.status_code, delay_seconds)
            response.close()
            self._retry_time = max(self._retry_time, time.monotonic() + delay_seconds)

    def _wait_for_rate_limit(self, host: str) -> None:
        with self._rate_limit_lock:
            while (remaining_seconds := self._retry_time - time.monotonic()) > 0:
                self._progress(f"Waiting for {host}, which is busy", 0, 0)
                time.sleep(min(remaining_seconds, 0.2))
            time.sleep(max(0.0, self._next_request_time - time.monotonic()))
            self._next_request_time = time.monotonic() + self._interval

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _parse_retry_after(value: str, default: float) -> float:
    """Return the delay in seconds of a Retry-After header, which is either a number or an HTTP date."""
    if value.isdecimal():
        return float(value)
    parsed_date = parsedate_tz(value)
    return mktime_tz(parsed_date) - time.time() if parsed_date else default
