"""Compiles an image encoder in the fastest configuration that passes a self-test, and caches the result."""

import hashlib
import logging
import platform
import zlib
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from geotagger_desktop.features.checkpoint import load_verified_weights
from geotagger_desktop.features.errors import EncoderSelfTestError
from geotagger_desktop.features.image_model import build_image_model, preprocess_image
from geotagger_desktop.features.layers import FloatLayers
from geotagger_desktop.features.quantization import Int8Layers
from geotagger_desktop.features.runtime import ov
from geotagger_desktop.model.arrays import FloatArray, PixelArray
from geotagger_desktop.model.encoder_spec import ENCODERS, EncoderSpec
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.util.atomic_files import write_atomically

logger = logging.getLogger(__name__)

GRAPH_VERSION = 1
"""Increase it with any change to the layers or the calibration, to invalidate cached models."""
SELF_TEST_KEY = "trial"
"""The key, in a calibration file, of the float embedding of `create_self_test_image`."""
CPU_PRECISIONS = ("f32", "bf16", "int8")


class InferenceConfig(NamedTuple):
    device: str
    precision: str

    @property
    def options(self) -> dict[str, object]:
        """The OpenVINO properties. Threads are not pinned, because decoders and the window share the cores."""
        float_type = "f32" if self.precision == "int8" else self.precision
        return {"INFERENCE_PRECISION_HINT": float_type, "PERFORMANCE_HINT": "THROUGHPUT", "ENABLE_CPU_PINNING": False}


def load_compiled_model(
    spec: EncoderSpec, models_directory: Path, precision: str | None
) -> tuple[InferenceConfig, ov.CompiledModel]:
    """Return the cached model, or compile one. If `precision` is None, the fastest available one is used."""
    core = ov.Core()
    if precision and precision not in CPU_PRECISIONS:
        raise InvalidValueError("encoder precision", precision, f"expected one of {', '.join(CPU_PRECISIONS)}")
    configs = [InferenceConfig("CPU", precision)] if precision else list(_iterate_configs(core))
    for config in configs:
        for cache_path in models_directory.glob(f"{_get_cache_stem(core, spec, config)}.*"):
            with suppress(OSError, RuntimeError):
                blob = ov.tensor_from_file(cache_path)
                if cache_path.suffix == _format_checksum_suffix(blob.data):
                    return config, core.import_model(blob, config.device, config.options)

    weights = load_verified_weights(models_directory, spec)
    with (files("geotagger_resources") / spec.calibration_resource).open("rb") as file:
        ranges: dict[str, FloatArray] = {name: values.astype(np.float32) for name, values in np.load(file).items()}
    expected_embedding = ranges.pop(SELF_TEST_KEY)
    for config in configs:
        layers = Int8Layers(spec, weights, ranges) if config.precision == "int8" else FloatLayers(spec, weights)
        try:
            model = core.compile_model(build_image_model(layers), config.device, config.options)
            cosine = model(create_self_test_image(spec))[0] @ expected_embedding
        except RuntimeError:
            logger.info("The driver rejects %s with %s", spec.name, config, exc_info=True)
            continue
        logger.info("Compiled %s with %s; the self-test cosine is %.4f", spec.name, config, cosine)
        if cosine >= spec.min_self_test_cosine:
            if config.precision != "f32":  # The float model compiles about as fast as it would load.
                _cache_model(core, spec, config, model, models_directory)
            return config, model
    raise EncoderSelfTestError(spec.name)


def create_self_test_image(spec: EncoderSpec) -> PixelArray:
    """Return a deterministic noise image, preprocessed for `spec`."""
    noise = np.random.RandomState(0).randint(0, 256, (12, 12, 3)).astype(np.uint8)
    return preprocess_image(spec, Image.fromarray(noise))


def _iterate_configs(core: ov.Core) -> Iterator[InferenceConfig]:
    """Yield the configurations that this machine supports, fastest first."""
    for device in core.available_devices:
        if device.startswith("GPU") and "Intel" in core.get_property(device, "FULL_DEVICE_NAME"):
            yield InferenceConfig(device, "f16")
    if "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        yield InferenceConfig("CPU", "bf16")
    if platform.machine().lower() in ("x86_64", "amd64"):
        yield InferenceConfig("CPU", "int8")
    yield InferenceConfig("CPU", "f32")


def _cache_model(
    core: ov.Core, spec: EncoderSpec, config: InferenceConfig, model: ov.CompiledModel, models_directory: Path
) -> None:
    """Write `model`, and delete the cached models of its precision that no other encoder can load."""
    other_stems = {_get_cache_stem(core, other, config) for other in ENCODERS.values() if other != spec}
    with suppress(OSError, RuntimeError):
        blob = model.export_model().getvalue()
        for path in models_directory.glob(f"compiled-{config.precision}-*"):
            if path.stem not in other_stems:
                path.unlink()
        file_name = _get_cache_stem(core, spec, config) + _format_checksum_suffix(blob)
        write_atomically(models_directory / file_name, blob, durable=False)


def _get_cache_stem(core: ov.Core, spec: EncoderSpec, config: InferenceConfig) -> str:
    hardware = [core.get_property(config.device, name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")]
    cache_key = repr((GRAPH_VERSION, spec.checkpoint.revision, ov.get_version(), hardware))
    return f"compiled-{config.precision}-{hashlib.sha256(cache_key.encode()).hexdigest()[:12]}"


def _format_checksum_suffix(blob: bytes) -> str:
    return f".{zlib.crc32(blob):08x}"
