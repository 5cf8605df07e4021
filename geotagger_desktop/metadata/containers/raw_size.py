"""Finds the pixel size of the main image in TIFF and RAW files, which also contain previews."""

from math import prod

from geotagger_desktop.metadata.containers.byte_source import ByteSource, read_uint
from geotagger_desktop.metadata.containers.tiff import Ifd

_SUBFILE_TYPE, _WIDTH, _HEIGHT, _SUB_IFDS, _DEFAULT_CROP_SIZE = 0xFE, 0x100, 0x101, 0x14A, 0xC620
_EXIF_SIZE_TAGS = (0xA002, 0xA003)
_PANASONIC_BORDER_TAGS = (4, 5, 6, 7)
_RAF_DIRECTORY_POINTER, _RAF_CROPPED_SIZE, _MAX_RAF_ENTRIES = 92, 0x111, 256
_MAX_SUB_IFDS = 8


def read_tiff_size(image: Ifd, photo: Ifd) -> tuple[int, int] | None:
    """Return the (width, height) of the largest full-resolution image under IFD0 `image`. `photo` is the EXIF IFD."""
    if _PANASONIC_BORDER_TAGS[-1] in image.entries:
        top, left, bottom, right = (int(image.read_number(tag) or 0) for tag in _PANASONIC_BORDER_TAGS)
        return (right - left, bottom - top) if right > left and bottom > top else None
    offsets = image.read_integers(_SUB_IFDS)[:_MAX_SUB_IFDS]
    sub_ifds = [Ifd(image.data, image.byte_order, offset, is_bigtiff=image.is_bigtiff) for offset in offsets]
    sizes = [_read_image_size(ifd) for ifd in (image, *sub_ifds) if not int(ifd.read_number(_SUBFILE_TYPE) or 0) % 2]
    # In some CR2 files IFD0 is an unmarked preview.
    if image.data[8:10] == b"CR":
        width, height = (int(photo.read_number(tag) or 0) for tag in _EXIF_SIZE_TAGS)
        sizes.append((width, height))
    return max(sizes, key=prod, default=None)


def read_raf_size(data: ByteSource) -> tuple[int, int] | None:
    """Return the (width, height) of a Fujifilm RAW image. Its EXIF describes only the preview."""
    start = read_uint(data, _RAF_DIRECTORY_POINTER, 4)
    offset = start + 4
    for _ in range(min(read_uint(data, start, 4), _MAX_RAF_ENTRIES) if start else 0):
        if read_uint(data, offset, 2) == _RAF_CROPPED_SIZE:
            return read_uint(data, offset + 6, 2), read_uint(data, offset + 4, 2)
        offset += 4 + read_uint(data, offset + 2, 2)
    return None


def _read_image_size(ifd: Ifd) -> tuple[int, int]:
    width = ifd.read_number(_DEFAULT_CROP_SIZE) or ifd.read_number(_WIDTH)
    height = ifd.read_number(_DEFAULT_CROP_SIZE, 1) or ifd.read_number(_HEIGHT)
    return int(width or 0), int(height or 0)
