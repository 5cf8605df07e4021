"""Writing the gallery's images and its page."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from geotagger_desktop.export.copies import strip_video_metadata
from geotagger_desktop.export.credited_images import render_credited_images
from geotagger_desktop.export.gallery.map_data import build_map_data
from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.geo.tile_archive import TileArchive
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.location import Point, format_distance
from geotagger_desktop.model.photo import MediaKind
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters

IMAGE_SIZE, THUMBNAIL_SIZE = 2048, 640
MAX_PLACES_PER_DAY = 3


class Slide(NamedTuple):
    item: ExportItem
    name: str
    aspect_ratio: float
    video: str | None
    credit: str


def write_gallery(job: ExportJob, output: Path) -> None:
    """Create the directory `output` with index.html, photos/ and thumbnails/."""
    for directory_name in ("photos", "thumbnails"):
        (output / directory_name).mkdir(parents=True)
    slides = list(_write_slides(job, output))
    job.report.exported_count = len(slides)
    tag_counts = Counter(tag for slide in slides for tag in slide.item.metadata.flat_keywords)
    points = [location.point if (location := slide.item.metadata.location) else None for slide in slides]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = environment.get_template("index.html").render(
        title=job.title,
        summary=" · ".join(filter(None, (format_count(len(slides), "photo"), _format_date_range(slides)))),
        # A tag that every photo has filters nothing.
        tag_counts=[(tag, count) for tag, count in tag_counts.most_common() if count < len(slides)],
        days=[
            (day, _format_places(day_slides), day_slides)
            for day, group in groupby(slides, _format_day)
            if (day_slides := list(group))
        ],
        photos=[_build_slide_data(slide) for slide in slides],
        map_data=_build_map_data(job, points),
    )
    (output / "index.html").write_text(strip_invalid_xml_characters(page), encoding="utf-8")


def _build_map_data(job: ExportJob, points: Sequence[Point | None]) -> dict[str, Any] | None:
    try:
        return build_map_data(job.world, [TileArchive.from_file(path) for path in job.street_map_paths], points)
    except (GeotaggerError, OSError) as error:
        job.report.notes.append(f"The gallery has no streets, since a map cannot be read: {format_error(error)}.")
        return build_map_data(job.world, (), points)


def _write_slides(job: ExportJob, output: Path) -> Iterator[Slide]:
    """Write each item's images and yield its slide. The images are numbered and contain only their credit."""
    max_size = job.options.max_size or IMAGE_SIZE
    images = render_credited_images(job, job.items, (max_size, min(max_size, THUMBNAIL_SIZE)))
    for number, (item, ((image, thumbnail), credit)) in enumerate(images, 1):
        name = f"{number:04}.jpg"
        (output / "photos" / name).write_bytes(image.jpeg)
        (output / "thumbnails" / name).write_bytes(thumbnail.jpeg)
        video = _write_video(job, item, output, number) if item.photo.kind is MediaKind.VIDEO else None
        yield Slide(
            item, name, round(image.size[0] / image.size[1], 3), video, credit.rights or ", ".join(credit.creators)
        )


def _write_video(job: ExportJob, item: ExportItem, output: Path, number: int) -> str | None:
    """Write the item's video without metadata and return its relative path, or None if it cannot be remuxed."""
    try:
        clip_path = strip_video_metadata(item.photo.path, {}, job)
    except GeotaggerError as error:
        job.report.notes.append(f"{item.photo.path}: shown as a still, since {error}.")
        return None
    name = f"photos/{number:04}{clip_path.suffix.lower()}"
    shutil.move(clip_path, output / name)
    return name


def _build_slide_data(slide: Slide) -> dict[str, Any]:
    """Return the texts that gallery.js shows in the lightbox."""
    metadata = slide.item.metadata
    capture_time, radius_km = metadata.capture_time, metadata.location.radius_km if metadata.location else 0
    time_text = (
        f", {capture_time.wall_time:%H:%M}"
        if capture_time and capture_time.wall_time.time() != datetime.min.time()
        else ""
    )
    place = " ".join(
        filter(None, (str(metadata.place), f"(within about {format_distance(radius_km)})" if radius_km else ""))
    )
    return {
        "label": slide.item.label,
        "caption": " — ".join(dict.fromkeys(filter(None, (metadata.title, metadata.caption)))),
        "details": " · ".join(
            filter(
                None, (place, _format_date(capture_time) + time_text if capture_time else "", slide.item.photo.camera)
            )
        ),
        "tags": metadata.flat_keywords,
        "credit": slide.credit,
        "hasTime": bool(time_text),
        "video": slide.video,
    }


def _format_day(slide: Slide) -> str:
    return _format_date(capture_time) if (capture_time := slide.item.metadata.capture_time) else "No date"


def _format_date(capture_time: CaptureTime) -> str:
    parts = (capture_time.wall_time.day, f"{capture_time.wall_time:%B}", capture_time.wall_time.year)
    return " ".join(map(str, parts[{TimePrecision.YEAR: 2, TimePrecision.MONTH: 1}.get(capture_time.precision, 0) :]))


def _format_date_range(slides: Sequence[Slide]) -> str:
    days = [_format_day(slide) for slide in slides if slide.item.metadata.capture_time]
    return " – ".join(dict.fromkeys(days[:1] + days[-1:]))


def _format_places(slides: Sequence[Slide]) -> str:
    places = (slide.item.metadata.place for slide in slides)
    name_counts = Counter(name for place in places if (name := place.city or place.region or place.country))
    return " · ".join(name for name, _ in name_counts.most_common(MAX_PLACES_PER_DAY))
