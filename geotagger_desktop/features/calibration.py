"""Measures the input range of each linear layer, from which `quantization` derives its scales."""

from collections.abc import Iterable

import numpy as np

from geotagger_desktop.features.checkpoint import Weights
from geotagger_desktop.features.layers import FloatLayers, Node
from geotagger_desktop.features.runtime import ov
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import EncoderSpec


class CalibrationLayers(FloatLayers):
    """Float layers that record the input node of each linear layer."""

    def __init__(self, spec: EncoderSpec, weights: Weights) -> None:
        super().__init__(spec, weights)
        self._inputs: dict[str, Node] = {}

    def add_linear(self, tokens: Node, name: str) -> Node:
        self._inputs[name] = tokens
        return super().add_linear(tokens, name)

    def measure_input_ranges(self, model: ov.Model, batches: Iterable[FloatArray]) -> dict[str, FloatArray]:
        """Return the minimum, maximum and mean input of each linear layer over `batches`, shape (3, channel_count).

        `model` must have been built from these layers.
        """
        probe = ov.Model(list(self._inputs.values()), model.get_parameters())
        compiled_model = ov.Core().compile_model(probe, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        batch_statistics = [
            [
                (inputs.min((0, 1)), inputs.max((0, 1)), inputs.mean((0, 1)))
                for inputs in compiled_model(batch).to_tuple()
            ]
            for batch in batches
        ]
        layer_statistics = (np.stack(rows, axis=1) for rows in zip(*batch_statistics, strict=True))
        return {
            name: np.stack([minimum.min(0), maximum.max(0), mean.mean(0)])
            for name, (minimum, maximum, mean) in zip(self._inputs, layer_statistics, strict=True)
        }
