"""Decodes the poster frame of a video."""

from contextlib import suppress
from pathlib import Path

import av
from PIL import Image

from geotagger_desktop.media.color import COLOR_PRIMARIES_KEY
from geotagger_desktop.media.errors import ImageDecodeError
from geotagger_desktop.media.pixel_limit import check_image_size

_POSTER_SECONDS = 1.0


def decode_poster_frame(path: Path) -> Image.Image:
    """Return the last key frame of the first second, rotated upright. Frame 0 may be part of a fade."""
    with path.open("rb") as file, av.open(file, "r", format="mov") as container:
        if container.streams.video:
            stream = container.streams.video[0]
            check_image_size(stream.codec_context.width, stream.codec_context.height)
            with suppress(av.FFmpegError):
                container.seek(int(_POSTER_SECONDS * av.time_base))
            for frame in container.decode(stream):
                width = round(frame.width * (stream.sample_aspect_ratio or 1))
                check_image_size(width, frame.height)
                image: Image.Image = frame.to_image(width=width, height=frame.height)
                image.info[COLOR_PRIMARIES_KEY] = int(frame.color_primaries)
                return image.rotate(frame.rotation, expand=True)
    raise ImageDecodeError("the file has no video frame")
