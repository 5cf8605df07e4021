"""Seeded synthetic images with enough texture for keypoints."""

import numpy as np
from PIL import ExifTags, Image, ImageDraw


def create_scene(seed, size=(480, 360)):
    generator = np.random.default_rng(seed)
    image = Image.fromarray(generator.integers(0, 256, (6, 8, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    draw = ImageDraw.Draw(image)
    for _ in range(120):
        corners = generator.uniform(0, 1, 2) * size + generator.normal(0, 22, (4, 2))
        draw.polygon(corners.ravel().tolist(), tuple(generator.integers(0, 256, 3).tolist()))
    return image


def save_image(image, path, time=None, camera="Camera", quality=90):
    """Write `image`. With `time` (HH:MM:SS), it gets a camera and a capture time."""
    exif = Image.Exif()
    if time:
        exif[ExifTags.Base.Model] = camera
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2024:05:03 {time}"
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, quality=quality, exif=exif.tobytes())
    return path
