"""The thumbnail cache. Decoder processes import this module, so it has few imports."""

import io
from contextlib import suppress
from pathlib import Path

from PIL import Image

from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.images import THUMBNAIL_SIZE
from geotagger_desktop.util.atomic_files import write_atomically

MIN_SHORTER_SIDE = 180
"""In pixels. The grid crops to a square, which would blur a panorama that had less."""
JPEG_END_MARKER = b"\xff\xd9"


def get_thumbnail_path(cache_directory: Path, fingerprint: str) -> Path:
    return cache_directory / "thumbnails" / fingerprint[-2:] / f"{fingerprint}.jpg"


def create_thumbnail(path: Path, max_side: int, min_source_side: int, thumbnail_path: Path) -> None:
    """Decode the file `path` as `decode_image` does, and write its thumbnail."""
    write_missing_thumbnail(decode_image(path, max_side, min_source_side), thumbnail_path)


def write_missing_thumbnail(image: Image.Image, thumbnail_path: Path) -> None:
    """Write a thumbnail of `image` unless a complete one exists. An `OSError` is ignored, so that tagging continues."""
    if is_complete_jpeg(thumbnail_path):
        return
    thumbnail, buffer = image.copy(), io.BytesIO()
    max_side = max(THUMBNAIL_SIZE, MIN_SHORTER_SIDE * max(image.size) // min(image.size))
    thumbnail.thumbnail((max_side, max_side), Image.Resampling.BILINEAR)
    thumbnail.save(buffer, "JPEG", quality=82)
    with suppress(OSError):
        thumbnail_path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(thumbnail_path, buffer.getvalue(), durable=False)


def is_complete_jpeg(path: Path) -> bool:
    """Return True if `path` ends with the JPEG end marker. A power failure can leave a cached file truncated."""
    try:
        return path.read_bytes().endswith(JPEG_END_MARKER)
    except OSError:
        return False
