"""Gabor filter responses, for GIST and the homogeneous texture descriptor."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.arrays import FloatArray

type GainFunction = Callable[[FloatArray, FloatArray], FloatArray]
"""Maps x and y frequencies in cycles per pixel to the filters' gains, shape (filter_count, height, width)."""


class FilterBank:
    """Gabor filters of one scale, for square images.

    A response's magnitude varies slowly, so it is computed only at the center of each `stride` × `stride` cell. That
    needs only an inverse FFT of the reduced size, in which each bin sums its `alias_count` strongest aliases.
    """

    def __init__(self, gain_function: GainFunction, image_size: int, stride: int, alias_count: int = 1) -> None:
        frequencies_x, frequencies_y = np.meshgrid(*[np.fft.fftfreq(image_size).astype(np.float32)] * 2)
        output_size = image_size // stride
        bins_by_alias = (
            np.arange(image_size * image_size).reshape(stride, output_size, stride, output_size).transpose(1, 3, 0, 2)
        )
        bins = bins_by_alias.reshape(output_size, output_size, -1)
        gains = gain_function(frequencies_x, frequencies_y).reshape(-1, image_size * image_size)[:, bins]
        strongest = np.argsort(gains)[..., -alias_count:]
        selected_bins = np.take_along_axis(bins[None], strongest, -1)
        center_shift = np.exp(1j * np.pi * (stride - 1) * (frequencies_x + frequencies_y)).ravel()
        factors = np.take_along_axis(gains, strongest, -1) * center_shift[selected_bins] / stride**2
        self._bins = np.moveaxis(selected_bins, -1, 0).copy()
        self._factors = np.moveaxis(factors, -1, 0).astype(np.complex64, order="C")

    def compute_magnitudes(self, spectrum: NDArray[np.complexfloating[Any, Any]]) -> FloatArray:
        """Return the response magnitudes, shape (filter_count, height, width), from the image's `fft2`."""
        folded = (spectrum.take(self._bins) * self._factors).sum(axis=0)
        return np.abs(np.fft.ifft2(folded))
