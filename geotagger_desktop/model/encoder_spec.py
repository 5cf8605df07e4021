"""The image encoders. Everything that differs between two of them is a field of `EncoderSpec`."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckpointSpec:
    """A safetensors file on the Hugging Face hub, and the bytes of it that the image encoder needs."""

    repository: str
    revision: str
    file_name: str
    byte_ranges: tuple[range, ...]
    """The header, and the image encoder's tensors, which end the file."""
    sha256: str
    """The digest of the concatenated `byte_ranges`."""

    @property
    def download_size(self) -> int:
        """The total length of `byte_ranges`."""
        return sum(map(len, self.byte_ranges))


@dataclass(frozen=True, slots=True, kw_only=True)
class EncoderSpec:
    """The weights, preprocessing, architecture and int8 calibration of a SigLIP image encoder."""

    name: str
    """The descriptor name under which its embeddings are stored."""
    version: int
    """Stored with the embeddings. Increase it with any change that makes them incomparable with earlier ones."""
    display_name: str
    checkpoint: CheckpointSpec
    image_size: int
    """The side, in pixels, of the square to which an image is resized."""
    patch_size: int
    pixel_mean: float
    pixel_deviation: float
    """The model's input is `(value / 255 - pixel_mean) / pixel_deviation`."""
    dimension: int
    """The length of a token and of an embedding."""
    head_count: int
    block_count: int
    calibration_resource: str
    """The file with the input ranges of the int8 layers and the expected embedding of the self-test image."""
    min_self_test_cosine: float
    """A compiled model whose embedding of the self-test image is less similar to the expected one is rejected."""


BASE_ENCODER = EncoderSpec(
    name="siglip2",
    version=1,
    display_name="SigLIP 2",
    checkpoint=CheckpointSpec(
        repository="google/siglip2-base-patch16-224",
        revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
        file_name="model.safetensors",
        byte_ranges=(range(49_024), range(1_129_264_008, 1_500_800_904)),
        sha256="6fe38e4e77df5f63da0f0ab0b38bacd10f13122921b8c28c7d2926ad9701c3d9",
    ),
    image_size=224,
    patch_size=16,
    pixel_mean=0.5,
    pixel_deviation=0.5,
    dimension=768,
    head_count=12,
    block_count=12,
    calibration_resource="vision/calibration.npz",
    min_self_test_cosine=0.99,
)

LARGE_ENCODER = EncoderSpec(
    name="siglip2-large",
    version=1,
    display_name="SigLIP 2 Large",
    checkpoint=CheckpointSpec(
        repository="google/siglip2-large-patch16-256",
        revision="787800c8990e6f058423089178e718139608408c",
        file_name="model.safetensors",
        byte_ranges=(range(97_216), range(2_262_379_464, 3_526_204_360)),
        sha256="b0f80d906b70a497b3f96dd8bb5ca6ca15835a46d2420a9b07b19493ea01857b",
    ),
    image_size=256,
    patch_size=16,
    pixel_mean=0.5,
    pixel_deviation=0.5,
    dimension=1024,
    head_count=16,
    block_count=24,
    calibration_resource="vision/calibration-large.npz",
    min_self_test_cosine=0.975,  # A correct int8 model reaches 0.992; rounding errors accumulate over 24 blocks.
)
"""An optional encoder for geolocation. Only some photos have its embedding, and no reference pack does."""

ENCODERS: Mapping[str, EncoderSpec] = {spec.name: spec for spec in (BASE_ENCODER, LARGE_ENCODER)}
