"""Give the commands a file that just exceeds each documented limit, under a memory limit.

    python scripts/faults/limits.py [--cap-mb 1000]

Each must name the file and the limit, and still process the valid photo beside it. Prints the CPU time of the whole
command. Needs Linux.
"""

import argparse
import gzip
import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

from PIL import Image

from geotagger_desktop.media.pixel_limit import MAX_PIXELS
from geotagger_desktop.media.tracks import reading as tracks
from geotagger_desktop.media.tracks.builder import MAX_POINTS
from geotagger_desktop.media.tracks.fit import MAX_FIT_BYTES
from geotagger_desktop.metadata import xml_parsing
from geotagger_desktop.packs.archive import MAX_PACK_BYTES

GEOTAGGER = [sys.executable, "-m", "geotagger_desktop"]
TAG_ARGUMENTS = ["tag", ".", "--json"]
TAG_WITHOUT_PIXELS = [*TAG_ARGUMENTS, "--use", "track,time"]


def create_oversized_image():
    """Write a valid 1-bit PNG that would take 1.2 GB when decoded as RGB."""
    side = int(MAX_PIXELS**0.5) + 8
    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(bytes(side * (side // 8 + 1))), b"IEND")
    encoded_chunks = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    Path("bad.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(encoded_chunks))
    return TAG_ARGUMENTS, "megapixels"


def create_sidecar(content, expected_message):
    Image.new("RGB", (64, 48)).save("bad.jpg")
    Path("bad.jpg.xmp").write_bytes(content)
    return TAG_WITHOUT_PIXELS, expected_message


def create_oversized_sidecar():
    return create_sidecar(b"<a>" + b"x" * xml_parsing.MAX_XMP_BYTES + b"</a>", "limit")


def create_sidecar_with_many_nodes():
    return create_sidecar(b"<a>" + b"<b/>" * xml_parsing.MAX_XMP_NODES + b"</a>", "limit")


def create_deeply_nested_sidecar():
    return create_sidecar(b"<a>" * 100_000 + b"</a>" * 100_000, "limit")


def create_sidecar_with_entities():
    """Write nine levels of entities that would expand to 10^9 words."""
    levels = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    return create_sidecar(f'<!DOCTYPE a [<!ENTITY e0 "word">{levels}]><a>&e9;</a>'.encode(), "never expanded")


def create_oversized_track():
    with open("bad.gpx", "wb") as file:
        file.write(b"<gpx>")
        file.truncate(tracks.MAX_XML_BYTES + 1)
    return TAG_WITHOUT_PIXELS, "limit"


def create_track_with_many_nodes():
    Path("bad.gpx").write_bytes(b"<gpx>" + b"<a/>" * tracks.MAX_XML_NODES + b"</gpx>")
    return TAG_WITHOUT_PIXELS, "limit"


def create_track_with_many_points():
    with open("bad.json", "wb") as file:
        file.write(b'{"locations":[')
        fix = b'{"latitudeE7":454341000,"longitudeE7":123388000,"timestampMs":"1500000000000"}'
        file.writelines((fix + b",") * 1000 for _ in range(MAX_POINTS // 1000))
        file.write(fix + b"]}")
    return TAG_WITHOUT_PIXELS, "limit"


def create_zip_bomb():
    with zipfile.ZipFile("bad.kmz", "w", zipfile.ZIP_DEFLATED) as archive, archive.open("doc.kml", "w") as document:
        document.writelines(b" " * 1_000_000 for _ in range(tracks.MAX_XML_BYTES // 1_000_000 + 1))
    return TAG_WITHOUT_PIXELS, "limit"


def create_gzip_bomb():
    """Write 2 MB that would decompress to 2 GB."""
    Path("bad.gpx.gz").write_bytes(gzip.compress(bytes(10_000_000)) * 200)
    return TAG_WITHOUT_PIXELS, "limit"


def create_oversized_fit():
    Path("bad.fit").write_bytes(bytes(8) + b".FIT" + bytes(MAX_FIT_BYTES))
    return TAG_WITHOUT_PIXELS, "limit"


def create_oversized_pack():
    Path("rows.csv").write_text("owner,lat,lon,tags\nanna,48.8,2.3,tower\n")
    subprocess.run([*GEOTAGGER, "pack", "build", "rows.csv", "--to", "good.zip"], check=True, capture_output=True)
    with zipfile.ZipFile("good.zip") as valid_archive, zipfile.ZipFile("bad.zip", "w") as invalid_archive:
        manifest = json.loads(valid_archive.read("manifest.json"))
        next(iter(manifest["files"].values()))["size"] = MAX_PACK_BYTES + 1
        invalid_archive.writestr("manifest.json", json.dumps(manifest))
    return ["pack", "install", "bad.zip"], "oversized"


CASES = (
    *(
        create_oversized_image,
        create_oversized_sidecar,
        create_sidecar_with_many_nodes,
        create_deeply_nested_sidecar,
        create_sidecar_with_entities,
    ),
    *(
        create_oversized_track,
        create_track_with_many_nodes,
        create_track_with_many_points,
        create_zip_bomb,
        create_gzip_bomb,
        create_oversized_fit,
        create_oversized_pack,
    ),
)


def run_case(case, memory_limit):
    """Return whether the input was rejected correctly, and a line that describes the outcome."""
    Image.new("RGB", (64, 48), "teal").save("good.jpg")
    arguments, expected_message = case()
    with open(".out", "w+") as stdout, open(".err", "w+") as stderr:
        process = subprocess.Popen(
            [*GEOTAGGER, *arguments],
            stdout=stdout,
            stderr=stderr,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (memory_limit, memory_limit)),
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    error_lines, output = Path(".err").read_text().splitlines(), Path(".out").read_text()
    message = next(
        (line.partition("bad.")[2] for line in error_lines if "bad." in line and expected_message in line), None
    )
    is_correct = process.returncode == 1 and message and (arguments[0] != "tag" or "good.jpg" in output)
    outcome = f"bad.{message}" if is_correct else f"FAULT: exit status {process.returncode}: {error_lines[-1:]}"
    return bool(is_correct), f"{usage.ru_utime + usage.ru_stime:.1f} s: {outcome}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cap-mb", type=int, default=1000)
    memory_limit, failure_count = parser.parse_args().cap_mb << 20, 0
    for case in CASES:
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            os.environ.update(
                GEOTAGGER_HOME=f"{directory}/.home", GEOTAGGER_MODELS=f"{directory}/.none", HF_HUB_OFFLINE="1"
            )
            is_correct, line = run_case(case, memory_limit)
        failure_count += not is_correct
        print(f"{case.__name__.removeprefix('create_').replace('_', ' ')}: {line}", flush=True)
    sys.exit(bool(failure_count))


if __name__ == "__main__":
    main()
