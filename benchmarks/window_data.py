"""Generates and indexes the photo directories of the window benchmark."""

import io
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import cycle

import numpy as np
from PIL import Image

from geotagger_desktop import open_library
from geotagger_desktop.features.vector_store import VectorStore
from geotagger_desktop.model.arrays import EMBEDDING, GIST
from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.util.app_directories import AppDirectories

LARGE_PHOTO_COUNT, DISTINCT_LARGE_PHOTO_COUNT = 1_000, 40


def encode_random_jpeg(size, noise_amplitude):
    rng = np.random.default_rng(0)
    image = Image.fromarray(rng.integers(0, 256, (3, 4, 3), np.uint8)).resize(size, Image.Resampling.BICUBIC)
    noise = rng.integers(-noise_amplitude, noise_amplitude + 1, (size[1], size[0], 1), np.int16)
    pixels, buffer = (np.asarray(image, np.int16) + noise).clip(0, 255).astype(np.uint8), io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=90 if noise_amplitude else 40)
    return buffer.getvalue()


def add_exif(jpeg, capture_time, point):
    """Return `jpeg` with an EXIF segment, which is enough to give it a distinct fingerprint."""
    exif = Image.Exif()
    exif[0x0110] = "Phone" if point else "Camera"
    exif[0x8769] = {0x9003: f"{capture_time:%Y:%m:%d %H:%M:%S}"}
    if point:
        lat, lon = point
        exif[0x8825] = {1: "NS"[lat < 0], 2: (abs(lat), 0, 0), 3: "EW"[lon < 0], 4: (abs(lon), 0, 0)}
    segment = exif.tobytes()
    return b"\xff\xd8\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + jpeg[2:]


def create_large_photos(directory):
    """Create JPEGs of 12 MP. All but the first few are hard links, to save space."""
    directory.mkdir(parents=True)
    jpeg = encode_random_jpeg((4000, 3000), noise_amplitude=8)
    for index in range(LARGE_PHOTO_COUNT):
        path = directory / f"IMG_{index:04}.JPG"
        if index < DISTINCT_LARGE_PHOTO_COUNT:
            path.write_bytes(add_exif(jpeg, datetime(2024, 5, 3, 9) + timedelta(minutes=index), (45.43, 12.33)))
        else:
            path.hardlink_to(directory / f"IMG_{DISTINCT_LARGE_PHOTO_COUNT - 1:04}.JPG")


def create_trips(directory, photo_count, photos_per_trip):
    """Create small JPEGs along random walks in Europe, with one subdirectory per trip."""
    rng, jpeg = np.random.default_rng(1), encode_random_jpeg((320, 240), noise_amplitude=0)
    capture_time = datetime(2004, 1, 1)
    for index in range(photo_count):
        trip_index, index_in_trip = divmod(index, photos_per_trip)
        if not index_in_trip:
            capture_time += timedelta(days=25)
            position, trip_directory = rng.uniform((37, -8), (58, 30)), directory / f"{capture_time:%Y/%m-%d}"
            trip_directory.mkdir(parents=True)
        if rng.random() < 1 / 20:
            capture_time += timedelta(minutes=rng.uniform(20, 400))
            position += rng.normal(0, 0.03, 2)
        capture_time += timedelta(seconds=rng.uniform(5, 120))
        has_gps = trip_index % 10 != 9 and rng.random() < 0.6
        point = tuple((position + rng.normal(0, 0.0003, 2)).round(5).tolist()) if has_gps else None
        (trip_directory / f"IMG_{index:06}.JPG").write_bytes(add_exif(jpeg, capture_time, point))


def index_directory(directory, unanalyzed_count):
    """Scan and locate `directory`, with random feature vectors for all but its last `unanalyzed_count` photos."""
    vectors = np.random.default_rng(2).normal(0, 768**-0.5, (2_000, 768))
    with open_library() as library:
        workspace = library.open_directory(directory)
        workspace.scan()
        photo_count = workspace.count()
        states = workspace.search(limit=max(photo_count - unanalyzed_count, photo_count // 2))
        features = {
            state.photo.fingerprint: {EMBEDDING: vector, GIST: vector[:512]}
            for state, vector in zip(states, cycle(vectors))
        }
        VectorStore(AppDirectories.from_environment().cache / "descriptors").save_vectors(features)
        with suppress(CancelledError):
            workspace.analyze(cancel_extraction)
        workspace.locate()


def cancel_extraction(stage, completed, total):
    """Let `analyze` register the stored vectors, and stop it when it starts to extract the others."""
    raise CancelledError
