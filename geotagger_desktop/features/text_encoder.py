"""SigLIP's text encoder with 8-bit weights: converting the download, and embedding a query."""

import json
import shutil
import sqlite3
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from geotagger_desktop.features.checkpoint import Weights
from geotagger_desktop.features.errors import EncoderCorruptError
from geotagger_desktop.features.layers import FloatLayers, Node, create_constant
from geotagger_desktop.features.runtime import ops, ov
from geotagger_desktop.features.text_checkpoint import LAYERS_FILE_NAME, TOKENS_FILE_NAME, TextEncoderSpec
from geotagger_desktop.features.text_tokens import TokenTable, quantize_rows, write_token_table
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.util.atomic_files import fsync_path

_TENSOR_PREFIX = "text_model."
_TOKEN_EMBEDDINGS = "embeddings.token_embedding.weight"
_POSITION_EMBEDDINGS = "embeddings.position_embedding.weight"
# Dynamic quantization of the activations is off, because a few channels are far larger than the rest.
_OPTIONS = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0, "ENABLE_CPU_PINNING": False}


def install_text_encoder(weights_path: Path, tokenizer_path: Path, directory: Path) -> None:
    """Convert the downloaded files into `directory`, which appears atomically."""
    weights = _map_text_weights(weights_path)
    with tempfile.TemporaryDirectory(prefix=".geotagger-", dir=directory.parent) as temp_name:
        output_directory = Path(temp_name, directory.name)
        output_directory.mkdir()
        write_token_table(output_directory / TOKENS_FILE_NAME, tokenizer_path, weights.pop(_TOKEN_EMBEDDINGS))
        arrays: dict[str, Any] = dict(weights)
        for name, tensor in weights.items():
            if tensor.ndim == 2 and name != _POSITION_EMBEDDINGS:
                arrays[name], arrays[name.replace(".weight", ".scale")] = quantize_rows(tensor)
        np.savez(output_directory / LAYERS_FILE_NAME, **arrays)
        for path in output_directory.iterdir():
            fsync_path(path)
        if not directory.exists():  # Another process may have finished first.
            output_directory.rename(directory)


class TextEncoder:
    """A compiled text encoder. It is thread-safe. A corrupt model is deleted, and raises `EncoderCorruptError`."""

    def __init__(self, models_directory: Path, spec: TextEncoderSpec) -> None:
        self._directory = spec.get_directory(models_directory)
        self._tokens = TokenTable(self._directory / TOKENS_FILE_NAME)
        self._lock = threading.Lock()
        with self._delete_if_corrupt(), open(self._directory / LAYERS_FILE_NAME, "rb") as file:
            layers = _CompressedLayers(spec.image_encoder, dict(np.lib.npyio.NpzFile(file)))
        self._length = len(layers.weights[_POSITION_EMBEDDINGS])
        self._model = ov.Core().compile_model(_build_text_model(layers), "CPU", _OPTIONS)

    def embed_text(self, text: str) -> FloatArray:
        """Return the unit embedding of `text`, shape (dimension,). The model was trained on lower-case text."""
        with self._delete_if_corrupt():
            tokens = self._tokens.load_embeddings(self._tokens.tokenize_text(text.lower(), self._length))
        with self._lock:
            embedding: FloatArray = self._model(tokens[None])[0].ravel()
        return embedding / np.linalg.norm(embedding)

    @contextmanager
    def _delete_if_corrupt(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, sqlite3.DatabaseError, FileNotFoundError) as error:
            shutil.rmtree(self._directory, ignore_errors=True)
            raise EncoderCorruptError("text", self._directory.parent) from error


class _CompressedLayers(FloatLayers):
    """Linear layers whose weights stay in int8 in memory. The products are computed in float32."""

    def add_linear(self, tokens: Node, name: str) -> Node:
        levels, bias = self.get_parameters(name)
        parts = [name.replace("qkv", part) for part in "qkv"] if "qkv" in name else [name]
        scales = np.concatenate([self.weights[f"{part}.scale"] for part in parts])
        weight = ops.convert(ops.constant(levels), "f32") * create_constant(scales)
        return ops.matmul(tokens, weight, False, True) + create_constant(bias)


def _build_text_model(layers: FloatLayers) -> ov.Model:
    """Return a model from padded token embeddings to the text embedding. It has no attention mask."""
    positions = layers.weights[_POSITION_EMBEDDINGS]
    parameter = ops.parameter([1, *positions.shape], np.float32)
    tokens = parameter + create_constant(positions)
    for name in layers.block_names[:-1]:
        tokens = layers.add_block(tokens, name)
    tokens = layers.add_block(tokens, layers.block_names[-1], output_position=len(positions) - 1)
    return ov.Model([layers.add_linear(layers.add_layer_norm(tokens, "final_layer_norm"), "head")], [parameter])


def _map_text_weights(path: Path) -> Weights:
    """Memory-map the text encoder's tensors from the start of a safetensors file."""
    data = np.memmap(path, mode="r")
    origin = 8 + int.from_bytes(data[:8].tobytes(), "little")
    return {
        name.removeprefix(_TENSOR_PREFIX): np.ndarray(entry["shape"], "<f4", data, origin + entry["data_offsets"][0])
        for name, entry in json.loads(data[8:origin].tobytes()).items()
        if name.startswith(_TENSOR_PREFIX)
    }
