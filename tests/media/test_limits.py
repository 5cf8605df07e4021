"""Files past a documented limit are rejected by a process with far less memory than reading them would need."""

import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from tests.media import factories

MEMORY_LIMITED_SCRIPT = """
import resource, sys
from pathlib import Path
from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.metadata.reading import read_embedded_metadata
from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.model.errors import GeotaggerError

mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 500_000_000,) * 2)
readers = {"pixels": lambda path: decode_image(path, 256), "metadata": read_embedded_metadata, "track": read_track}
for path in Path(sys.argv[1]).iterdir():
    try:
        readers[path.stem.split()[0]](path)
    except GeotaggerError as error:
        print(path.name, error, sep=": ")
"""
EXPECTED_LIMITS = {
    "pixels.png": "400 megapixels",
    "pixels.jpg": "400 megapixels",
    "pixels.tif": "400 megapixels",
    "metadata packed.png": "64 MB",
    "metadata plain.tif": "64 MB",
    "metadata parts.jpg": "200,000 elements",
    "metadata parts.mp4": "200,000 elements",
    "track large.gpx": "200 MB",
    "track large.json": "2,000 MB",
    "track packed.kmz": "200 MB",
    "track nodes.gpx": "10,000,000 tags",
    "track deep.gpx": "256 levels",
    "track points.json": "5,000,000 points",
}


def build_png(*chunks, size=(1, 1)):
    chunks = [(b"IHDR", struct.pack(">IIB4B", *size, 8, 2, 0, 0, 0)), *chunks, (b"IDAT", b""), (b"IEND", b"")]
    serialized_chunks = (
        struct.pack(f">I4s{len(body)}sI", len(body), name, body, zlib.crc32(name + body)) for name, body in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(serialized_chunks)


@pytest.fixture(scope="module")
def error_messages(tmp_path_factory):
    photo_directory = tmp_path_factory.mktemp("limits")
    frame, jpeg = b"\xff\xc0\x00\x11\x08", factories.encode_image(factories.build_quadrant_image())
    sides = dict.fromkeys((0x100, 0x101), (factories.LONG, 25_000))
    contents = {
        "pixels.png": build_png(size=(100_000, 100_000)),
        "pixels.jpg": jpeg.replace(frame + struct.pack(">HH", 64, 96), frame + struct.pack(">HH", 20_001, 20_000)),
        "pixels.tif": factories.build_tiff(sides | {0x106: (factories.SHORT, 1), 0x111: factories.Blob(b"\0")}),
        "metadata packed.png": build_png(
            *[(b"zTXt", b"XML:com.adobe.xmp\0\0" + zlib.compress(bytes(10_000_000)))] * 100
        ),
        "metadata plain.tif": b"II*\0" + struct.pack("<IHHHIII", 8, 1, 0x2BC, 1, 1_000_000_000, 100, 0),
        "metadata parts.jpg": b"\xff\xd8" + b"\xff\xfe\0\2" * 200_001,
        "metadata parts.mp4": factories.build_box(b"free") * 200_001,
        "track large.gpx": b"<gpx>",
        "track large.json": b'{"locations": [',
        "track nodes.gpx": b"<gpx>" + b"<a/>" * 10_000_001 + b"</gpx>",
        "track deep.gpx": b"<gpx>" + b"<a>" * 100_000,
        "track points.json": b'{"locations": [' + b"{}," * 5_000_000 + b"{}]}",
    }
    sparse_sizes = {
        "metadata plain.tif": 1_100_000_000,
        "track large.gpx": 1_900_000_000,
        "track large.json": 2_000_000_001,
    }
    for name, content in contents.items():
        with open(photo_directory / name, "wb") as file:
            file.write(content)
            file.truncate(sparse_sizes.get(name))
    with zipfile.ZipFile(photo_directory / "track packed.kmz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("doc.kml", b"<kml/>")
        archive.getinfo("doc.kml").file_size = 2_000_000_000
    output = subprocess.check_output([sys.executable, "-c", MEMORY_LIMITED_SCRIPT, photo_directory], text=True)
    return dict(line.split(": ", 1) for line in output.splitlines())


@pytest.mark.skipif(sys.platform != "linux", reason="requires RLIMIT_AS and /proc")
@pytest.mark.parametrize("name", EXPECTED_LIMITS)
def test_file_past_limit_is_rejected(error_messages, name):
    assert f"limit of {EXPECTED_LIMITS[name]}" in error_messages[name]
