"""Notes on what was assumed or estimated about camera clocks and tracks."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

import numpy as np

from geotagger_desktop.geolocation.motion_model import DAY, MINUTE
from geotagger_desktop.geolocation.timeline import SUSPECT_ERROR_PROBABILITY, Timeline, convert_to_date
from geotagger_desktop.model.arrays import BoolArray
from geotagger_desktop.model.capture_time import format_utc_offset
from geotagger_desktop.model.clock import ClockCorrection, explain_clock_correction
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, create_explanation
from geotagger_desktop.model.track import Track

TRACK_MARGIN = 10 * MINUTE
"""A track covers the photos taken up to this long before its first or after its last point."""


def build_clock_notes(
    timeline: Timeline, is_member: BoolArray, estimated_corrections: Sequence[ClockCorrection], tracks: Sequence[Track]
) -> Iterator[Explanation]:
    """Yield the notes on the rows in the mask `is_member`, in the order of `ExplanationKind`."""
    for correction in estimated_corrections:
        yield create_explanation(ExplanationKind.CLOCK_CORRECTED, correction=explain_clock_correction(correction))
    is_suspect = is_member & (timeline.error_probabilities == SUSPECT_ERROR_PROBABILITY)
    for camera_id in np.unique(timeline.camera_ids[is_suspect]):
        yield create_explanation(ExplanationKind.CLOCK_SUSPECT, camera=timeline.camera_names[camera_id])
    if reset_count := int((is_member & timeline.is_reset & np.isnan(timeline.shifts)).sum()):
        yield create_explanation(ExplanationKind.CLOCK_RESET, photo_count=reset_count)
    timestamps = np.where(is_member, timeline.timestamps, np.nan)
    for track in tracks:
        is_covered = (timestamps >= track.timestamps[0]) & (timestamps <= track.timestamps[-1])
        if len(assumed_offsets := np.unique(timeline.local_offsets[is_covered & np.isnan(timeline.stated_offsets)])):
            yield create_explanation(
                ExplanationKind.TRACK_ZONE_ASSUMED,
                track_name=track.path.name,
                utc_offsets=tuple(format_utc_offset(timedelta(seconds=offset)) for offset in assumed_offsets),
            )
    margins = np.where(timeline.is_date_only, DAY / 2, TRACK_MARGIN)
    for track in tracks:
        start, end = track.timestamps[0], track.timestamps[-1]
        if not ((timestamps >= start - margins) & (timestamps <= end + margins)).any():
            days = tuple(dict.fromkeys(convert_to_date(timestamp).isoformat() for timestamp in (start, end)))
            yield create_explanation(ExplanationKind.TRACK_UNUSED, track_name=track.path.name, days=days)
