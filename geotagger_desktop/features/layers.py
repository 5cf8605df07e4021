"""SigLIP's transformer layers as OpenVINO nodes. Tokens have shape (batch_size, position_count, dimension)."""

from typing import Any

import numpy as np

from geotagger_desktop.features.checkpoint import Weights
from geotagger_desktop.features.runtime import ops
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import EncoderSpec

type Node = Any


def create_constant(values: FloatArray) -> Node:
    return ops.constant(np.ascontiguousarray(values, np.float32), shared_memory=True)


def apply_affine(tokens: Node, weight: FloatArray, bias: FloatArray) -> Node:
    return ops.matmul(tokens, create_constant(weight), False, True) + create_constant(bias)


class FloatLayers:
    """Builds float32 layers. Each `add_` method appends the layer whose weights the checkpoint stores under `name`."""

    def __init__(self, spec: EncoderSpec, weights: Weights) -> None:
        self.spec = spec
        self.block_names = tuple(f"encoder.layers.{index}" for index in range(spec.block_count))
        self.weights = weights

    def get_parameters(self, name: str) -> tuple[FloatArray, FloatArray]:
        """Return the weight and bias of a layer. `qkv_proj` concatenates the query, key and value projections."""
        parts = [name.replace("qkv", part) for part in "qkv"] if "qkv" in name else [name]
        weights, biases = ([self.weights[f"{part}.{suffix}"] for part in parts] for suffix in ("weight", "bias"))
        return (np.concatenate(weights), np.concatenate(biases)) if parts[1:] else (weights[0], biases[0])

    def add_linear(self, tokens: Node, name: str) -> Node:
        return apply_affine(tokens, *self.get_parameters(name))

    def add_layer_norm(self, tokens: Node, name: str) -> Node:
        weight, bias = self.get_parameters(name)
        return ops.mvn(tokens, [2], True, 1e-6, "inside_sqrt") * create_constant(weight) + create_constant(bias)

    def add_attention(self, tokens: Node, name: str) -> Node:
        head_count, dimension = self.spec.head_count, self.spec.dimension
        projections = (
            ops.transpose(ops.reshape(part, [0, 0, head_count, dimension // head_count], True), [0, 2, 1, 3])
            for part in ops.split(self.add_linear(tokens, f"{name}.qkv_proj"), 2, 3).outputs()
        )
        context = ops.transpose(ops.scaled_dot_product_attention(*projections), [0, 2, 1, 3])
        return self.add_linear(ops.reshape(context, [0, 0, dimension], True), f"{name}.out_proj")

    def add_mlp(self, tokens: Node, name: str) -> Node:
        return self.add_linear(ops.gelu(self.add_linear(tokens, f"{name}.fc1"), "tanh"), f"{name}.fc2")

    def add_block(self, tokens: Node, name: str, output_position: int | None = None) -> Node:
        """Append a transformer block. With `output_position`, only the token at that position is output."""
        tokens = tokens + self.add_attention(self.add_layer_norm(tokens, f"{name}.layer_norm1"), f"{name}.self_attn")
        if output_position is not None:
            tokens = ops.gather(tokens, [output_position], 1)
        return tokens + self.add_mlp(self.add_layer_norm(tokens, f"{name}.layer_norm2"), f"{name}.mlp")
