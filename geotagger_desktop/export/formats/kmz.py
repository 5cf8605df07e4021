"""The KMZ writer."""

import html
import zipfile
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker

from geotagger_desktop.export.credited_images import render_credited_images
from geotagger_desktop.export.formats.records import build_description_lines
from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters

THUMBNAIL_SIZE = 480
_NAMESPACE = "http://www.opengis.net/kml/2.2"
_KML = ElementMaker(namespace=_NAMESPACE, nsmap={None: _NAMESPACE})


def write_kmz(job: ExportJob, output: Path) -> None:
    """Write a zip archive with a KML document and a thumbnail of each located item."""
    located_items = job.select_located_items()
    locations = {item.photo.id: location for item, location in located_items}
    sizes = (job.options.max_size or THUMBNAIL_SIZE,)
    document = _KML.Document(_KML.name(strip_invalid_xml_characters(job.title)))
    for item, ((thumbnail,), _) in render_credited_images(job, [item for item, _ in located_items], sizes):
        job.report.exported_count += 1
        name = f"{job.report.exported_count:05}.jpg"
        (job.temp_directory / name).write_bytes(thumbnail.jpeg)
        document.append(_build_placemark(item, locations[item.photo.id], f"files/{name}"))
    with zipfile.ZipFile(output, "x") as archive:
        # Readers take the first KML file in the archive.
        archive.writestr("doc.kml", etree.tostring(_KML.kml(document), encoding="UTF-8", xml_declaration=True))
        for path in sorted(job.temp_directory.glob("*.jpg")):
            archive.write(path, f"files/{path.name}")


def _build_placemark(item: ExportItem, location: Location, image_path: str) -> etree._Element:
    """Return a Placemark element. Its name and description are displayed as HTML, so they are escaped for it."""
    paragraphs = "".join(
        f"<p>{html.escape(strip_invalid_xml_characters(line))}</p>" for line in build_description_lines(item)
    )
    capture_time = item.metadata.capture_time
    offset = capture_time.utc_offset_text if capture_time and "T" in capture_time.iso_text else None
    return _KML.Placemark(
        _KML.name(strip_invalid_xml_characters(item.label).replace("<", "‹").replace(">", "›")),
        _KML.description(f'<img src="{image_path}">{paragraphs}'),
        *([_KML.TimeStamp(_KML.when(capture_time.iso_text + (offset or "")))] if capture_time else []),
        _KML.Style(_KML.IconStyle(_KML.Icon(_KML.href(image_path)))),
        _KML.Point(_KML.coordinates(f"{location.lon:.7f},{location.lat:.7f}")),
    )
