"""Compares the encoder's default precision on this machine with float32: CPU time and cosine similarity."""

import argparse
import time
from pathlib import Path

import numpy as np

from geotagger_desktop.features.descriptors import MAX_DECODE_SIZE, MIN_DECODE_SIZE
from geotagger_desktop.features.encoder import ImageEncoder
from geotagger_desktop.media.decoding import decode_image
from geotagger_desktop.util.app_directories import AppDirectories


def measure_encoder(encoder, images):
    start = time.process_time()
    vectors = encoder.embed_images(images)
    milliseconds = 1000 * (time.process_time() - start) / len(images)
    print(f"{encoder.config.device} {encoder.config.precision}: {milliseconds:.0f} ms of CPU time a photo")
    return vectors


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains flickr/")
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    images = [
        decode_image(path, MAX_DECODE_SIZE, MIN_DECODE_SIZE)
        for path in sorted(options.data.glob("flickr/*.jpg"))[: options.count]
    ]
    models_directory = AppDirectories.from_environment().models
    float_vectors, default_vectors = (
        measure_encoder(ImageEncoder(models_directory, precision), images) for precision in ("f32", None)
    )
    cosines = np.sum(float_vectors * default_vectors, axis=1)
    print(f"cosine: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    main()
