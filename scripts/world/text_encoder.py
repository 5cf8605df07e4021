"""SigLIP 2's text encoder, used only to build the world pack. Embeddings are cached in SQLite.

It runs in int8, at half the cost of float32. Padding is required: the model has no attention mask and uses the padded
positions.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from geotagger_desktop.features import checkpoint
from geotagger_desktop.features.calibration import CalibrationLayers
from geotagger_desktop.features.layers import FloatLayers
from geotagger_desktop.features.quantization import Int8Layers
from geotagger_desktop.features.runtime import ops, ov
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, EncoderSpec
from geotagger_desktop.util.app_directories import APPLICATION_NAME

CACHE_DIRECTORY = platformdirs.user_cache_path(APPLICATION_NAME, appauthor=False)
SEQUENCE_LENGTH = 64
BATCH_SIZE = 8
CALIBRATION_PROMPTS = [
    *(f"a photo taken in {place}." for place in ("oslo, norway", "lima, peru", "hanoi, vietnam", "austin, texas")),
    *(f"a photo taken in {place}." for place in ("cape town, south africa", "kyoto, japan", "india", "tuscany")),
    *(f"a photo of {subject}." for subject in ("a cat", "a beach", "fireworks", "a steam locomotive", "people skiing")),
    *(
        f"a photo of {landmark}."
        for landmark in ("the taj mahal", "machu picchu, peru", "tower bridge, london, england")
    ),
    *("church", "autumn leaves", "a close-up of a tulip", "a birthday cake with candles", "banff national park"),
    *("this is a photo of a night market.", "a black and white portrait of an old man", "a screenshot"),
]


def embed_texts(prompts: Sequence[str], spec: EncoderSpec = BASE_ENCODER) -> FloatArray:
    """Return unit embeddings of the lowercased `prompts`, one row each. Concurrent processes may call it."""
    prompts = [prompt.lower() for prompt in prompts]
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(CACHE_DIRECTORY / f"prompts-{spec.name}.sqlite", timeout=120)) as connection:
        connection.execute("CREATE TABLE IF NOT EXISTS prompts (prompt TEXT PRIMARY KEY, vector BLOB NOT NULL)")

        def get_cached_vector(prompt: str) -> tuple[bytes] | None:
            return connection.execute("SELECT vector FROM prompts WHERE prompt = ?", [prompt]).fetchone()

        missing = [prompt for prompt in dict.fromkeys(prompts) if not get_cached_vector(prompt)]
        for start in range(0, len(missing), BATCH_SIZE):
            batch = missing[start : start + BATCH_SIZE]
            vectors = map(bytes, _load_text_encoder(spec)(batch))
            with connection:
                connection.executemany("INSERT OR IGNORE INTO prompts VALUES (?, ?)", zip(batch, vectors, strict=True))
        return np.array([np.frombuffer(get_cached_vector(prompt)[0], np.float32) for prompt in prompts]).reshape(
            -1, spec.dimension
        )


@cache
def _load_text_encoder(spec: EncoderSpec) -> Callable[[Sequence[str]], FloatArray]:
    weights = checkpoint.read_weights(_download_model_file(spec, spec.checkpoint.file_name), "text_model")
    tokenizer = Tokenizer.from_file(str(_download_model_file(spec, "tokenizer.json"))).compile()

    def embed_tokens(prompts: Sequence[str]) -> FloatArray:
        ids = np.zeros((BATCH_SIZE, SEQUENCE_LENGTH), int)
        ids[: len(prompts)] = [tokenizer.encode(prompt).ids[:SEQUENCE_LENGTH] for prompt in prompts]
        return weights["embeddings.token_embedding.weight"][ids] + weights["embeddings.position_embedding.weight"]

    calibration_layers = CalibrationLayers(spec, weights)
    batches = (
        embed_tokens(CALIBRATION_PROMPTS[start : start + BATCH_SIZE])
        for start in range(0, len(CALIBRATION_PROMPTS), BATCH_SIZE)
    )
    # These layers process only the last position.
    float_layers = (*(f"encoder.layers.{spec.block_count - 1}.mlp.{name}" for name in ("fc1", "fc2")), "head")
    ranges = {
        name: value_range
        for name, value_range in calibration_layers.measure_input_ranges(
            _build_model(spec, calibration_layers), batches
        ).items()
        if name not in float_layers
    }
    options = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    compiled_model = ov.Core().compile_model(_build_model(spec, Int8Layers(spec, weights, ranges)), "CPU", options)

    def embed_batch(prompts: Sequence[str]) -> FloatArray:
        vectors = compiled_model(embed_tokens(prompts))[0][: len(prompts), 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return embed_batch


def _build_model(spec: EncoderSpec, layers: FloatLayers) -> ov.Model:
    input_node = tokens = ops.parameter([BATCH_SIZE, SEQUENCE_LENGTH, spec.dimension], np.float32)
    for name in layers.block_names:
        tokens = layers.add_block(
            tokens, name, output_position=SEQUENCE_LENGTH - 1 if name == layers.block_names[-1] else None
        )
    return ov.Model([layers.add_linear(layers.add_layer_norm(tokens, "final_layer_norm"), "head")], [input_node])


def _download_model_file(spec: EncoderSpec, filename: str) -> Path:
    return Path(hf_hub_download(spec.checkpoint.repository, filename, revision=spec.checkpoint.revision))
