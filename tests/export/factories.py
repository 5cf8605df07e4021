"""Files that contain their place in many metadata fields, and ExifTool queries for what remains of it."""

import json
import re
import subprocess

import av
import numpy as np
import pillow_heif
from PIL import Image

from tests.support import run_cli, write_photo

VENICE = (45.4341, 12.3388)
STILL_EXTENSIONS = ("jpg", "png", "webp", "heic", "avif", "tif")
PLACE_TAG = re.compile(
    r"GPS|Locat|(?<!Chromati)City|Country|State(?!ment)|Province|Landmark|Thumbnail|Preview|MakerNote", re.IGNORECASE
)
pillow_heif.register_heif_opener()


def write_tags(path, *assignments):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *assignments, path], check=True)


def create_located_still(path):
    write_photo(path, "2024-05-03 10:00", camera="Phone", size=(128, 96))
    position = [f"-GPSLatitude={VENICE[0]}", "-GPSLatitudeRef=N", f"-GPSLongitude={VENICE[1]}", "-GPSLongitudeRef=E"]
    text_tags = [
        "-XMP:City=Venezia",
        "-XMP:Subject=Venezia",
        "-XMP:Subject=cake",
        "-UserComment=Venezia",
        "-XMP:Rating=4",
    ]
    write_tags(path, *position, *text_tags, "-XMP-iptcExt:LocationShownCity=Venezia", "-Copyright=Mine")
    return path


def create_located_video(path):
    return create_video(
        path, {"location": "+45.4341+012.3388/", "comment": "Venezia", "creation_time": "2024-05-03T08:00:00Z"}
    )


def create_video(path, tags):
    with av.open(str(path), "w") as container:
        container.metadata.update(tags)
        stream = container.add_stream("mpeg4", rate=10, width=64, height=48)
        for shade in range(0, 250, 25):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((48, 64, 3), shade, np.uint8))))
        container.mux(stream.encode())
    return path


def create_trip(directory):
    """Create two located photos with keywords, and one without a position."""
    write_photo(directory / "a.jpg", "2024-05-03 10:00", VENICE, "Phone", "+02:00", size=(400, 300))
    write_photo(directory / "b.jpg", "2024-05-03 10:05", camera="Camera")
    write_photo(directory / "day2" / "a.jpg", "2024-05-04 09:00", (-33.8568, 151.2153), "Phone", seed=5)
    run_cli(
        "set", directory / "a.jpg", "--add-tag", "People|Anna", "--add-tag", "boat", "--caption", "Anna & the <boat>"
    )
    run_cli("set", directory / "day2" / "a.jpg", "--add-tag", "harbour")
    return directory


def create_walk_with_slow_clock(directory):
    """Create three photos of one morning; the second is from a camera with a correction of 12 hours."""
    write_photo(directory / "a.jpg", "2024-05-03 10:00", VENICE, "Phone")
    write_photo(directory / "c.jpg", "2024-05-03 11:00", VENICE, "Phone")
    misdated_path = write_photo(directory / "b.jpg", "2024-05-02 22:30", camera="Camera")
    run_cli("set", misdated_path, "--location", "45.44,12.33")
    assert run_cli("clock", "set", misdated_path, "--shift", "12:00").exit_code == 0
    return directory


def read_all_tags(directory, *options):
    """Return every tag that ExifTool finds under `directory`, in embedded documents too, by relative path."""
    command = ["exiftool", "-q", "-r", "-j", "-n", "-a", "-u", "-ee3", "-G1", "--System:all", *options, directory]
    records = json.loads(subprocess.run(command, capture_output=True).stdout)
    return {tags.pop("SourceFile").removeprefix(f"{directory}/"): tags for tags in records}


def find_place_tags(directory):
    tags = ((name, tag) for name, file_tags in read_all_tags(directory).items() for tag in file_tags)
    return [(name, tag) for name, tag in tags if PLACE_TAG.search(tag) and not tag.endswith(("Time", "Duration"))]


def read_pixels(path):
    with Image.open(path) as image:
        return image.size, image.tobytes()
