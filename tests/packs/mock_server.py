"""A loopback mock of Wikimedia Commons, Flickr and the Hugging Face hub that enforces their documented limits."""

import hashlib
import io
import json
import math
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import numpy as np
from PIL import Image


@dataclass
class MockPhoto:
    id: int
    lat: float
    lon: float
    tags: tuple = ()
    mime: str = "image/jpeg"
    uploaded: int = 1_500_000_000


@dataclass
class RecordedRequest:
    path: str
    query: dict
    headers: dict
    timestamp: float = field(default_factory=time.monotonic)


def make_jpeg(seed):
    noise = Image.fromarray(np.random.default_rng(seed).integers(0, 256, (6, 8, 3), dtype=np.uint8))
    noise.resize((96, 64), Image.Resampling.BICUBIC).save(data := io.BytesIO(), "JPEG")
    return data.getvalue()


class MockServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), RequestHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.photos, self.files, self.requests = [], {}, []
        self.override_response = lambda request: None
        """May return a status, a body and headers that replace the normal response."""
        self.max_body_bytes = None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def find_requests(self, prefix):
        return [request for request in self.requests if request.path.startswith(prefix)]

    def create_response(self, request):
        if request.path == "/w/api.php":
            return (
                200,
                (self.search_commons if "gsbbox" in request.query else self.get_commons_pages)(request.query),
                {},
            )
        if request.path == "/services/rest/":
            return 200, self.search_flickr(request.query), {}
        if match := re.fullmatch(r"/thumb/(\d+)\.jpg", request.path):
            return 200, make_jpeg(int(match[1])), {"Content-Type": "image/jpeg"}
        if match := re.fullmatch(r"/api/(?:models/)?(.+)/tree/(\w+)", request.path):
            return self.list_repository(f"/{match[1]}/resolve/{match[2]}/")
        if request.path in self.files:
            body, offset = self.files[request.path], int(request.headers.get("Range", "bytes=0-")[6:-1])
            range_header = {"Content-Range": f"bytes {offset}-{len(body) - 1}/{len(body)}"} if offset else {}
            return 206 if offset else 200, body[offset:], {"ETag": '"1"', **range_header}
        return 404, b"", {}

    def list_repository(self, prefix):
        entries = [
            {"type": "file", "path": path.removeprefix(prefix), "lfs": {"oid": hashlib.sha256(body).hexdigest()}}
            for path, body in self.files.items()
            if path.startswith(prefix)
        ]
        return (200, [{"type": "file", "path": "README.md"}, *entries], {}) if entries else (401, b"", {})

    def search_commons(self, query):
        north, west, south, east = map(float, query["gsbbox"].split("|"))
        if not 0 < (north - south) * (east - west) * math.cos(math.radians(south)) * 111.2**2 <= 400:
            return {"error": {"code": "toobig", "info": "Bounding box is too big"}}
        matching_photos = [item for item in self.photos if south <= item.lat <= north and west <= item.lon <= east]
        hits = [{"pageid": item.id, "ns": 6, "lat": item.lat, "lon": item.lon} for item in matching_photos]
        limit = min(int(query.get("gslimit", 10)), 500) if query.get("gsnamespace") == "6" else 0
        return {"batchcomplete": True, "query": {"geosearch": hits[:limit]}}

    def get_commons_pages(self, query):
        ids = [int(number) for number in query["pageids"].split("|")]
        if len(ids) > 50:
            return {"error": {"code": "toomanyvalues", "info": "The limit is 50."}}
        items = [item for item in self.photos if item.id in ids]
        links = [(item.id, f"Category:{tag}") for item in items for tag in item.tags]
        offset, pages = int(query.get("clcontinue", 0)), []
        for item in items:
            page = {"pageid": item.id, "ns": 6}
            if titles := [{"ns": 14, "title": title} for id_, title in links[offset : offset + 500] if id_ == item.id]:
                page["categories"] = titles
            if not offset:
                artist = f'<a href="//example.org">Artist&nbsp;{item.id % 30}</a>'
                credits = {"Artist": {"value": artist}, "LicenseShortName": {"value": "CC BY-SA 4.0"}}
                urls = {"thumburl": f"{self.url}/thumb/{item.id}.jpg", "descriptionurl": f"{self.url}/File:{item.id}"}
                page["imageinfo"] = [{"user": "Upload bot", "mime": item.mime, "extmetadata": credits, **urls}]
            pages.append(page)
        continuation = {"continue": {"clcontinue": str(offset + 500), "continue": "||imageinfo"}}
        return {"query": {"pages": pages}} | (continuation if offset + 500 < len(links) else {"batchcomplete": True})

    def search_flickr(self, query):
        if query["api_key"] != "right-key":
            return {"stat": "fail", "code": 100, "message": "Invalid API Key (Key has invalid format)"}
        west, south, east, north = map(float, query["bbox"].split(","))
        period = range(int(query.get("min_upload_date", time.time() - 43_200)), int(query["max_upload_date"]) + 1)
        matching_photos = [
            i for i in self.photos if south <= i.lat <= north and west <= i.lon <= east and i.uploaded in period
        ]
        size, page = min(int(query["per_page"]), 250), int(query["page"])
        offset = min((page - 1) * size, 4000 - size)
        photos = [
            {"id": str(item.id), "owner": f"{item.id % 30}@N00", "ownername": f"Owner {item.id % 30}", "license": "4"}
            | {"latitude": str(item.lat), "longitude": str(item.lon), "tags": " ".join(item.tags)}
            | {"url_m": f"{self.url}/thumb/{item.id}.jpg"}
            for item in matching_photos[offset : offset + size]
        ]
        listing = {
            "page": page,
            "pages": math.ceil(len(matching_photos) / size),
            "total": str(len(matching_photos)),
            "photo": photos,
        }
        return {"photos": listing, "stat": "ok"}


class RequestHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        request = RecordedRequest(unquote(url.path), dict(parse_qsl(url.query)), self.headers)
        self.server.requests.append(request)
        status, body, headers = self.server.override_response(request) or self.server.create_response(request)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: self.server.max_body_bytes])

    def log_message(self, *arguments):
        pass
