"""The errors that decoding an image or reading a track can raise."""

from dataclasses import dataclass

from geotagger_desktop.model.errors import GeotaggerError


@dataclass(eq=False)
class ImageDecodeError(GeotaggerError):
    """The pixels of a media file cannot be read."""

    template = "cannot be decoded: {problem}"
    problem: str


class TrackMemoryError(GeotaggerError):
    template = "there is not enough memory to read the track"
