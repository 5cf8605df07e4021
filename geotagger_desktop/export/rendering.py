"""Rendering JPEGs and remuxing videos. These functions run in a worker process, because a decoder may crash."""

__lazy_modules__ = ["av", "av.bitstream", "PIL", "geotagger_desktop.media.decoding"]

import io
import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import av
from av.bitstream import BitStreamFilterContext
from PIL import Image, ImageCms

from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.errors import GeotaggerError, format_error

_JPEG_QUALITY = 92
# Camcorders and drones put positions into SEI messages, which are NAL units of these types.
_SEI_UNIT_TYPES = {"h264": "6", "hevc": "39|40"}
_CODECS_WITHOUT_SEI = {"mpeg4", "h263", "vp9"}


@dataclass(eq=False)
class RemuxError(GeotaggerError):
    template = "the video cannot be cleaned of its position: {cause}"
    cause: str


class RenderRequest(NamedTuple):
    path: Path
    sizes: tuple[int, ...]
    """The maximum lengths of the longer side in pixels, in descending order."""
    only_if_larger: bool = False


class Rendition(NamedTuple):
    jpeg: bytes
    size: tuple[int, int]


class RemuxRequest(NamedTuple):
    path: Path
    output_path: Path
    tags: dict[str, str]


def render_jpegs(request: RenderRequest) -> list[Rendition]:
    """Return an upright sRGB JPEG without metadata for each of `request.sizes`.

    With `only_if_larger`, the result is empty for an image that fits the first size.
    """
    image = decode_image(request.path, 2 * request.sizes[0])  # Lanczos does the last factor of 2, for sharpness.
    if request.only_if_larger and max(image.size) <= request.sizes[0]:
        return []
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    renditions = []
    for max_size in request.sizes:
        image.thumbnail((max_size, max_size), Image.Resampling.LANCZOS)
        encoded = io.BytesIO()
        image.save(encoded, "JPEG", quality=_JPEG_QUALITY, icc_profile=profile)
        renditions.append(Rendition(encoded.getvalue(), image.size))
    return renditions


def probe_data_stream_duration(path: Path) -> float | None:
    """Return the video's duration in seconds if it has a stream other than video and audio, otherwise None."""
    with path.open("rb") as file, av.open(file, "r", format="mov") as container:
        if all(stream.type in ("video", "audio") for stream in container.streams):
            return None
        return container.duration / av.time_base if container.duration else math.inf


def remux_video(request: RemuxRequest) -> None:
    """Copy the first video and audio streams without re-encoding, with `request.tags` as the only metadata."""
    muxer = "mov" if request.output_path.suffix.lower() == ".mov" else "mp4"
    try:
        with (
            request.path.open("rb") as file,
            av.open(file, "r", format="mov") as source,
            av.open(str(request.output_path), "w", format=muxer) as output,
        ):
            if not source.streams.video:
                raise RemuxError("it has no video stream")
            video = source.streams.video[0]
            codec = video.codec_context.codec.canonical_name
            if codec not in (*_SEI_UNIT_TYPES, *_CODECS_WITHOUT_SEI):
                raise RemuxError(f"codec {codec} is not supported")
            output.metadata.update(request.tags)
            input_streams = [video, *[audio for audio in source.streams.audio if audio.codec_context][:1]]
            output_streams = {
                stream.index: output.add_stream_from_template(stream, opaque=True) for stream in input_streams
            }
            filter_description = (
                f"filter_units=remove_types={_SEI_UNIT_TYPES[codec]}" if codec in _SEI_UNIT_TYPES else "null"
            )
            sei_filter = BitStreamFilterContext(filter_description, video, output_streams[video.index])
            for packet in source.demux(*input_streams):
                index = packet.stream_index
                if packet.dts is not None:
                    for output_packet in sei_filter.filter(packet) if index == video.index else [packet]:
                        output_packet.stream = output_streams[index]
                        output.mux(output_packet)
    except (av.FFmpegError, ValueError) as error:
        raise RemuxError(format_error(error)) from error
