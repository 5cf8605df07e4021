import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class FileRequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((time.monotonic(), self.path, self.headers))
        status, headers, body = server.responses.pop(0) if server.responses else self.build_file_response()
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: server.truncations.pop(0)] if server.truncations else body)

    def build_file_response(self):
        content, headers = self.server.content, dict(self.server.headers)
        range_match = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        is_stale = self.server.supports_if_range and self.headers.get("If-Range") not in (None, headers.get("ETag"))
        if not range_match or is_stale or not self.server.supports_range:
            return 200, headers, content
        first_byte, last_byte = int(range_match[1]), int(range_match[2] or len(content) - 1)
        if first_byte >= len(content):
            return 416, {}, b""
        return (
            206,
            headers | {"Content-Range": f"bytes {first_byte}-{last_byte}/{len(content)}"},
            content[first_byte : last_byte + 1],
        )

    def log_message(self, *args):
        pass


@pytest.fixture
def file_server():
    """A loopback server that sends its queued `responses` and then `content`.

    Each of `truncations` closes one connection after that many bytes.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), FileRequestHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        server.content, server.headers = b"", {"ETag": '"1"'}
        server.requests, server.responses, server.truncations = [], [], []
        server.supports_range = server.supports_if_range = True
        server.handle_error = lambda *request: None  # Clients disconnect on purpose.
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
