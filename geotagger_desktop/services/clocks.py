"""`ClockService`: the user's corrections of camera clocks."""

__lazy_modules__ = ["geotagger_desktop.geolocation.corrected_times", "geotagger_desktop.geolocation.manual_clocks"]

from collections.abc import Iterable, Sequence
from copy import replace
from datetime import datetime, timedelta

from geotagger_desktop.geolocation.corrected_times import build_clock_edits, find_corrected_readings
from geotagger_desktop.geolocation.manual_clocks import (
    build_correction_from_position,
    build_correction_from_shift,
    build_correction_from_time,
)
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.userdata.clock_corrections import (
    add_corrected_readings,
    load_clock_corrections,
    load_corrected_readings,
)


class ClockService:
    """Lists and builds clock corrections. `Workspace.set_clock_correction` stores one.

    A built correction covers the camera of `photo` for the days of its trip among `photos`. Building one raises a
    `GeotaggerError` if `photo` has no time of day.
    """

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def list_corrections(self) -> list[ClockCorrection]:
        """Return all corrections that the user has set."""
        return load_clock_corrections(self._context.store)

    def build_from_shift(self, photo: Photo, photos: Sequence[Photo], shift: timedelta) -> ClockCorrection:
        """Return the correction that adds `shift` to the camera's readings."""
        return build_correction_from_shift(photo, photos, shift)

    def build_from_time(self, photo: Photo, photos: Sequence[Photo], local_time: datetime) -> ClockCorrection:
        """Return the correction under which `photo` was taken at the naive `local_time`."""
        return build_correction_from_time(photo, photos, local_time)

    def build_from_position(
        self, photo: Photo, photos: Sequence[Photo], point: Point, tracks: Sequence[Track]
    ) -> ClockCorrection:
        """Return the correction under which `photo` was taken when a track or another camera passed `point`.

        Raises a `GeotaggerError` unless `point` was passed exactly once.
        """
        return build_correction_from_position(photo, photos, point, tracks)

    def build_edits(
        self, photos: Iterable[Photo], corrections: Sequence[ClockCorrection]
    ) -> dict[PhotoId, tuple[Edit, ...]]:
        """Return the edits that write `corrections` as dates. No correction applies to the resulting dates again."""
        store, photos = self._context.store, list(photos)
        stored_readings = load_corrected_readings(store)
        corrections = [
            replace(correction, corrected_readings=stored_readings) if correction.base_shift is None else correction
            for correction in corrections
        ]
        # A correction with a base shift stops applying by itself. One without it needs a record of the new dates.
        legacy_corrections = [correction for correction in self.list_corrections() if correction.base_shift is None]
        if legacy_corrections and (readings := find_corrected_readings(photos, corrections, legacy_corrections)):
            add_corrected_readings(store, readings)
        return build_clock_edits(photos, corrections)
