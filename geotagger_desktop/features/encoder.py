"""Computes image embeddings with OpenVINO."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from geotagger_desktop.features.compilation import load_compiled_model
from geotagger_desktop.features.image_model import preprocess_image
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, EncoderSpec


class ImageEncoder:
    """A compiled image encoder. It is thread-safe, and needs about one concurrent image per core to use all cores."""

    def __init__(self, models_directory: Path, precision: str | None = None, spec: EncoderSpec = BASE_ENCODER) -> None:
        """Load the model. `precision` defaults to `GEOTAGGER_PRECISION`, and then to the fastest on this machine."""
        self.spec = spec
        precision = precision or os.environ.get("GEOTAGGER_PRECISION")
        self.config, self._model = load_compiled_model(spec, models_directory, precision)

    def embed_images(self, images: Sequence[Image.Image]) -> FloatArray:
        """Return a unit vector per RGB image, shape (image_count, dimension). Each is independent of the others."""
        requests = [self._model.create_infer_request() for _ in images]
        for request, image in zip(requests, images, strict=True):
            request.start_async(preprocess_image(self.spec, image))
        for request in requests:
            request.wait()
        embeddings = np.array([request.get_output_tensor().data for request in requests], np.float32)
        return embeddings.reshape(-1, self.spec.dimension)
