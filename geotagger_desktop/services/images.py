"""Thumbnails and previews."""

__lazy_modules__ = [
    "PIL",
    "geotagger_desktop.features.descriptors",
    "geotagger_desktop.features.thumbnails",
    "geotagger_desktop.media.decoding",
    "geotagger_desktop.media.pixel_buffer",
]

from functools import partial
from pathlib import Path

from PIL import Image

from geotagger_desktop.features.descriptors import MAX_DECODE_SIZE, get_min_decode_size
from geotagger_desktop.features.thumbnails import create_thumbnail, get_thumbnail_path, is_complete_jpeg
from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.media.pixel_buffer import decode_pixels
from geotagger_desktop.model.images import PixelBuffer
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.services.context import ServiceContext


class ImageService:
    """Decodes images in worker processes. It is thread-safe. A file that cannot be decoded raises `GeotaggerError`."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._decoder_pool = context.decoder_pool

    def warm_up(self) -> None:
        """Start a decoder process, so that the first thumbnail need not wait for one."""
        self._context.warm_up_decoders()

    def get_thumbnail_path(self, photo: Photo) -> Path:
        """Return the cached JPEG thumbnail, creating it if it is missing."""
        path = get_thumbnail_path(self._context.directories.cache, photo.fingerprint)
        if not is_complete_jpeg(path):
            min_side = get_min_decode_size(photo.path)
            task = partial(create_thumbnail, max_side=MAX_DECODE_SIZE, min_source_side=min_side, thumbnail_path=path)
            self._decoder_pool.call(task, photo.path)
        return path

    def load_pixels(self, photo: Photo, max_size: int) -> PixelBuffer:
        """Return what `load_preview` does as raw pixels. `max_size` may be `FULL_RESOLUTION`."""
        return self._decoder_pool.call(partial(decode_pixels, max_side=max_size), photo.path)

    def load_preview(self, photo: Photo, max_size: int) -> Image.Image:
        """Return the upright sRGB image, at most `max_size` pixels on its longer side."""
        return self._decoder_pool.call(partial(decode_image, max_side=max_size), photo.path)
