"""The text encoder's part of the checkpoint, and where its 8-bit form is installed."""

from copy import replace
from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.model.encoder_spec import BASE_ENCODER, CheckpointSpec, EncoderSpec

FORMAT_VERSION = 1
LAYERS_FILE_NAME = "layers.npz"
TOKENS_FILE_NAME = "tokens.sqlite"


@dataclass(frozen=True, slots=True)
class TextEncoderSpec:
    image_encoder: EncoderSpec
    """It has the same embedding space, dimension, head count and block count."""
    weights: CheckpointSpec
    """The header, and the text encoder's tensors, which follow it."""
    tokenizer: CheckpointSpec

    @property
    def download_size(self) -> int:
        return self.weights.download_size + self.tokenizer.download_size

    def get_directory(self, models_directory: Path) -> Path:
        """Return the directory of the installed model. It exists only once it is complete."""
        return models_directory / f"{self.image_encoder.name}-text-{self.weights.revision[:8]}-{FORMAT_VERSION}"


TEXT_ENCODER = TextEncoderSpec(
    BASE_ENCODER,
    replace(
        BASE_ENCODER.checkpoint,
        byte_ranges=(range(1_129_264_008),),
        sha256="fecef132c2bc721ec362f3cac838f27c5eaa4dd168a8655a71cb7185dec56ddd",
    ),
    replace(
        BASE_ENCODER.checkpoint,
        file_name="tokenizer.json",
        byte_ranges=(range(34_363_039),),
        sha256="cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    ),
)
