"""Storage of the user's clock corrections.

The `clock_corrections` table holds those of release 0.1.0, which have no base shift. Settings sections hold the rest.
"""

from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from typing import ClassVar

from msgspec import Struct, field

from geotagger_desktop.model.clock import ClockCorrection, CorrectedReading
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.settings import load_settings, save_settings

type _TableRow = tuple[str, str, str, float, str]
"""Camera, first day, last day, shift in seconds and reason."""


class _CorrectionSection(Struct, frozen=True):
    SECTION: ClassVar[str] = "clock_corrections"
    rows: list[tuple[_TableRow, int]] = field(name="corrections", default_factory=list)
    """Each row with its base shift."""


class _CorrectedReadingSection(Struct, frozen=True):
    SECTION: ClassVar[str] = "corrected_readings"
    readings: frozenset[tuple[datetime, int]] = field(name="readings", default=frozenset())


def load_clock_corrections(store: UserStore) -> list[ClockCorrection]:
    """Return the user's corrections. Those of release 0.1.0 come last, so that a newer one takes precedence."""
    with store.transaction() as database:
        legacy_rows = database.execute("SELECT * FROM clock_corrections ORDER BY rowid").fetchall()
        corrections = [_decode_row(*stored) for stored in load_settings(store, _CorrectionSection).rows]
        readings = load_corrected_readings(store) if legacy_rows else frozenset()
    return corrections + [_decode_row(row, None, readings) for row in legacy_rows]


def save_clock_corrections(store: UserStore, corrections: Sequence[ClockCorrection]) -> None:
    """Replace all stored corrections by `corrections`. Their reasons are stored as text."""
    rows = [(_encode_row(correction), correction.base_shift) for correction in corrections]
    with store.transaction() as database:
        database.execute("DELETE FROM clock_corrections")
        legacy_rows = [row for row, base_shift in rows if base_shift is None]
        database.executemany("INSERT INTO clock_corrections VALUES (?, ?, ?, ?, ?)", legacy_rows)
        save_settings(store, _CorrectionSection([(row, base) for row, base in rows if base is not None]))


def load_corrected_readings(store: UserStore) -> frozenset[CorrectedReading]:
    return load_settings(store, _CorrectedReadingSection).readings


def add_corrected_readings(store: UserStore, readings: Collection[CorrectedReading]) -> None:
    """Record `readings` as results of a correction, so that no correction of release 0.1.0 applies to them."""
    with store.transaction():
        save_settings(store, _CorrectedReadingSection(load_corrected_readings(store).union(readings)))


def _encode_row(correction: ClockCorrection) -> _TableRow:
    days = correction.first_day.isoformat(), correction.last_day.isoformat()
    return correction.camera, *days, correction.shift.total_seconds(), format_explanation(correction.reason)


def _decode_row(
    row: _TableRow, base_shift: int | None, corrected_readings: frozenset[CorrectedReading] = frozenset()
) -> ClockCorrection:
    camera, first_day, last_day, shift_seconds, reason = row
    return ClockCorrection(
        camera,
        date.fromisoformat(first_day),
        date.fromisoformat(last_day),
        timedelta(seconds=shift_seconds),
        reason,
        is_user_defined=True,
        base_shift=base_shift,
        corrected_readings=corrected_readings,
    )
