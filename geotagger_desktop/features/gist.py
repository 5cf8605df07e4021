"""GIST (Oliva and Torralba 2001): mean Gabor energy at 4 scales and 8 orientations, in a 4 × 4 grid."""

from functools import cache, partial

import numpy as np
from PIL import Image

from geotagger_desktop.features.filter_bank import FilterBank
from geotagger_desktop.model.arrays import FloatArray

IMAGE_SIZE = 256
MARGIN = 32
GRID_SIZE = 4
ORIENTATION_COUNT = 8
SCALE_SAMPLING = ((2, 1), (4, 2), (4, 1), (8, 1))
"""The stride and the alias count of each scale, finest first."""
WHITENING_MARGIN = 5
WHITENING_CYCLES = 4


def compute_gist(image: Image.Image) -> FloatArray:
    """Return the GIST descriptor of an RGB image: 512 values ordered by scale, orientation, column and row."""
    rgb = np.asarray(image.resize((IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.BILINEAR), np.float32)
    gray = rgb[..., 0] + rgb[..., 1] + rgb[..., 2]
    gray -= gray.min()
    spectrum = np.fft.fft2(np.pad(_whiten_image(gray * (255 / max(gray.max(), 1))), MARGIN, "symmetric"))
    energies = []
    for bank, (stride, _) in zip(_get_filter_banks(), SCALE_SAMPLING, strict=True):
        margin, cell_size = MARGIN // stride, IMAGE_SIZE // GRID_SIZE // stride
        magnitudes = bank.compute_magnitudes(spectrum)[:, margin:-margin, margin:-margin]
        rows = magnitudes.reshape(ORIENTATION_COUNT, GRID_SIZE, cell_size, -1).mean(axis=2)
        energies.append(
            rows.reshape(ORIENTATION_COUNT, GRID_SIZE, GRID_SIZE, cell_size).mean(axis=3).transpose(0, 2, 1)
        )
    return np.ravel(energies)


def _whiten_image(gray: FloatArray) -> FloatArray:
    """Remove the low-frequency illumination, and normalize the local contrast."""
    log_intensity = np.pad(np.log1p(gray), WHITENING_MARGIN, "symmetric")
    high_pass = log_intensity - _apply_low_pass(log_intensity)
    normalized: FloatArray = high_pass / (0.2 + np.sqrt(np.abs(_apply_low_pass(high_pass * high_pass))))
    return normalized[WHITENING_MARGIN:-WHITENING_MARGIN, WHITENING_MARGIN:-WHITENING_MARGIN]


def _apply_low_pass(values: FloatArray) -> FloatArray:
    size, bin_count = len(values), 5 * WHITENING_CYCLES
    gain = np.exp2(-((np.fft.fftfreq(size, 1 / size) / WHITENING_CYCLES) ** 2)).astype(np.float32)
    low_spectrum = np.fft.fft(np.fft.rfft(values)[:, :bin_count], axis=0) * gain[:, None] * gain[:bin_count]
    return np.fft.irfft(np.fft.ifft(low_spectrum, axis=0), size)


@cache
def _get_filter_banks() -> list[FilterBank]:
    return [
        FilterBank(partial(_compute_gains, 0.3 / 1.85**scale), IMAGE_SIZE + 2 * MARGIN, *sampling)
        for scale, sampling in enumerate(SCALE_SAMPLING)
    ]


def _compute_gains(frequency: float, frequencies_x: FloatArray, frequencies_y: FloatArray) -> FloatArray:
    orientations = np.arange(ORIENTATION_COUNT, dtype=np.float32)[:, None, None] * (np.pi / ORIENTATION_COUNT)
    angles = np.arctan2(frequencies_y, frequencies_x) + orientations
    angles[angles > np.pi] -= 2 * np.pi
    gains: FloatArray = np.exp(
        -3.5 * (np.hypot(frequencies_x, frequencies_y) / frequency - 1) ** 2 - 2 * np.pi * angles**2
    )
    return gains
