"""Reading the positions that a photo's files and keywords still contain under its current metadata."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.reading import read_embedded_metadata
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import Photo

_GEO_TAG = re.compile(r"geo:(lat|lon)g?=(-?\d{1,3}(?:\.\d+)?)", re.ASCII)


def read_former_metadata(photo: Photo, listed_files: Mapping[Path, ListedFile]) -> list[Metadata]:
    """Return the metadata in the files, Takeout records and keywords of `photo`, including a replaced position.

    A file without a sidecar or Takeout record is not read, since the catalog has its embedded metadata unchanged.
    """
    versions = [file.info.metadata for file in photo.files]
    for file in photo.files:
        listed_file = listed_files.get(file.path)
        if listed_file and not listed_file.sidecars and not listed_file.takeout_path:
            continue
        for takeout_path in {None, listed_file.takeout_path if listed_file else None}:
            with suppress(GeotaggerError, OSError):
                versions.append(read_embedded_metadata(file.path, takeout_path).metadata)
    if location := parse_keyword_location(photo.metadata):
        versions.append(Metadata(location))
    return versions


def parse_keyword_location(metadata: Metadata) -> Location | None:
    """Return the position in the `geo:lat=` and `geo:lon=` keywords that GeoSetter and Flickr write."""
    degrees = dict(_GEO_TAG.findall(" ".join(metadata.flat_keywords)))
    return Location(float(degrees["lat"]), float(degrees["lon"]), LocationOrigin.USER) if len(degrees) == 2 else None
