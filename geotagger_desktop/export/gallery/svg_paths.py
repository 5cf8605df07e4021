"""SVG path data, which the gallery's canvas draws."""

import numpy as np

from geotagger_desktop.model.arrays import FloatArray


def format_svg_path(shape: FloatArray) -> str:
    """Return `shape` (N, 2), rounded to integers, as path data with relative coordinates, which are shorter."""
    first, *deltas = np.diff(shape.round().astype(np.int64), axis=0, prepend=[[0, 0]]).tolist()
    return "M{} {}l".format(*first) + " ".join(f"{x} {y}" for x, y in deltas) if deltas else ""
