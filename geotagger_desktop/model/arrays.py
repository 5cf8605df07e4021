"""Type aliases for the NumPy arrays that packages exchange."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.encoder_spec import BASE_ENCODER, LARGE_ENCODER

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
PixelArray = NDArray[np.uint8]

Descriptors = Mapping[str, FloatArray]
"""One photo's vectors by descriptor name."""

EMBEDDING = BASE_ENCODER.name
LARGE_EMBEDDING = LARGE_ENCODER.name
GIST = "gist"
