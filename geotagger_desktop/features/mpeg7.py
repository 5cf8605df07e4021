"""The three MPEG-7 descriptors, in the sizes that Kleban et al. use, and without the standard's quantisation."""

import math
from functools import cache, partial

import numpy as np
from PIL import Image

from geotagger_desktop.features.filter_bank import FilterBank
from geotagger_desktop.model.arrays import FloatArray

_ROOT_2 = math.sqrt(2)
# Vertical, horizontal, 45°, 135° and non-directional, over the four sub-blocks of a block in row-major order.
EDGE_FILTERS = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT_2, 0, 0, -_ROOT_2], [0, _ROOT_2, -_ROOT_2, 0], [2, -2, -2, 2]], np.float32
)
MIN_EDGE_STRENGTH = 11

TEXTURE_IMAGE_SIZE = 128
TEXTURE_FREQUENCIES = (0.4, 0.2, 0.1, 0.05)
TEXTURE_ORIENTATION_COUNT = 6

ZIGZAG_INDICES = ((0, 0, 1, 2, 1, 0), (0, 1, 0, 0, 1, 2))


def compute_edge_histogram(image: Image.Image) -> FloatArray:
    """Return, for each cell of a 4 × 4 grid, the fraction of its blocks in which each of 5 edge types dominates."""
    sub_blocks = np.asarray(image.convert("L").resize((64, 64), Image.Resampling.BOX), np.float32)
    blocks = sub_blocks.reshape(4, 8, 2, 4, 8, 2).transpose(0, 3, 1, 4, 2, 5).reshape(16, 64, 4)
    strengths = np.abs(blocks @ EDGE_FILTERS.T)
    is_dominant = (strengths.argmax(axis=2)[..., None] == np.arange(len(EDGE_FILTERS))) & (
        strengths >= MIN_EDGE_STRENGTH
    )
    histogram: FloatArray = is_dominant.mean(axis=1, dtype=np.float32)
    return histogram.ravel()


def compute_homogeneous_texture(image: Image.Image) -> FloatArray:
    """Return the mean and standard deviation of 24 Gabor responses, ordered by scale and orientation."""
    gray = np.asarray(image.convert("L").resize((TEXTURE_IMAGE_SIZE,) * 2, Image.Resampling.BILINEAR), np.float32)
    spectrum = np.fft.fft2(gray - gray.mean())
    responses = np.concatenate([bank.compute_magnitudes(spectrum) for bank in _get_texture_banks()])
    return np.stack([responses.mean(axis=(1, 2)), responses.std(axis=(1, 2))], axis=1).ravel()


def compute_color_layout(image: Image.Image) -> FloatArray:
    """Return the six lowest DCT coefficients each of Y, Cb and Cr, for the image reduced to 8 × 8 pixels."""
    channels = np.asarray(image.resize((8, 8), Image.Resampling.BOX).convert("YCbCr"), np.float32).transpose(2, 0, 1)
    dct_basis = np.cos(np.pi * np.arange(3)[:, None] * (np.arange(8) + 0.5) / 8)
    dct_basis /= np.linalg.norm(dct_basis, axis=1, keepdims=True)
    coefficients: FloatArray = (dct_basis @ channels @ dct_basis.T)[:, *ZIGZAG_INDICES]
    return coefficients.astype(np.float32).ravel()


@cache
def _get_texture_banks() -> list[FilterBank]:
    return [
        FilterBank(partial(_compute_texture_gains, frequency), TEXTURE_IMAGE_SIZE, 1)
        for frequency in TEXTURE_FREQUENCIES
    ]


def _compute_texture_gains(frequency: float, frequencies_x: FloatArray, frequencies_y: FloatArray) -> FloatArray:
    """Return the gains of one scale. Adjacent filters intersect at half their peak (Manjunath and Ma 1996)."""
    angles = np.arange(TEXTURE_ORIENTATION_COUNT)[:, None, None] * np.pi / TEXTURE_ORIENTATION_COUNT
    radial_offset = frequencies_x * np.cos(angles) + frequencies_y * np.sin(angles) - frequency
    tangential_offset = frequencies_y * np.cos(angles) - frequencies_x * np.sin(angles)
    half_length = frequency / 3
    half_width = math.tan(math.pi / 2 / TEXTURE_ORIENTATION_COUNT) * math.sqrt(frequency**2 - half_length**2)
    gains: FloatArray = np.exp2(-((radial_offset / half_length) ** 2) - (tangential_offset / half_width) ** 2)
    return gains
