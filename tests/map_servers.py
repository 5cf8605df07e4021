"""Loopback tile and Nominatim servers that record their requests."""

import io
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

STREET_COLOR = (200, 40, 160)
NOMINATIM_RESULT = {
    "display_name": "12, Via <b>Roma, Asolo, Italia",
    "lat": "45.8",
    "lon": "11.91",
    "boundingbox": ["45.7999", "45.8001", "11.9", "11.92"],
}


class RecordingHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.server.response
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *message):
        pass


@contextmanager
def serve_response(body):
    """Yield a server that answers every request with its `response` (status, headers, body), initially `body`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), RecordingHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.response = [], (200, {}, body)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serve_tiles():
    """Yield a server whose tiles are filled with `STREET_COLOR`."""
    buffer = io.BytesIO()
    Image.new("RGB", (256, 256), STREET_COLOR).save(buffer, "PNG")
    with serve_response(buffer.getvalue()) as server:
        server.url_template, server.image_bytes = server.url + "/{z}/{x}/{y}.png", buffer.getvalue()
        yield server


def serve_nominatim():
    """Return a context manager for a server whose only search result is `NOMINATIM_RESULT`."""
    return serve_response(json.dumps([NOMINATIM_RESULT]).encode())
