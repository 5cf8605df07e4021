"""Factories for synthetic photos, tracks and embeddings, held in memory."""

from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np

from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo, MediaFile, MediaKind, Photo
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.locator_factory import create_locator

ROOT = Path("/photos")
START = datetime(2023, 6, 10, 9, 30)
VENICE, LISBON, PARIS, TOKYO = (45.4341, 12.3388), (38.72, -9.14), (48.8584, 2.2945), (35.68, 139.76)
_ids = count(1)


def create_photo(
    minutes=None,
    position=None,
    origin=LocationOrigin.MEASURED,
    camera="Camera",
    directory="",
    utc_offset_hours=None,
    **fields,
):
    """Return a photo taken `minutes` after `START`, or at `minutes` if that is a datetime."""
    index = next(_ids)
    wall_time = minutes if isinstance(minutes, datetime | None) else START + timedelta(minutes=float(minutes))
    capture_time = wall_time and CaptureTime(
        wall_time, None if utc_offset_hours is None else timedelta(hours=utc_offset_hours)
    )
    kind, name = fields.pop("kind", MediaKind.IMAGE), fields.pop("name", f"IMG_{index}.jpg")
    metadata = Metadata(position and Location(*position[:2], origin, *position[2:]), capture_time, **fields)
    return Photo(index, (MediaFile(ROOT / directory / name, FileInfo(str(index), kind, metadata, camera)),), metadata)


def move_north(distance_km, start=VENICE):
    return start[0] + distance_km / 111.2, start[1]


def create_track(minutes, distances_km, start=VENICE, utc_offset_hours=2, segments=None):
    """Return a track with points `distances_km` north of `start`, at the local `minutes` after `START`."""
    seconds = START.replace(tzinfo=UTC).timestamp() + 60 * np.array(minutes, float) - 3600 * utc_offset_hours
    lats, lon = move_north(np.array(distances_km, float), start)
    return Track(ROOT / "walk.gpx", seconds, lats, 0 * lats + lon, np.array(segments or [0] * len(lats)))


def locate_photos(
    service_context, photos, embeddings=None, tracks=(), clocks=(), rejections=None, evidence_kinds=tuple(EvidenceKind)
):
    descriptors = {photo.id: {EMBEDDING: vector} for photo, vector in (embeddings or {}).items()}
    return create_locator(service_context, ROOT, tracks, evidence_kinds).locate(
        photos, descriptors, clocks, rejections or {}
    )


def compute_error_km(estimate, point):
    return float(compute_distance_km(*estimate.location.point, *point))


def create_embedding(seed, cosine=0.0, target=0.0):
    """Return a random unit vector with the given `cosine` to `target`."""
    noise = np.random.default_rng(seed).normal(size=768)
    vector = cosine * target + np.sqrt(1 - cosine**2) * noise / np.linalg.norm(noise)
    return (vector / np.linalg.norm(vector)).astype(np.float32)


@cache
def create_landmark_embedding(service_context, name, seed=0):
    """Return an embedding that the classifier assigns to the landmark `name` with high confidence."""
    gazetteer, part = service_context.world.gazetteer, service_context.world.get_part("place_prompts")
    [site] = np.flatnonzero(part["ids"] == gazetteer.ids[gazetteer.find_rows_by_name(name)[0]])
    directions = part["directions"] * part["scales"]
    prototype = normalize_vector(
        normalize_vector(part["embeddings"][site].astype(float))
        + normalize_vector(directions[site] - directions[-2000:].mean(axis=0))
    )
    non_photo_basis = np.linalg.qr(part["placeless"].T)[0]
    embedding = create_embedding(seed, 0.45, prototype)
    return (embedding - non_photo_basis @ (embedding @ non_photo_basis)).astype(np.float32)


def normalize_vector(vector):
    return vector / np.linalg.norm(vector)
