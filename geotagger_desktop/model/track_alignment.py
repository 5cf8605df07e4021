"""One camera's photos beside the tracks, for previewing a clock correction."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from datetime import timedelta

from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.explanations import Explanation, ExplanationKind
from geotagger_desktop.model.track import Track, TrackSamples, sample_nearest_track


@dataclass(eq=False)
class TrackAlignmentError(GeotaggerError):
    template = "cannot align {file_name} with a track: {problem}"
    file_name: str
    problem: str


@dataclass(frozen=True, slots=True, eq=False)
class TrackAlignment:
    correction: ClockCorrection
    """The camera, the days and the shift that is in effect."""
    photo_ids: IntArray
    """The photos that `correction` covers and that have no stored position."""
    unshifted_timestamps: FloatArray
    """Their UTC times in seconds under a shift of zero."""
    tracks: Sequence[Track]

    def sample_positions(self, shift: timedelta) -> TrackSamples:
        """Return the position of each photo on the tracks under `shift`."""
        return sample_nearest_track(self.tracks, self.unshifted_timestamps + shift.total_seconds())

    def build_correction(self, shift: timedelta) -> ClockCorrection:
        reason = Explanation(ExplanationKind.USER_SHIFT)
        return replace(self.correction, shift=shift, reason=reason, is_user_defined=True, utc_offsets={})
