"""Decoded images are upright, in sRGB and of the requested size."""

import os
import struct

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin

from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.errors import GeotaggerError
from tests.media import factories
from tests.media.factories import SHORT, build_quadrant_image, classify_quadrants

UPRIGHT = [0, 1, 2, 3]
ORANGE = (200, 120, 60)


def build_oriented_image(orientation):
    """Return the quadrant image as Pillow transposes it for `orientation`."""
    image = build_quadrant_image()
    image.getexif()[0x112] = orientation
    return ImageOps.exif_transpose(image)


def decode_corner_color(path):
    return decode_image(path, 32).getpixel((4, 4))


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "heic", "avif"])
def test_each_exif_orientation_is_applied(photo_directory, extension):
    for orientation in range(1, 9):
        exif = factories.build_exif(image={0x112: (SHORT, orientation)})
        image, expected = (
            decode_image(factories.create_still(photo_directory / f"a.{extension}", exif=exif), 96),
            build_oriented_image(orientation),
        )
        assert (classify_quadrants(image), image.size, image.mode) == (
            classify_quadrants(expected),
            expected.size,
            "RGB",
        ), orientation


@pytest.mark.parametrize(("stated_size", "orientation"), [((96, 64), 6), ((64, 96), 1)])
def test_heic_exif_orientation_is_applied_once(photo_directory, stated_size, orientation):
    """The orientation is ignored if the EXIF size shows that the pixels are already rotated."""
    size = {0xA002: (SHORT, stated_size[0]), 0xA003: (SHORT, stated_size[1])}
    path = factories.create_still(
        photo_directory / "a.heic", exif=factories.build_exif(image={0x112: (SHORT, 1)}, photo=size)
    )
    entry = struct.pack("<HHI", 0x112, SHORT, 1)
    path.write_bytes(path.read_bytes().replace(entry + b"\1", entry + b"\6"))
    assert factories.read_info(path).orientation == 6
    assert classify_quadrants(decode_image(path, 96)) == classify_quadrants(build_oriented_image(orientation))


@pytest.mark.parametrize("extension", ["dng", "cr2", "cr3", "nef", "arw", "raf", "orf", "rw2", "pef"])
def test_unsupported_raw_falls_back_to_preview(photo_directory, extension):
    image = decode_image(factories.create_raw(photo_directory / f"a.{extension}", orientation=6), 300)
    assert (image.size, classify_quadrants(image)) == ((200, 300), classify_quadrants(build_oriented_image(6)))


@pytest.mark.parametrize("name", ["a.dng", "Köln.dng"])
def test_sufficient_raw_preview_is_used(photo_directory, name):
    path = factories.create_bayer_dng(photo_directory / name, preview=Image.new("RGB", (300, 200), ORANGE))
    assert decode_corner_color(path) == pytest.approx(ORANGE, abs=4)


@pytest.mark.parametrize("name", ["a.dng", "Köln.dng"])
@pytest.mark.parametrize("preview", [Image.new("RGB", (60, 40), ORANGE), None], ids=["small", "absent"])
def test_sensor_data_is_decoded_without_sufficient_preview(photo_directory, name, preview):
    image = decode_image(factories.create_bayer_dng(photo_directory / name, preview=preview, orientation=8), 300)
    assert (image.size, classify_quadrants(image)) == ((200, 300), classify_quadrants(build_oriented_image(8)))


@pytest.mark.parametrize(("rotation", "orientation"), [(0, 1), (90, 6), (180, 3), (270, 8)])
def test_poster_frame_is_upright_and_skips_fade(photo_directory, rotation, orientation):
    image = decode_image(factories.create_movie(photo_directory / "a.mp4", rotation=rotation, fade=True), 96)
    assert (image.size, classify_quadrants(image)) == (
        build_oriented_image(orientation).size,
        classify_quadrants(build_oriented_image(orientation)),
    )


def test_sample_aspect_ratio_is_applied(photo_directory):
    assert decode_image(factories.create_movie(photo_directory / "a.mov", aspect=2), 500).size == (192, 64)


@pytest.mark.parametrize("extension", ["jpg", "tif"])
def test_cmyk_is_converted_to_rgb(photo_directory, extension):
    path = factories.create_still(
        photo_directory / f"a.{extension}", Image.new("RGB", (64, 64), ORANGE).convert("CMYK")
    )
    assert decode_corner_color(path) == pytest.approx(ORANGE, abs=4)


@pytest.mark.parametrize(
    ("extension", "dtype", "white"), [("png", "u2", 65535), ("tif", "u2", 65535), ("tif", "u2", 4095), ("tif", "f4", 1)]
)
def test_high_depth_grayscale_is_scaled_without_clipping(photo_directory, extension, dtype, white):
    ramp = Image.fromarray(np.tile(np.linspace(0, white, 256), (8, 1)).astype(dtype))
    assert np.asarray(decode_image(factories.create_still(photo_directory / f"a.{extension}", ramp), 256))[
        0, :, 0
    ] == pytest.approx(np.arange(256), abs=1)


def test_transparency_is_composited_onto_white(photo_directory):
    assert decode_corner_color(
        factories.create_still(photo_directory / "a.png", Image.new("RGBA", (64, 64), (0, 0, 0, 0)))
    ) == (
        255,
        255,
        255,
    )


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "heic", "avif"])
def test_icc_profile_is_applied(photo_directory, extension):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    path = factories.create_still(
        photo_directory / f"a.{extension}", Image.new("RGB", (64, 64), ORANGE), icc_profile=red_and_blue_swapped
    )
    assert decode_corner_color(path) == pytest.approx(ORANGE[::-1], abs=6)


def test_corrupt_icc_profile_is_ignored(photo_directory):
    path = factories.create_still(
        photo_directory / "a.jpg", Image.new("RGB", (64, 64), ORANGE), icc_profile=b"nonsense"
    )
    assert decode_corner_color(path) == pytest.approx(ORANGE, abs=4)


def test_display_p3_primaries_are_converted(photo_directory):
    """Pure sRGB red is (234, 51, 35) in Display P3."""
    p3 = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 6, "full_range_flag": 1}
    heic = factories.create_still(
        photo_directory / "a.heic", Image.new("RGB", (64, 64), (234, 51, 35)), save_nclx_profile=True, **p3
    )
    assert decode_corner_color(heic) == pytest.approx((255, 0, 0), abs=16)


def test_adobe_rgb_declared_in_exif_is_converted(photo_directory):
    """Pure sRGB red is (219, 0, 0) in Adobe RGB."""
    exif = factories.build_exif(photo={0xA001: (SHORT, 0xFFFF), 0xA005: {1: "R03"}})
    jpeg = factories.create_still(photo_directory / "a.jpg", Image.new("RGB", (64, 64), (219, 0, 0)), exif=exif)
    assert decode_corner_color(jpeg) == pytest.approx((255, 0, 0), abs=4)


def test_panorama_over_pillow_default_limit_is_decoded(photo_directory):
    Image.new("L", (60_000, 3_200), 90).save(path := photo_directory / "a.jpg")
    image = decode_image(path, 600)
    assert (image.size, image.getpixel((300, 16))) == ((600, 32), (90, 90, 90))


def test_png_with_large_compressed_xmp_is_decoded(photo_directory):
    (texts := PngImagePlugin.PngInfo()).add_itxt(
        "XML:com.adobe.xmp", factories.build_subject_xmp("a") + b" " * 3_000_000, zip=True
    )
    assert (
        classify_quadrants(decode_image(factories.create_still(photo_directory / "a.png", pnginfo=texts), 96))
        == UPRIGHT
    )


@pytest.fixture
def mpo_path(photo_directory):
    thumbnail = Image.new("RGB", (300, 200), ORANGE)
    path = factories.create_still(
        photo_directory / "a.mpo", build_quadrant_image((900, 600)), save_all=True, append_images=[thumbnail]
    )
    content = bytearray(path.read_bytes())
    first_entry = content.index(struct.pack("<I", 0x030000), content.index(b"MPF\0") + 40)
    struct.pack_into("<I", content, first_entry + 16, 0x010001)
    path.write_bytes(content)
    return path


def test_sufficient_mpo_thumbnail_is_used(mpo_path):
    assert decode_corner_color(mpo_path) == pytest.approx(ORANGE, abs=4)


def test_small_mpo_thumbnail_is_ignored(mpo_path):
    assert classify_quadrants(decode_image(mpo_path, 600)) == UPRIGHT


def test_truncated_or_removed_mpo_thumbnail_is_ignored(mpo_path):
    content = mpo_path.read_bytes()
    for truncated in (content[:-200], content[: content.rindex(b"\xff\xd8")]):
        mpo_path.write_bytes(truncated)
        assert classify_quadrants(decode_image(mpo_path, 32)) == UPRIGHT


def test_image_is_not_upscaled(photo_directory):
    assert decode_image(factories.create_still(photo_directory / "a.jpg"), 1000).size == (96, 64)


@pytest.mark.parametrize(
    ("create_file", "name"),
    [
        (factories.create_still, "a.jpg"),
        (factories.create_still, "a.heic"),
        (factories.create_bayer_dng, "a.dng"),
        (factories.create_movie, "a.mp4"),
    ],
)
def test_non_utf8_name_with_wrong_extension_is_decoded(photo_directory, create_file, name):
    path = create_file(photo_directory / name).rename(photo_directory / os.fsdecode(b"caf\xe9 %d.png"))
    assert classify_quadrants(decode_image(path, 96)) == UPRIGHT


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tif", "heic", "avif", "nef", "mp4"])
def test_truncated_file_raises_error(photo_directory, extension):
    path = {"nef": factories.create_raw, "mp4": factories.create_movie}.get(extension, factories.create_still)(
        photo_directory / f"a.{extension}"
    )
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(GeotaggerError):
        decode_image(path, 96)
