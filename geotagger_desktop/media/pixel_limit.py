"""The maximum size of a decoded image. It is checked against the header, before any pixel is decoded."""

from geotagger_desktop.model.errors import LimitExceededError

MAX_PIXELS = 400_000_000


def create_pixel_limit_error() -> LimitExceededError:
    return LimitExceededError("the image", MAX_PIXELS // 1_000_000, "megapixels")


def check_image_size(width: int, height: int) -> None:
    """Raise LimitExceededError if `width` times `height` exceeds `MAX_PIXELS`."""
    if width * height > MAX_PIXELS:
        raise create_pixel_limit_error()
