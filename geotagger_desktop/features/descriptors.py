"""The specification of every descriptor. Importing this module loads no descriptor's implementation."""

__lazy_modules__ = [
    "PIL",
    "geotagger_desktop.features.gist",
    "geotagger_desktop.features.mpeg7",
    "geotagger_desktop.features.sift",
]

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from geotagger_desktop.features.errors import DescriptorMismatchError
from geotagger_desktop.features.gist import compute_gist
from geotagger_desktop.features.mpeg7 import compute_color_layout, compute_edge_histogram, compute_homogeneous_texture
from geotagger_desktop.features.sift import compute_sift_signature
from geotagger_desktop.model.arrays import GIST, FloatArray
from geotagger_desktop.model.encoder_spec import ENCODERS
from geotagger_desktop.model.images import THUMBNAIL_SIZE

MAX_DECODE_SIZE = 768
"""The maximum longer side, in pixels, of the image from which features are extracted."""
MIN_DECODE_SIZE = 448
"""A decoder's own reduction to at least this size is not resampled; a second resampling would shift the embedding."""
_HEIC_EXTENSIONS = (".heic", ".heif", ".hif")


@dataclass(frozen=True, slots=True)
class DescriptorSpec:
    version: int
    """Vectors of different versions cannot be compared."""
    dimension: int
    function: Callable[[Image.Image], FloatArray] | None = None
    """Maps an RGB image to the vector. It is None for an embedding, which needs an `ImageEncoder`."""


# The lambdas defer each lazy import to the first call.
DESCRIPTORS: Mapping[str, DescriptorSpec] = {
    **{name: DescriptorSpec(encoder.version, encoder.dimension) for name, encoder in ENCODERS.items()},
    GIST: DescriptorSpec(1, 512, lambda image: compute_gist(image)),
    "ehd": DescriptorSpec(1, 80, lambda image: compute_edge_histogram(image)),
    "htd": DescriptorSpec(1, 48, lambda image: compute_homogeneous_texture(image)),
    "cld": DescriptorSpec(1, 18, lambda image: compute_color_layout(image)),
    "sift": DescriptorSpec(1, 11_110, lambda image: compute_sift_signature(image)),
}


def compute_classical_features(image: Image.Image, names: Collection[str]) -> dict[str, FloatArray]:
    """Return the vector of each descriptor in `names` that is not an embedding."""
    return {name: function(image) for name in names if (function := DESCRIPTORS[name].function)}


def get_descriptor_versions(names: Collection[str]) -> dict[str, int]:
    """Return the current version of each descriptor in `names`, as a manifest stores it."""
    return {name: DESCRIPTORS[name].version for name in names}


def check_version(name: str, version: int | None) -> None:
    """Raise `DescriptorMismatchError` unless `version` is the current version of the descriptor `name`."""
    if version != DESCRIPTORS[name].version:
        raise DescriptorMismatchError(name, "version", version, DESCRIPTORS[name].version)


def check_dimension(name: str, vectors: FloatArray) -> None:
    """Raise `DescriptorMismatchError` unless the last axis of `vectors` has the dimension of the descriptor `name`."""
    dimension = vectors.shape[-1] if vectors.ndim else 0
    if dimension != DESCRIPTORS[name].dimension:
        raise DescriptorMismatchError(name, "dimension", dimension, DESCRIPTORS[name].dimension)


def get_min_decode_size(path: Path) -> int:
    """Return the smallest acceptable longer side, in pixels, for decoding one of the user's photos.

    A HEIC has no cheap reduction except its embedded preview, and a full decode takes three times as long as encoding.
    """
    return THUMBNAIL_SIZE if path.suffix.lower() in _HEIC_EXTENSIONS else MIN_DECODE_SIZE
