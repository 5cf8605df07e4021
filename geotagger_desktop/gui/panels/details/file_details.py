"""Formats the lens, the exposure and the size of a photo."""

from PySide6.QtCore import QLocale

from geotagger_desktop.model.photo import Exposure, FileInfo, Photo

MAX_FRACTION_SECONDS = 0.25
"""Cameras show longer exposure times as decimals."""


def format_file_details(photo: Photo) -> str:
    """Return one line each for the lens, the exposure and the size of each file. Unknown values are omitted."""
    infos = [file.info for file in photo.files]
    lens = next((info.lens for info in infos if info.lens), "")
    exposure = next((format_exposure(info.exposure) for info in infos if info.exposure), "")
    sizes = [
        f"{file.path.suffix[1:].upper()}: {_format_size(file.info)}" if len(infos) > 1 else _format_size(file.info)
        for file in photo.files
    ]
    return "\n".join(filter(None, (lens, exposure, *sizes)))


def format_exposure(exposure: Exposure) -> str:
    """Format as in "1/250 s · f/2.8 · ISO 200 · 35 mm"."""
    parts = []
    if seconds := exposure.seconds:
        parts.append(f"1/{round(1 / seconds)} s" if seconds <= MAX_FRACTION_SECONDS else f"{round(seconds, 1):g} s")
    if exposure.f_number:
        parts.append(f"f/{round(exposure.f_number, 2 if exposure.f_number < 1 else 1):g}")
    if exposure.iso:
        parts.append(f"ISO {exposure.iso}")
    if exposure.focal_length_mm:
        parts.append(f"{round(exposure.focal_length_mm, 1):g} mm")
    return " · ".join(parts)


def _format_size(info: FileInfo) -> str:
    parts = []
    if info.pixel_size:
        width, height = info.pixel_size
        parts.append(f"{width} × {height}")
        if megapixels := round(width * height / 1e6, 1):
            parts.append(f"{megapixels:g} MP")
    if info.byte_count:
        parts.append(QLocale.c().formattedDataSize(info.byte_count, 1, QLocale.DataSizeFormat.DataSizeSIFormat))
    return " · ".join(parts)
