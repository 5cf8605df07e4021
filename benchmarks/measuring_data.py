"""The measuring data's manifests and embeddings, for benchmarks that need no files and no encoder run."""

__lazy_modules__ = [
    "geotagger_desktop.features.descriptors",
    "geotagger_desktop.features.encoder",
    "geotagger_desktop.media.decoding",
]

import argparse
import csv
from pathlib import Path

import numpy as np

from geotagger_desktop.features.descriptors import MAX_DECODE_SIZE
from geotagger_desktop.features.encoder import ImageEncoder
from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, EncoderSpec
from geotagger_desktop.util.app_directories import AppDirectories

DATASET_NAMES = ("flickr", "scenes", "objects", "trips")


def parse_arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the directory that holds flickr/, scenes/, objects/ and trips/")
    parser.add_argument("embeddings", type=Path, help="a directory in which their embeddings are cached between runs")
    return parser.parse_args()


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def load_embeddings(data_directory: Path, cache_directory: Path) -> dict[str, FloatArray]:
    """Return each photo's embedding by its path relative to `data_directory`, computing those that are not cached."""
    datasets = (load_dataset_embeddings(data_directory, name, cache_directory) for name in DATASET_NAMES)
    return {file: vector for vectors in datasets for file, vector in vectors.items()}


def load_dataset_embeddings(
    data_directory: Path, name: str, cache_directory: Path, spec: EncoderSpec = BASE_ENCODER
) -> dict[str, FloatArray]:
    """Return the part of `load_embeddings` for the dataset `name`, from the encoder `spec`."""
    path = cache_directory / (f"{name}.npz" if spec is BASE_ENCODER else f"{name}-{spec.name}.npz")
    if not path.exists():
        _compute_embeddings(data_directory, name, path, spec)
    with np.load(path) as archive:
        return dict(zip(archive["files"].tolist(), archive["embeddings"], strict=True))


def _compute_embeddings(data_directory: Path, name: str, path: Path, spec: EncoderSpec) -> None:
    encoder = ImageEncoder(AppDirectories.from_environment().models, spec=spec)
    photos = sorted((data_directory / name).rglob("*.jpg"))
    vectors = np.concatenate([encoder.embed_images([decode_image(photo, MAX_DECODE_SIZE)]) for photo in photos])
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, files=[photo.relative_to(data_directory).as_posix() for photo in photos], embeddings=vectors)
