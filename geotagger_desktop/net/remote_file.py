"""Reading parts of a large file by HTTP range requests."""

import re

from geotagger_desktop.net.client import HttpClient, NetworkError


class RemoteFile:
    """Every read is from the version of the file that the first one saw."""

    def __init__(self, client: HttpClient, url: str) -> None:
        self._client = client
        self.url = url
        self.version = ""
        """The size and the entity tag, from the first read."""

    def read_range(self, offset: int, length: int) -> bytes:
        """Return `length` bytes from `offset`. Raise `NetworkError` if the server sends anything else."""
        headers = {"Range": f"bytes={offset}-{offset + length - 1}", "Accept-Encoding": "identity"}
        with self._client.stream(self.url, headers=headers) as response:
            host = response.url.host
            content_range = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
            if response.status_code != 206 or not content_range or content_range[1] != str(offset):
                raise NetworkError(f"{host} does not answer range requests, so an area cannot be extracted")
            version = f"{content_range[2]} {response.headers.get('ETag', '')}"
            if self.version not in ("", version):
                raise NetworkError(f"the file on {host} has changed during the download; start it again")
            self.version, content = version, bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > length:
                    break
        if len(content) != length:
            raise NetworkError(f"{host} sent {len(content):,} bytes instead of {length:,}; its file may be truncated")
        return bytes(content)
