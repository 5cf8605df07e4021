"""Media files, and the photos that they form."""

from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import NewType

from msgspec import Struct

from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.metadata import Metadata, TagPath

PhotoId = NewType("PhotoId", int)


class MediaKind(StrEnum):
    IMAGE = "image"
    RAW = "raw"
    VIDEO = "video"


def is_utc_only(kind: MediaKind, capture_time: CaptureTime | None) -> bool:
    """Return True if the time is a UTC instant whose local time is unknown, as in a video header."""
    return kind is MediaKind.VIDEO and capture_time is not None and capture_time.utc_offset == timedelta(0)


def compute_date_shift(original: CaptureTime | None, edited: CaptureTime | None) -> int:
    """Return the whole seconds from the `original` wall-clock time, or from `datetime.min` if None, to `edited`."""
    if edited is None or edited is original:
        return 0
    start = original.wall_time.replace(microsecond=0) if original else datetime.min
    return (edited.wall_time - start) // timedelta(seconds=1)


class Exposure(Struct, frozen=True, gc=False, array_like=True):
    seconds: float | None = None
    f_number: float | None = None
    iso: int | None = None
    focal_length_mm: float | None = None


class FileInfo(Struct, frozen=True, gc=False, omit_defaults=True):
    """The result of reading one file and its sidecars."""

    fingerprint: str
    """A hash of samples of the file's content; it does not depend on the path."""
    kind: MediaKind
    metadata: Metadata
    camera: str | None = None
    orientation: int = 1
    error: str | None = None
    gps_time: datetime | None = None
    """The GPS receiver's timestamp, as naive UTC."""
    date_shift: int = 0
    """The seconds by which the XMP sidecars move the file's own wall-clock time."""
    delisted_keywords: tuple[TagPath, ...] = ()
    """The keywords that another program has removed from the sidecars since the last write."""
    overridden_fields: tuple[str, ...] = ()
    """Which of "rating" and "label" another program has changed in the sidecars since the last write."""
    byte_count: int | None = None
    pixel_size: tuple[int, int] | None = None
    """The (width, height) of the upright image."""
    lens: str | None = None
    exposure: Exposure | None = None
    direction_degrees: float | None = None
    """The direction of view, clockwise from north, in [0, 360). A magnetic bearing is not corrected."""


class MediaFile(Struct, frozen=True, gc=False):
    path: Path
    info: FileInfo


class Photo(Struct, frozen=True, gc=False):
    """One exposure: a file, a RAW file with its JPEG, or a Live Photo. The file to display is first in `files`."""

    id: PhotoId
    files: tuple[MediaFile, ...]
    metadata: Metadata

    @property
    def path(self) -> Path:
        return self.files[0].path

    @property
    def fingerprint(self) -> str:
        return self.files[0].info.fingerprint

    @property
    def kind(self) -> MediaKind:
        return self.files[0].info.kind

    @property
    def camera(self) -> str | None:
        return self.files[0].info.camera

    @property
    def date_shift(self) -> int:
        """The seconds by which sidecars and pending edits move the camera's wall-clock time."""
        capture_time, info = self.metadata.capture_time, self.files[0].info
        if info.metadata.capture_time != capture_time:
            info = next((file.info for file in self.files if file.info.metadata.capture_time == capture_time), info)
        return info.date_shift + compute_date_shift(info.metadata.capture_time, capture_time)

    @property
    def is_readable(self) -> bool:
        """Whether all files and sidecars were read without error. Automatic writes skip other photos."""
        return not any(file.info.error for file in self.files)

    @property
    def duplicate_keys(self) -> frozenset[str]:
        """Keys that copies of one exposure share. Such copies are not visual evidence for each other."""
        keys = {file.info.fingerprint for file in self.files}
        capture_time = self.files[0].info.metadata.capture_time
        if self.camera and capture_time and capture_time.precision is TimePrecision.SECOND:
            keys.add(f"{self.camera} {capture_time.iso_text}")
        return frozenset(keys)
