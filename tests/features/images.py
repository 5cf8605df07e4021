"""Deterministic test images. references.npz contains other programs' vectors for them."""

import numpy as np
from PIL import Image

SEEDS = (1, 2, 3)


def make_image(seed, width=400, height=300):
    """Return striped discs on a noisy color gradient, which has energy at every scale and orientation."""
    random = np.random.RandomState(seed)
    y, x = np.mgrid[:height, :width]
    canvas = random.uniform(40, 120, 3) + np.multiply.outer(y / height, random.uniform(0, 120, 3))
    for _ in range(25):
        center_x, center_y, radius, angle, period = random.uniform([0, 0, 10, 0, 0.6], [width, height, 70, np.pi, 8])
        stripes = 1 + 0.4 * np.sin((x * np.cos(angle) + y * np.sin(angle)) / period)
        mask = np.hypot(x - center_x, y - center_y) < radius
        canvas[mask] = np.multiply.outer(stripes[mask], random.uniform(0, 200, 3))
    return Image.fromarray((canvas + random.normal(0, 3, canvas.shape)).clip(0, 255).astype(np.uint8))
