"""Selection of the photos whose estimates the large encoder can change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, time, timedelta

from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.explanations import Explanation, ExplanationKind
from geotagger_desktop.model.photo import Photo, PhotoId

MAX_BURST_GAP, MAX_BURST_DURATION = timedelta(seconds=30), timedelta(minutes=2)
MAX_SETTLED_RADIUS_95_KM = 25.0
MAX_FIX_RADIUS_KM = 100.0
"""An estimate from a known position with at most this radius is more precise than pixels usually are."""
_FIX_KINDS = (
    ExplanationKind.ON_TRACK,
    ExplanationKind.BETWEEN_PHOTOS,
    ExplanationKind.TRACK_POINT,
    ExplanationKind.PHOTO_WITH_GPS,
    ExplanationKind.PHOTO_PLACED_BY_USER,
)


def select_for_large_encoder(photos: Sequence[Photo], estimates: Mapping[PhotoId, LocationEstimate]) -> list[PhotoId]:
    """Return the first photo of each burst in which a photo has neither a position nor a precise estimate."""
    unlocated = [
        photo for photo in photos if not (photo.metadata.location or photo.metadata.provenance.location_cleared)
    ]
    return [
        burst[0]
        for burst in _group_bursts(unlocated)
        if not all(photo_id in estimates and _is_precise(estimates[photo_id]) for photo_id in burst)
    ]


def _group_bursts(photos: Sequence[Photo]) -> Iterator[list[PhotoId]]:
    """Yield the ids of each camera's photos that are seconds apart. A photo without a time of day is on its own."""
    times_by_camera: dict[str | None, list[tuple[datetime, PhotoId]]] = defaultdict(list)
    for photo in photos:
        if (capture_time := photo.metadata.capture_time) and capture_time.wall_time.time() != time():
            times_by_camera[photo.camera].append((capture_time.wall_time, photo.id))
        else:
            yield [photo.id]
    for times in times_by_camera.values():
        burst: list[PhotoId] = []
        start_time = previous_time = min(times)[0]
        for wall_time, photo_id in sorted(times):
            if wall_time - previous_time > MAX_BURST_GAP or wall_time - start_time > MAX_BURST_DURATION:
                yield burst
                burst, start_time = [], wall_time
            burst.append(photo_id)
            previous_time = wall_time
        yield burst


def _is_precise(estimate: LocationEstimate) -> bool:
    location = estimate.location
    return estimate.radius_95_km <= MAX_SETTLED_RADIUS_95_KM or (
        location.radius_km <= MAX_FIX_RADIUS_KM and _refers_to_fix(location.reason)
    )


def _refers_to_fix(reason: object) -> bool:
    return isinstance(reason, Explanation) and (
        reason.kind in _FIX_KINDS or any(_refers_to_fix(value) for _, value in reason.parameters)
    )
