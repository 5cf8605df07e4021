"""SigLIP's image encoder as an OpenVINO model that maps one RGB image to one unit vector."""

import numpy as np
from PIL import Image

from geotagger_desktop.features.layers import FloatLayers, Node, apply_affine, create_constant
from geotagger_desktop.features.runtime import ops, ov
from geotagger_desktop.model.arrays import PixelArray
from geotagger_desktop.model.encoder_spec import EncoderSpec


def preprocess_image(spec: EncoderSpec, image: Image.Image) -> PixelArray:
    """Resize `image` without cropping to shape (image_size, image_size, 3). The model normalizes the values."""
    return np.array(image.resize((spec.image_size, spec.image_size), Image.Resampling.BILINEAR))


def build_image_model(layers: FloatLayers) -> ov.Model:
    """Return a model from the result of `preprocess_image` to an embedding of shape (dimension,)."""
    spec = layers.spec
    pixels = ops.parameter([spec.image_size, spec.image_size, 3], np.uint8)
    tokens = _add_patch_embedding(layers, pixels)
    for name in layers.block_names:
        tokens = layers.add_block(tokens, name)
    pooled = _add_attention_pooling(layers, layers.add_layer_norm(tokens, "post_layernorm"))
    return ov.Model([ops.normalize_l2(ops.reshape(pooled, [spec.dimension], False), [0], 1e-12, "max")], [pixels])


def _add_patch_embedding(layers: FloatLayers, pixels: Node) -> Node:
    spec = layers.spec
    grid_size = spec.image_size // spec.patch_size
    grid = ops.reshape(ops.convert(pixels, "f32"), [grid_size, spec.patch_size, grid_size, spec.patch_size * 3], False)
    patches = ops.reshape(ops.transpose(grid, [0, 2, 1, 3]), [1, grid_size**2, -1], False)
    divisor = create_constant(np.array([255 * spec.pixel_deviation]))
    normalized = patches / divisor - create_constant(np.array([spec.pixel_mean / spec.pixel_deviation]))
    weight, bias = layers.get_parameters("embeddings.patch_embedding")
    tokens = apply_affine(normalized, weight.transpose(0, 2, 3, 1).reshape(spec.dimension, -1), bias)
    return tokens + create_constant(layers.weights["embeddings.position_embedding.weight"])


def _add_attention_pooling(layers: FloatLayers, tokens: Node) -> Node:
    """Pool the tokens with a learned query. It is the only query, so the key projection is folded into it."""
    head_count, dimension = layers.spec.head_count, layers.spec.dimension
    projections = layers.weights["head.attention.in_proj_weight"].reshape(3, head_count, -1, dimension)
    query_weight, key_weight, value_weight = projections
    query_bias, _, value_bias = layers.weights["head.attention.in_proj_bias"].reshape(3, head_count, -1)
    query = query_weight @ layers.weights["head.probe"].ravel() + query_bias
    folded_query = np.einsum("hd,hdw->hw", query, key_weight) / np.sqrt(dimension // head_count)
    attention = ops.softmax(ops.matmul(tokens, create_constant(folded_query), False, True), 1)
    context = ops.reshape(ops.matmul(attention, tokens, True, False), [head_count, 1, dimension], False)
    values = ops.reshape(ops.matmul(context, create_constant(value_weight), False, True), [1, 1, dimension], False)
    pooled = layers.add_linear(values + create_constant(value_bias.ravel()), "head.attention.out_proj")
    return pooled + layers.add_mlp(layers.add_layer_norm(pooled, "head.layernorm"), "head.mlp")
