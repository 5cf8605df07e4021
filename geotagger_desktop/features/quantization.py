"""Linear layers in 8-bit integers.

Each is a 1 × 1 convolution over the tokens laid out as an image, because on AVX2 OpenVINO's integer convolution is
twice as fast as its float product, while its integer product is no faster.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from geotagger_desktop.features.checkpoint import Weights
from geotagger_desktop.features.layers import FloatLayers, Node, apply_affine, create_constant
from geotagger_desktop.features.runtime import ops
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import EncoderSpec

type InputRanges = Mapping[str, FloatArray]
"""The minimum, maximum and mean of each input channel, shape (3, channel_count), by layer name."""

MAX_LEVEL = np.float32(255)
MIN_LEVEL = np.float32(0)
MIN_GELU = -0.17
OUTLIER_CHANNEL_COUNT = 32


class QuantizationScale(NamedTuple):
    """Maps the level `n` of each input channel to the value `floor + n * step`."""

    floor: FloatArray
    step: FloatArray


class Int8Layers(FloatLayers):
    """Builds int8 linear layers. A layer that has no entry in `ranges` stays in float32."""

    def __init__(self, spec: EncoderSpec, weights: Weights, ranges: InputRanges) -> None:
        super().__init__(spec, weights)
        self._ranges = ranges

    def add_linear(self, tokens: Node, name: str) -> Node:
        return (
            _reshape_to_tokens(self._add_quantized_product(tokens, name))
            if name in self._ranges
            else super().add_linear(tokens, name)
        )

    def add_mlp(self, tokens: Node, name: str) -> Node:
        """Append an MLP whose outlier hidden channels, hundreds of times larger than the rest, stay in float32."""
        first_layer, second_layer = f"{name}.fc1", f"{name}.fc2"
        if not (first_layer in self._ranges and second_layer in self._ranges):
            return super().add_mlp(tokens, name)
        _, maximum, mean = self._ranges[second_layer]
        weight, bias = self.get_parameters(second_layer)
        is_outlier = maximum >= np.sort(maximum)[-OUTLIER_CHANNEL_COUNT]
        outlier_activations = ops.gelu(
            apply_affine(tokens, *(parameter[is_outlier] for parameter in self.get_parameters(first_layer))), "tanh"
        )

        scale = _compute_gelu_scale(maximum * ~is_outlier)
        limits = _create_channel_constant(scale.floor), _create_channel_constant(scale.floor + MAX_LEVEL * scale.step)
        levels = ops.fake_quantize(
            ops.gelu(self._add_quantized_product(tokens, first_layer), "tanh"), *limits, MIN_LEVEL, MAX_LEVEL, 256
        )
        inlier_output = _reshape_to_tokens(_add_convolution(levels, scale, mean, weight * ~is_outlier, bias))
        return inlier_output + ops.matmul(outlier_activations, create_constant(weight[:, is_outlier]), False, True)

    def _add_quantized_product(self, tokens: Node, name: str) -> Node:
        minimum, maximum, mean = self._ranges[name]
        weight, bias = self.get_parameters(name)
        scale = _compute_smoothed_scale(minimum, maximum, weight)
        scaled = tokens * create_constant(1 / scale.step) + create_constant(-scale.floor / scale.step)
        return _add_convolution(
            _reshape_to_image(ops.fake_quantize(scaled, MIN_LEVEL, MAX_LEVEL, MIN_LEVEL, MAX_LEVEL, 256)),
            scale,
            mean,
            weight,
            bias,
        )


def quantize_weights(weight: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the integer-valued weights, and the scale of each row.

    Without VNNI, a CPU adds each pair of adjacent products in 16 bits. To prevent overflow, the sum of two adjacent
    weights must also fit in int8.
    """
    pair_sums = weight[:, ::2] + weight[:, 1::2]
    row_scales = np.maximum(np.abs(weight).max(axis=1), np.abs(pair_sums).max(axis=1)) / 127
    return np.rint(weight / row_scales[:, None]), row_scales


def _add_convolution(
    levels: Node, scale: QuantizationScale, mean: FloatArray, weight: FloatArray, bias: FloatArray
) -> Node:
    quantized, row_scales = quantize_weights(weight * scale.step)
    # This bias makes the rounding of the weights cancel for the mean input.
    bias = bias + weight @ mean - row_scales * (quantized @ ((mean - scale.floor) / scale.step))
    kernel = ops.convert(ops.constant(quantized.astype(np.int8)[:, :, None, None]), "f32")
    kernel = kernel * create_constant(row_scales.reshape(-1, 1, 1, 1))
    return ops.convolution(levels, kernel, [1, 1], [0, 0], [0, 0], [1, 1]) + _create_channel_constant(bias)


def _compute_smoothed_scale(minimum: FloatArray, maximum: FloatArray, weight: FloatArray) -> QuantizationScale:
    """Return a scale that balances the rounding error between inputs and weights, as SmoothQuant does."""
    span = maximum - minimum + 1e-3
    step = np.sqrt(span / (np.sqrt(np.square(weight).mean(axis=0)) + 1e-4))
    step *= np.max(span / step) / MAX_LEVEL
    return QuantizationScale((minimum + maximum - MAX_LEVEL * step) / 2, step)


def _compute_gelu_scale(maximum: FloatArray) -> QuantizationScale:
    """Return a scale in which 0, the most frequent activation, is an exact level.

    Channels that were inactive during calibration get the range of the 95th percentile.
    """
    upper_bound = 1.2 * np.maximum(maximum, np.quantile(maximum, 0.95))
    step = ((upper_bound - MIN_GELU) / (MAX_LEVEL - 1)).astype(np.float32)
    return QuantizationScale(np.floor(MIN_GELU / step) * step, step)


def _reshape_to_image(tokens: Node) -> Node:
    return ops.transpose(ops.unsqueeze(tokens, 0), [0, 3, 1, 2])


def _reshape_to_tokens(image: Node) -> Node:
    return ops.squeeze(ops.transpose(image, [0, 2, 3, 1]), 0)


def _create_channel_constant(values: FloatArray) -> Node:
    return create_constant(values.reshape(1, -1, 1, 1))
