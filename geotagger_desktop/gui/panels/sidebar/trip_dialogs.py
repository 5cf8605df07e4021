"""The dialogs that rename, merge and split trips."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QListWidget, QWidget

from geotagger_desktop.gui.dialogs.base import BaseDialog, TextPromptDialog
from geotagger_desktop.gui.view_models.formatting import format_timestamp
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import ask_confirmation, create_label
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.stop import Stop
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.trip import Trip

_SECONDS_PER_DAY = 86_400


def prompt_rename_trip(parent: QWidget, session: DirectorySession, trip: Trip) -> None:
    def rename_trip(name: str) -> None:
        session.navigation.change_trips(lambda: session.library.trips.rename_trip(trip, name))

    dialog = TextPromptDialog(parent, "Rename trip", "Leave it empty for the automatic name.", "Rename", rename_trip)
    dialog.field.setText(trip.name)
    dialog.field.selectAll()
    dialog.open()


def confirm_merge_trips(parent: QWidget, session: DirectorySession, trips: Sequence[Trip]) -> None:
    """Ask before merging `trips`, which are consecutive and newest first."""

    def merge_trips() -> None:
        session.navigation.change_trips(lambda: session.library.trips.merge_trips(trips))

    text = f"Everything from “{trips[-1].name}” to “{trips[0].name}” becomes one trip. You can split it again."
    ask_confirmation(parent, f"Merge {format_count(len(trips), 'trip')}?", text, "Merge", merge_trips)


def find_split_stops(listing: PhotoListing, trip: Trip) -> tuple[list[Stop], int]:
    """Return the stops at which a second trip may begin, and the index of the one after the longest pause.

    They are the first stop of each later day or, in a trip of one day, every later stop.
    """
    is_in_trip = np.isin(listing.photo_ids[listing.stop_offsets[:-1]], trip.photo_ids)
    stop_indexes = np.flatnonzero(is_in_trip)
    starts, ends = (listing.stops[column][stop_indexes] for column in ("start_seconds", "end_seconds"))
    is_new_day = np.diff(starts // _SECONDS_PER_DAY) > 0
    is_candidate = is_new_day if is_new_day.any() else np.diff(starts) > 0
    pauses = (starts[1:] - ends[:-1])[is_candidate]
    stops = [listing.get_stop(index) for index in stop_indexes[1:][is_candidate].tolist()]
    return stops, int(pauses.argmax()) if stops else 0


class SplitTripDialog(BaseDialog):
    def __init__(self, parent: QWidget, session: DirectorySession, trip: Trip) -> None:
        super().__init__(parent, "Split trip", "Split")
        self._session, self._trip = session, trip
        self._stops, default_index = find_split_stops(session.model.listing, trip)
        self.stop_list = QListWidget()
        self.stop_list.setAccessibleName("First stop of the second trip")
        self.stop_list.addItems(
            [f"{format_timestamp(stop.start_time, stop.precision)} · {stop.title}" for stop in self._stops]
        )
        self.stop_list.setCurrentRow(default_index)
        hint = "Where does the second trip begin?" if self._stops else "It has only one stop, so it cannot be split."
        self.add_items(create_label(f"{trip.name}. {hint}", "muted", wrap=True), self.stop_list)
        self.ok_button.setEnabled(bool(self._stops))
        self.stop_list.setFocus()

    def submit(self) -> None:
        time = self._stops[self.stop_list.currentRow()].start_time
        assert time
        self._session.navigation.change_trips(lambda: self._session.library.trips.split_trip(self._trip, time))
