"""The downloaded byte ranges of an encoder's safetensors checkpoint, and the tensors in them."""

__lazy_modules__ = ["numpy", "geotagger_desktop.model.arrays"]

import hashlib
import json
from pathlib import Path

import numpy as np

from geotagger_desktop.features.errors import EncoderCorruptError, EncoderMissingError
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, EncoderSpec
from geotagger_desktop.util.atomic_files import remove_temp_file

type Weights = dict[str, FloatArray]


def get_weights_path(models_directory: Path, spec: EncoderSpec = BASE_ENCODER) -> Path:
    """Return the file that holds the concatenated byte ranges of the checkpoint."""
    return models_directory / f"{spec.name}-vision-{spec.checkpoint.revision[:8]}.bin"


def has_weights(models_directory: Path, spec: EncoderSpec = BASE_ENCODER) -> bool:
    """Return True if the weights file exists and has the expected size. Its content is not read."""
    path = get_weights_path(models_directory, spec)
    return path.is_file() and path.stat().st_size == spec.checkpoint.download_size


def load_verified_weights(models_directory: Path, spec: EncoderSpec = BASE_ENCODER) -> Weights:
    """Return the image encoder's tensors. A file with a wrong checksum is deleted, so that it is downloaded again."""
    path = get_weights_path(models_directory, spec)
    if not has_weights(models_directory, spec):
        raise EncoderMissingError(spec.name, models_directory)
    if hashlib.sha256(np.memmap(path, mode="r").data).hexdigest() != spec.checkpoint.sha256:
        remove_temp_file(path)
        raise EncoderCorruptError(spec.name, models_directory)
    return read_weights(path, "vision_model")


def read_weights(path: Path, prefix: str) -> Weights:
    """Memory-map the tensors named `prefix.NAME`, from a whole checkpoint or from its header and its tail."""
    data = np.memmap(path, mode="c")
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8].tobytes(), "little")].tobytes())
    header.pop("__metadata__", None)
    # An offset from the end of the file is valid whether or not the middle was downloaded.
    origin = len(data) - max(entry["data_offsets"][1] for entry in header.values())
    return {
        name.removeprefix(f"{prefix}."): np.ndarray(entry["shape"], "<f4", data, origin + entry["data_offsets"][0])
        for name, entry in header.items()
        if name.startswith(f"{prefix}.")
    }
