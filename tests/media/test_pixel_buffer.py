from PIL import Image

from geotagger_desktop.media.pixel_buffer import decode_pixels
from geotagger_desktop.model.images import FULL_RESOLUTION
from tests.media.factories import create_bayer_dng
from tests.support import write_photo


def test_full_resolution_decodes_the_sensor_if_the_raw_preview_is_smaller(photo_directory):
    path = create_bayer_dng(photo_directory / "a.dng", (600, 400), preview=Image.new("RGB", (300, 200)))
    assert decode_pixels(path, FULL_RESOLUTION).size == (600, 400)


def test_full_resolution_uses_a_full_size_raw_preview(photo_directory):
    path = create_bayer_dng(photo_directory / "a.dng", (600, 400), preview=Image.new("RGB", (592, 392)))
    assert decode_pixels(path, FULL_RESOLUTION).size == (592, 392)


def test_image_over_the_pixel_limit_is_reduced(photo_directory):
    pixels = decode_pixels(write_photo(photo_directory / "a.jpg", size=(96, 64)), FULL_RESOLUTION, max_pixels=2000)
    assert (pixels.size, pixels.source_size, len(pixels.data)) == ((48, 32), (96, 64), 48 * 32 * 3)
