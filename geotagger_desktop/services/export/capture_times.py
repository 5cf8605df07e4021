"""Correcting the capture times of an export's photos, and sorting them."""

__lazy_modules__ = ["geotagger_desktop.services.locator_factory", "geotagger_desktop.services.feature_extraction"]

import math
from collections.abc import Sequence
from copy import replace
from datetime import datetime, timedelta

import numpy as np

from geotagger_desktop.geolocation.corrected_times import apply_clock_corrections
from geotagger_desktop.geolocation.timeline import MAX_CAMERA_IDLE_SECONDS, build_timeline, split_at_gaps
from geotagger_desktop.model.arrays import Descriptors
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.photo import Photo, PhotoId, is_utc_only
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.locator_context import LocatorContext
from geotagger_desktop.services.feature_extraction import FeatureExtractor
from geotagger_desktop.services.locator_factory import create_locator
from geotagger_desktop.userdata.clock_corrections import load_clock_corrections

GPS_TIME_TOLERANCE = timedelta(seconds=30)


def find_clock_corrections(
    context: ServiceContext, evidence: LocatorContext, photos: Sequence[Photo], progress: ProgressCallback
) -> Sequence[ClockCorrection]:
    """Return the user's corrections and those that the locator finds for the trips of `photos` in `evidence`."""
    user_corrections = load_clock_corrections(context.store)
    has_several_cameras = len({photo.camera for photo in evidence.photos if photo.metadata.capture_time}) > 1
    if not evidence.tracks and not has_several_cameras and not any(map(_has_second_clock, evidence.photos)):
        return user_corrections

    descriptors = _analyze_shared_trips(context, evidence, photos, progress) if has_several_cameras else {}
    locator = create_locator(context, evidence.root, evidence.tracks, tuple(EvidenceKind))
    return locator.find_clock_corrections(evidence.photos, descriptors, user_corrections)


def correct_and_sort(
    photos: Sequence[Photo], evidence: LocatorContext, corrections: Sequence[ClockCorrection]
) -> list[Photo]:
    """Return `photos` with corrected local capture times, in chronological order; undated photos come last."""
    photo_ids = {photo.id for photo in photos}
    corrected_photos = sorted(apply_clock_corrections(evidence.photos, corrections), key=_get_wall_clock_key)
    offsets = {capture_time.utc_offset for photo in corrected_photos if (capture_time := photo.metadata.capture_time)}
    if offsets <= {None} or (len(offsets) == 1 and timedelta(0) not in offsets):
        return [photo for photo in corrected_photos if photo.id in photo_ids]
    timeline = build_timeline(corrected_photos, evidence.tracks)
    return [
        _convert_to_local_time(corrected_photos[index], timeline.local_offsets[index])
        for index in np.argsort(timeline.uncorrected_timestamps, kind="stable").tolist()
        if corrected_photos[index].id in photo_ids
    ]


def _has_second_clock(photo: Photo) -> bool:
    """Return True if `photo` has a UTC video header, or a GPS time that its stated time and offset do not match."""
    capture_time, gps_time = photo.metadata.capture_time, photo.files[0].info.gps_time
    if not capture_time or not gps_time:
        return is_utc_only(photo.kind, capture_time)
    return (
        capture_time.utc_offset is None
        or abs(capture_time.wall_time - gps_time - capture_time.utc_offset) > GPS_TIME_TOLERANCE
    )


def _get_wall_clock_key(photo: Photo) -> tuple[datetime, str]:
    return photo.metadata.capture_time.wall_time if photo.metadata.capture_time else datetime.max, str(photo.path)


def _convert_to_local_time(photo: Photo, offset_seconds: float) -> Photo:
    """Return a video whose header states only UTC with the same instant at `offset_seconds`; others are unchanged."""
    capture_time = photo.metadata.capture_time
    if not capture_time or not is_utc_only(photo.kind, capture_time) or not math.isfinite(offset_seconds):
        return photo
    offset = timedelta(seconds=offset_seconds)
    return replace(
        photo, metadata=replace(photo.metadata, capture_time=CaptureTime(capture_time.wall_time + offset, offset))
    )


def _analyze_shared_trips(
    context: ServiceContext, evidence: LocatorContext, photos: Sequence[Photo], progress: ProgressCallback
) -> dict[PhotoId, Descriptors]:
    """Return descriptors for the trips of `photos` on which a camera without GPS can be compared with another."""
    photo_ids = {photo.id for photo in photos}
    timeline = build_timeline(evidence.photos, ())
    may_be_corrected = np.array([photo.id in photo_ids for photo in evidence.photos]) & np.isnan(
        timeline.gps_positions[:, 0]
    )
    timed_indexes = np.flatnonzero(np.isfinite(timeline.readings) & ~timeline.is_date_only)
    # A clock that was reset can belong to any trip.
    trips = (
        [timed_indexes]
        if (timeline.is_reset & may_be_corrected).any()
        else split_at_gaps(timed_indexes, timeline.readings, MAX_CAMERA_IDLE_SECONDS)
    )
    shared_trips = (
        indexes for indexes in trips if may_be_corrected[indexes].any() and np.ptp(timeline.camera_ids[indexes])
    )
    compared_photos = [evidence.photos[index] for indexes in shared_trips for index in indexes.tolist()]
    if not compared_photos:
        return {}
    extractor = FeatureExtractor(context)
    descriptors = dict(extractor.load_cached(compared_photos))
    results = extractor.extract_features([photo for photo in compared_photos if photo.id not in descriptors], progress)
    return descriptors | {photo.id: result for photo, result in results if not isinstance(result, FileFailure)}
