import shutil
from copy import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.features.checkpoint import get_weights_path, has_weights
from geotagger_desktop.features.encoder import ImageEncoder
from geotagger_desktop.features.errors import EncoderCorruptError
from geotagger_desktop.features.image_model import build_image_model, preprocess_image
from geotagger_desktop.features.layers import FloatLayers
from geotagger_desktop.features.quantization import quantize_weights
from geotagger_desktop.features.runtime import ov
from geotagger_desktop.model.encoder_spec import BASE_ENCODER
from geotagger_desktop.model.errors import InvalidValueError
from tests.features.images import SEEDS, make_image


def compute_cosines(encoder, references, count=None):
    embeddings = encoder.embed_images([make_image(seed) for seed in SEEDS[:count]])
    return (embeddings * references["siglip2"][:count]).sum(axis=1)


def test_float_model_matches_transformers(real_encoder, references):
    assert compute_cosines(ImageEncoder(real_encoder, "f32"), references) == pytest.approx(1, abs=1e-4)


def test_default_precision_is_close_to_transformers(real_encoder, references):
    assert compute_cosines(ImageEncoder(real_encoder), references) == pytest.approx(1, abs=0.005)


def test_corrupt_cached_model_is_replaced_by_one_that_loads_without_weights(real_encoder, references, tmp_path):
    encoder = ImageEncoder(real_encoder)
    if encoder.config.precision == "f32":
        pytest.skip("the float32 model is not cached")
    get_weights_path(tmp_path).symlink_to(get_weights_path(real_encoder))
    (cache_path,) = real_encoder.glob(f"compiled-{encoder.config.precision}-*")
    with open(shutil.copy(cache_path, tmp_path), "r+b") as file:
        file.seek(50_000_000)
        file.write(bytes(20_000_000))
    assert compute_cosines(ImageEncoder(tmp_path), references, 1) == pytest.approx(1, abs=0.005)

    get_weights_path(tmp_path).unlink()
    assert np.array_equal(ImageEncoder(tmp_path).embed_images([make_image(1)]), encoder.embed_images([make_image(1)]))
    next(tmp_path.glob("compiled-*")).unlink()  # It is large, and pytest keeps old directories.


def test_graph_dimensions_come_from_the_spec():
    spec = replace(BASE_ENCODER, image_size=32, patch_size=8, dimension=20, head_count=5, block_count=1)
    layer_names = ["head.attention.out_proj", "head.mlp.fc1", "head.mlp.fc2", "encoder.layers.0.mlp.fc1"]
    layer_names += [
        "encoder.layers.0.mlp.fc2",
        *(f"encoder.layers.0.self_attn.{x}_proj" for x in ("q", "k", "v", "out")),
    ]
    norm_names = ["post_layernorm", "head.layernorm", "encoder.layers.0.layer_norm1", "encoder.layers.0.layer_norm2"]
    shapes = {
        **{f"{name}.weight": (20, 20) for name in layer_names},
        **{f"{name}.weight": (20,) for name in norm_names},
        **{f"{name}.bias": (20,) for name in (*layer_names, *norm_names, "embeddings.patch_embedding")},
        "embeddings.patch_embedding.weight": (20, 3, 8, 8),
        "embeddings.position_embedding.weight": (16, 20),
        "head.attention.in_proj_weight": (60, 20),
        "head.attention.in_proj_bias": (60,),
        "head.probe": (1, 1, 20),
    }
    random = np.random.default_rng(0)
    layers = FloatLayers(spec, {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()})
    embedding = ov.Core().compile_model(build_image_model(layers), "CPU")(preprocess_image(spec, make_image(1)))[0]
    assert (embedding.shape, np.linalg.norm(embedding)) == ((20,), pytest.approx(1, abs=0.01))


def test_corrupt_weights_are_reported_and_deleted(tmp_path):
    with open(get_weights_path(tmp_path), "wb") as file:
        file.truncate(BASE_ENCODER.checkpoint.download_size)
    with pytest.raises(EncoderCorruptError):
        ImageEncoder(tmp_path)
    assert not has_weights(tmp_path)


def test_unknown_precision_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setenv("GEOTAGGER_PRECISION", "int4")
    with pytest.raises(InvalidValueError, match="f32, bf16, int8"):
        ImageEncoder(tmp_path)


@given(st.integers(0, 2**32 - 1))
def test_no_pair_of_integer_products_overflows_16_bits(seed):
    weight = np.random.default_rng(seed).standard_t(3, (40, 16)).astype(np.float32)
    quantized, row_scales = quantize_weights(weight)
    assert np.abs(quantized).max() <= 127
    assert 255 * np.abs(quantized[:, ::2] + quantized[:, 1::2]).max() < 2**15
    assert (np.abs(quantized * row_scales[:, None] - weight) <= 0.501 * row_scales[:, None]).all()
