"""Finding the photos and videos that are probably inside a private zone although no stored position is."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import replace
from typing import NamedTuple

import numpy as np

from geotagger_desktop.export.rendering import probe_data_stream_duration
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.metadata.telemetry import read_telemetry_positions
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.estimates import EvidenceKind, LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.photo import MediaKind, Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.former_metadata import parse_keyword_location, read_former_metadata
from geotagger_desktop.services.export.locator_context import ContextLoader, LocatorContext
from geotagger_desktop.services.export.selection import PhotoSelection
from geotagger_desktop.services.feature_extraction import FeatureExtractor
from geotagger_desktop.services.locator_factory import create_locator
from geotagger_desktop.userdata.clock_corrections import load_clock_corrections
from geotagger_desktop.userdata.private_zones import PrivateZones
from geotagger_desktop.userdata.settings import load_settings

MAX_OVERLAPPING_RADIUS_KM = 10.0
"""An estimate up to this radius is private if its circle overlaps a zone."""
MAX_CENTERED_RADIUS_KM = 100.0
"""An estimate from all evidence up to this radius is private if its center is inside a zone."""
MIN_ALTERNATIVE_PROBABILITY = 0.2
MAX_SPEED_KM_PER_SECOND = 150 / 3600


class ZoneInference(NamedTuple):
    private_locations: dict[PhotoId, Location]
    """The estimate or telemetry fix that makes each photo private."""
    unsafe_video_ids: set[PhotoId]
    """Photos with a video whose unreadable data stream may contain positions inside a zone."""


def exclude_private_photos(
    context: ServiceContext, selection: PhotoSelection, progress: ProgressCallback
) -> list[Photo]:
    """Return the photos of `selection` whose position is neither cleared nor probably inside a private zone."""
    zones = load_settings(context.store, PrivateZones)
    photos = [photo for photo in selection.photos if not zones.is_private(photo.metadata)]
    if not zones.zones:
        return photos
    loader, corrections = ContextLoader(context, selection), load_clock_corrections(context.store)
    private_locations, _ = infer_private_photos(context, zones, photos, loader, corrections, progress)
    return [photo for photo in photos if photo.id not in private_locations]


def infer_private_photos(
    context: ServiceContext,
    zones: PrivateZones,
    photos: Sequence[Photo],
    loader: ContextLoader,
    corrections: Sequence[ClockCorrection],
    progress: ProgressCallback,
) -> ZoneInference:
    """Return which of `photos` are private beyond those that `zones.is_private` matches. `loader` covers `photos`."""
    inference = ZoneInference({}, set())
    photos = [photo for photo in photos if not zones.is_private(photo.metadata)]
    uncertain_photos = {photo.id: photo for photo in photos if _is_uncertain(photo.metadata.location, zones)}
    for photo in uncertain_photos.values():
        stored_location = photo.metadata.location
        for location in (
            parse_keyword_location(photo.metadata),
            None if stored_location and stored_location.is_evidence else stored_location,
        ):
            if location and _is_probably_inside(location, zones, MAX_CENTERED_RADIUS_KM):
                inference.private_locations[photo.id] = location
    estimates: dict[PhotoId, LocationEstimate] = {}
    for evidence in loader.load_privacy_contexts() if uncertain_photos else ():
        for photo_id, estimate, max_radius_km in _estimate_locations(
            context, evidence, uncertain_photos, corrections, progress
        ):
            estimates.setdefault(photo_id, estimate)
            likely_locations = (
                candidate.location
                for candidate in estimate.alternatives
                if candidate.probability >= MIN_ALTERNATIVE_PROBABILITY
            )
            for location in (estimate.location, *likely_locations):
                if _is_probably_inside(location, zones, max_radius_km):
                    inference.private_locations.setdefault(photo_id, location)
    _check_videos(context, zones, photos, estimates, inference, progress)
    return inference


def _check_videos(
    context: ServiceContext,
    zones: PrivateZones,
    photos: Sequence[Photo],
    estimates: Mapping[PhotoId, LocationEstimate],
    inference: ZoneInference,
    progress: ProgressCallback,
) -> None:
    """Add to `inference` the videos whose telemetry enters a zone, or is unreadable and may do so."""
    videos = [(photo, file.path) for photo in photos for file in photo.files if file.info.kind is MediaKind.VIDEO]
    for index, (photo, path) in enumerate(videos):
        progress("Checking videos", index, len(videos))
        points: list[Point] = []
        with suppress(GeotaggerError, OSError):
            points = read_telemetry_positions(path)
        if points:
            distances_km = zones.compute_distance_km(*np.transpose(points))
            if distances_km.min() <= 0:
                inference.private_locations[photo.id] = Location(
                    *points[int(distances_km.argmin())], LocationOrigin.MEASURED
                )
        elif photo.id not in inference.private_locations:
            try:
                duration_seconds = context.decoder_pool.call(probe_data_stream_duration, path)
            except GeotaggerError:
                duration_seconds = np.inf
            if duration_seconds is not None and _can_reach_zone(
                photo, estimates.get(photo.id), duration_seconds, zones
            ):
                inference.unsafe_video_ids.add(photo.id)


def _is_uncertain(location: Location | None, zones: PrivateZones) -> bool:
    """Return True for no position, an accepted estimate, or a position so coarse that it may be in a zone."""
    if not location or not location.is_evidence:
        return True
    return bool(location.radius_km and zones.compute_distance_km(*location.point) <= 2 * location.radius_km)


def _is_probably_inside(location: Location, zones: PrivateZones, max_centered_radius_km: float) -> bool:
    """Return True if the circle of `location` is private by the radius thresholds of this module."""
    distance_km = float(zones.compute_distance_km(*location.point))
    if location.radius_km <= MAX_OVERLAPPING_RADIUS_KM:
        return distance_km <= location.radius_km
    # A circle that lies mostly inside a large zone is private whatever its radius.
    return distance_km <= (0 if location.radius_km <= max_centered_radius_km else -location.radius_km / 2)


def _can_reach_zone(
    photo: Photo, estimate: LocationEstimate | None, duration_seconds: float, zones: PrivateZones
) -> bool:
    """Return True if a video of `duration_seconds` may have entered a zone, or if its position is unknown."""
    if location := photo.metadata.location:
        error_km = 2 * location.radius_km
    elif estimate:
        location, error_km = estimate.location, estimate.radius_95_km
    else:
        return True
    return bool(zones.compute_distance_km(*location.point) <= error_km + duration_seconds * MAX_SPEED_KM_PER_SECOND)


def _estimate_locations(
    context: ServiceContext,
    evidence: LocatorContext,
    uncertain_photos: Mapping[PhotoId, Photo],
    corrections: Sequence[ClockCorrection],
    progress: ProgressCallback,
) -> Iterator[tuple[PhotoId, LocationEstimate, float]]:
    """Yield estimates for `uncertain_photos`, each with the largest radius in km at which its center counts.

    The second pass uses only times and tracks, so that a caption about another place cannot hide a photo's position.
    Rejections are ignored: an estimate may have been rejected for an error of a few meters.
    """
    photos = _prepare_evidence(evidence.photos, uncertain_photos.keys())
    locator = create_locator(context, evidence.root, evidence.tracks, tuple(EvidenceKind))
    descriptors = FeatureExtractor(context).load_cached(photos)
    for photo_id, estimate in locator.locate(photos, descriptors, corrections, {}, progress).estimates.items():
        if not (photo := uncertain_photos.get(photo_id)):
            continue
        if not photo.metadata.location or not photo.metadata.location.is_evidence:
            yield photo_id, estimate, MAX_CENTERED_RADIUS_KM
    locator = create_locator(context, evidence.root, evidence.tracks, (EvidenceKind.TRACK, EvidenceKind.TIME))
    for photo_id, estimate in locator.locate(photos, {}, corrections, {}, progress).estimates.items():
        if photo_id in uncertain_photos:
            yield photo_id, estimate, MAX_OVERLAPPING_RADIUS_KM


def _prepare_evidence(photos: Sequence[Photo], uncertain_ids: Collection[PhotoId]) -> list[Photo]:
    """Return `photos` without the positions of `uncertain_ids`, and with cleared positions restored from the files."""
    cleared_photos = {photo.id: photo for photo in photos if photo.metadata.provenance.location_cleared}
    listed_files = list_files(file.path for photo in cleared_photos.values() for file in photo.files)
    locations: dict[PhotoId, Location | None] = {
        photo.id: next(
            (version.location for version in read_former_metadata(photo, listed_files) if version.location), None
        )
        for photo in cleared_photos.values()
    }
    locations |= dict.fromkeys(uncertain_ids)
    return [
        replace(photo, metadata=replace(photo.metadata, location=locations[photo.id]))
        if photo.id in locations
        else photo
        for photo in photos
    ]
