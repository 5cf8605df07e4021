"""Builds the sample album from public-domain photos of monuments in Debian's gcompris-qt-data.

Usage: python -m scripts.sample.build DATA_DIRECTORY
"""

import io
import re
import shutil
import sys
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import gpxpy.gpx
from PIL import ExifTags, Image
from PySide6.QtCore import QFile, QResource

from geotagger_desktop.model.location import Point
from scripts.world.sources import RESOURCES, Sources

OUTPUT_DIRECTORY = RESOURCES / "sample"
SUMMER_TIME = timezone(timedelta(hours=2))
RESOURCE_DIRECTORIES = {"explore_monuments": "resource", "categorization": "resource/images/monuments"}
ALLOWED_LICENSES = ("Public Domain", "CC0-1.0")


class SamplePhoto(NamedTuple):
    file: str
    source: str
    subject: str
    capture_time: str
    point: Point | None = None
    """The GPS position, which only the phone's photos have."""


SAMPLE_PHOTOS = (
    SamplePhoto("Trier/DSC_0101.jpg", "germany/aulaPalatina", "Aula Palatina, Trier", "06-01 10:12"),
    SamplePhoto("Trier/DSC_0104.jpg", "germany/trierImperialBaths", "Imperial Baths, Trier", "06-01 10:31"),
    SamplePhoto("IMG_2031.jpg", "france/reimsCathedral", "Reims Cathedral", "06-02 09:40", Point(49.2541, 4.0356)),
    SamplePhoto("IMG_2044.jpg", "leMusee", "The Louvre, Paris", "06-03 10:05", Point(48.8609, 2.3346)),
    SamplePhoto("DSC_0131.jpg", "arcDeTriomphe", "Arc de Triomphe du Carrousel, Paris", "06-03 10:11"),
    SamplePhoto("IMG_2052.jpg", "eiffelTower", "Eiffel Tower, Paris", "06-03 14:20", Point(48.8572, 2.2963)),
    SamplePhoto("DSC_0140.jpg", "france/eiffelTower", "Eiffel Tower, Paris", "06-03 14:26"),
    SamplePhoto("DSC_0177.jpg", "france/montStMichel", "Mont Saint-Michel", "06-05 16:45"),
    SamplePhoto(
        "IMG_2090.jpg", "france/chateaudeChambord", "Château de Chambord", "06-07 11:02", Point(47.6173, 1.5155)
    ),
    SamplePhoto(
        "IMG_2096.jpg", "france/chateaudeChenonceau", "Château de Chenonceau", "06-07 15:30", Point(47.3255, 1.0696)
    ),
    SamplePhoto("IMG_2118.jpg", "france/rocamadour", "Rocamadour", "06-09 09:15", Point(44.8036, 1.6262)),
    SamplePhoto("DSC_0215.jpg", "france/citedeCarcassonne", "Cité de Carcassonne", "06-11 17:20"),
    SamplePhoto("DSC_0248.jpg", "france/arlesAmphitheater", "Arles Amphitheatre", "06-13 09:20"),
    SamplePhoto("DSC_0256.jpg", "france/pontduGard", "Pont du Gard", "06-13 12:10"),
    SamplePhoto("DSC_0263.jpg", "france/palaisdesPapes", "Palais des Papes, Avignon", "06-13 15:35"),
)
WAYPOINTS = (
    ("09:00", 43.6787, 4.6308),
    ("10:00", 43.6786, 4.6311),
    ("10:15", 43.7080, 4.6480),
    ("10:35", 43.8050, 4.6600),
    ("10:45", 43.8090, 4.6380),
    ("11:00", 43.8790, 4.5820),
    ("11:15", 43.9370, 4.5600),
    ("11:40", 43.9462, 4.5338),
    ("13:40", 43.9463, 4.5340),
    ("13:55", 43.9400, 4.5680),
    ("14:15", 43.9560, 4.6900),
    ("14:35", 43.9520, 4.7850),
    ("15:00", 43.9503, 4.8063),
    ("16:30", 43.9505, 4.8064),
)
CREDITS = """\
The sample album

The photos are real, and by different people. All are in the public domain or under CC0. They come from Wikimedia
Commons by way of GCompris (Debian's gcompris-qt-data), and were converted to JPEG.

The journey is made up for the demonstration: the file and folder names, the two cameras, all dates and times, and
the track. The positions in the phone's photos (IMG_...) and the track's stops are model-written: they are at the
monuments shown, but were not measured. The camera's photos (DSC_...) have no position, so that there is something
to find: from the folder's name, from a phone photo taken minutes earlier, from the track or from the picture.
"""


def build_sample_album(sources: Sources) -> None:
    for activity in RESOURCE_DIRECTORIES:
        QResource.registerResource(
            str(sources.fetch_debian("gcompris-qt-data") / f"usr/share/gcompris-qt/rcc/{activity}.rcc")
        )
    shutil.rmtree(OUTPUT_DIRECTORY, ignore_errors=True)
    credits = [CREDITS]
    for photo in SAMPLE_PHOTOS:
        credit = _read_credit(photo)
        (OUTPUT_DIRECTORY / photo.file).parent.mkdir(parents=True, exist_ok=True)
        image = Image.open(io.BytesIO(_read_resource(photo, f"{photo.source}.webp"))).convert("RGB")
        image.save(
            OUTPUT_DIRECTORY / photo.file, quality=84, optimize=True, exif=_build_exif(photo, credit["Copyright"])
        )
        credits.append(
            f"{photo.file}: {photo.subject}\n  {credit['Copyright']}, {credit['License']}\n  {credit['Source']}\n"
        )
    (OUTPUT_DIRECTORY / "CREDITS.txt").write_text("\n".join(credits), encoding="utf-8")
    (OUTPUT_DIRECTORY / "Day trip.gpx").write_text(_build_track().to_xml(), encoding="utf-8")


def _read_resource(photo: SamplePhoto, name: str) -> bytes:
    activity = "explore_monuments" if "/" in photo.source else "categorization"
    file = QFile(f":/gcompris/src/activities/{activity}/{RESOURCE_DIRECTORIES[activity]}/{name}")
    if not file.open(QFile.OpenModeFlag.ReadOnly):
        raise FileNotFoundError(file.fileName())
    return bytes(file.readAll().data())


def _read_credit(photo: SamplePhoto) -> dict[str, str]:
    entry_name = f"\n{photo.source}.webp".replace("aulaPalatina", "audaPalatina")  # The list misspells it.
    [paragraph] = (value for value in _read_resource(photo, "README").decode().split("\n\n") if entry_name in value)
    credit = dict(re.findall(r"^(\w+): (.+)$", paragraph, re.MULTILINE))
    if credit["License"] not in ALLOWED_LICENSES:
        raise ValueError(f"{photo.source} is now under {credit['License']}")
    return credit


def _build_exif(photo: SamplePhoto, artist: str) -> Image.Exif:
    exif, tags, gps = Image.Exif(), ExifTags.Base, ExifTags.GPS
    exif.update({tags.Model: "Sample phone" if photo.point else "Sample camera", tags.Artist: artist.encode()})
    exif.get_ifd(ExifTags.IFD.Exif)[tags.DateTimeOriginal] = f"{_parse_time(photo.capture_time):%Y:%m:%d %H:%M:%S}"
    if photo.point:
        exif.get_ifd(ExifTags.IFD.Exif)[tags.OffsetTimeOriginal] = "+02:00"
        lat, lon = ((int(value), int(value * 60 % 60), round(value * 3600 % 60, 2)) for value in photo.point)
        position = {gps.GPSLatitudeRef: "N", gps.GPSLatitude: lat, gps.GPSLongitudeRef: "E", gps.GPSLongitude: lon}
        exif.get_ifd(ExifTags.IFD.GPSInfo).update(position)
    return exif


def _build_track() -> gpxpy.gpx.GPX:
    """Return the track of `WAYPOINTS`, interpolated to one point every five minutes."""
    segment = gpxpy.gpx.GPXTrackSegment()
    for (start, *start_point), (end, *end_point) in pairwise(
        (_parse_time(f"06-13 {time}"), *point) for time, *point in WAYPOINTS
    ):
        step_count = (end - start) // timedelta(minutes=5)
        for step in range(step_count):
            lat, lon = (round(a + (b - a) * step / step_count, 5) for a, b in zip(start_point, end_point, strict=True))
            segment.points.append(gpxpy.gpx.GPXTrackPoint(lat, lon, time=start + (end - start) * step / step_count))
    gpx = gpxpy.gpx.GPX()
    gpx.creator = "Geotagger Desktop's sample album (made up)"
    gpx.tracks.append(gpxpy.gpx.GPXTrack())
    gpx.tracks[0].segments.append(segment)
    return gpx


def _parse_time(text: str) -> datetime:
    return datetime.fromisoformat(f"2024-{text}").replace(tzinfo=SUMMER_TIME)


if __name__ == "__main__":
    build_sample_album(Sources(Path(sys.argv[1])))
