"""Conversion of clock corrections to capture times."""

from collections.abc import Iterable, Sequence
from copy import replace
from datetime import timedelta

from geotagger_desktop.geolocation.timeline import build_timeline
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.clock import ClockCorrection, CorrectedReading, find_clock_correction
from geotagger_desktop.model.edits import Edit, SetCaptureTime
from geotagger_desktop.model.photo import Photo, PhotoId


def build_clock_edits(
    photos: Iterable[Photo], corrections: Sequence[ClockCorrection]
) -> dict[PhotoId, tuple[Edit, ...]]:
    """Return the edits that write `corrections` as dates, for each readable photo whose capture time they change."""
    photos = list(photos)
    times = _compute_corrected_times(photos, corrections)
    return {photo.id: (SetCaptureTime(times[photo.id]),) for photo in photos if photo.id in times and photo.is_readable}


def apply_clock_corrections(photos: Iterable[Photo], corrections: Sequence[ClockCorrection]) -> list[Photo]:
    """Return `photos` in the same order, with the capture time corrected where one of `corrections` applies."""
    photos = list(photos)
    times = _compute_corrected_times(photos, corrections)
    return [
        replace(photo, metadata=replace(photo.metadata, capture_time=times[photo.id])) if photo.id in times else photo
        for photo in photos
    ]


def find_corrected_readings(
    photos: Sequence[Photo], corrections: Sequence[ClockCorrection], other_corrections: Sequence[ClockCorrection]
) -> set[CorrectedReading]:
    """Return the readings that `corrections` give `photos` and that `other_corrections` would shift again."""
    return {
        (capture_time.wall_time.replace(microsecond=0), corrected.date_shift)
        for photo, corrected in zip(photos, apply_clock_corrections(photos, corrections), strict=True)
        if corrected.date_shift != photo.date_shift
        and (capture_time := corrected.metadata.capture_time)
        and find_clock_correction(corrected, other_corrections)
    }


def _compute_corrected_times(
    photos: Sequence[Photo], corrections: Sequence[ClockCorrection]
) -> dict[PhotoId, CaptureTime]:
    """Return the local capture times that differ from the stored ones.

    A corrected time is local, so a stated UTC offset is replaced by the local one.
    """
    if not corrections:
        return {}
    times = {}
    for photo, local_offset in zip(photos, build_timeline(photos, ()).local_offsets.tolist(), strict=True):
        if (capture_time := photo.metadata.capture_time) and (correction := find_clock_correction(photo, corrections)):
            offset = correction.utc_offsets.get(capture_time.wall_time.replace(microsecond=0))
            if offset is None and capture_time.utc_offset is not None:
                offset = timedelta(seconds=local_offset)
            if correction.shift or offset != capture_time.utc_offset:
                times[photo.id] = CaptureTime(capture_time.wall_time + correction.shift, offset)
    return times
