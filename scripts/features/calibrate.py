"""Measure the input ranges of an encoder's int8 layers: calibrate.py DIRECTORY [ENCODER] (see open_photos.py)."""

import sys
from itertools import islice
from pathlib import Path

import numpy as np
from open_photos import RESOURCES_DIRECTORY, open_photos

from geotagger_desktop.features.calibration import CalibrationLayers
from geotagger_desktop.features.checkpoint import load_verified_weights
from geotagger_desktop.features.compilation import SELF_TEST_KEY, InferenceConfig, create_self_test_image
from geotagger_desktop.features.image_model import build_image_model, preprocess_image
from geotagger_desktop.features.runtime import ov
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, ENCODERS
from geotagger_desktop.util.app_directories import AppDirectories

if __name__ == "__main__":
    spec = ENCODERS[sys.argv[2]] if sys.argv[2:] else BASE_ENCODER
    layers = CalibrationLayers(spec, load_verified_weights(AppDirectories.from_environment().models, spec))
    model = build_image_model(layers)
    images = islice(open_photos(Path(sys.argv[1])), 0, None, 2)
    ranges = layers.measure_input_ranges(model, (preprocess_image(spec, image) for image in images))
    # In int8, the first block would cause three times the error of all the others together.
    quantized_prefixes = tuple(f"{block}." for block in layers.block_names[1:])
    arrays = {name: values for name, values in ranges.items() if name.startswith(quantized_prefixes)}
    float_model = ov.Core().compile_model(model, "CPU", InferenceConfig("CPU", "f32").options)
    arrays[SELF_TEST_KEY] = float_model(create_self_test_image(spec))[0]
    output_path = RESOURCES_DIRECTORY / spec.calibration_resource
    np.savez(output_path, **{name: values.astype(np.float16) for name, values in arrays.items()})
