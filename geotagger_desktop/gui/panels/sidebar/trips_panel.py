"""The list of trips, with its summary and the buttons that correct it."""

from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.controllers.actions import create_action
from geotagger_desktop.gui.panels.sidebar.trip_dialogs import SplitTripDialog, confirm_merge_trips, prompt_rename_trip
from geotagger_desktop.gui.panels.sidebar.trip_list import TripList
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    create_action_button,
    create_button,
    create_column,
    create_label,
    create_row,
)
from geotagger_desktop.model.text import format_count

NO_TRIPS_TEXT = "Photos that were taken away from home, within days of each other, appear here as trips."


class TripsPanel(QWidget):
    world_map_requested = Signal()

    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._session, self._navigation = session, session.navigation
        self.trip_list = TripList(session)
        self._summary_label = create_label("Finding trips…", "muted")
        self._hint_label = create_label(NO_TRIPS_TEXT, "muted", wrap=True)
        self._hint_label.setContentsMargins(14, 4, 14, 0)
        self._hint_label.hide()
        self._rename_action = create_action(self, "Rename…", ["F2"])
        self._merge_action, self._split_action = create_action(self, "Merge…"), create_action(self, "Split…")
        self._rename_action.triggered.connect(self._rename_trip)
        self._merge_action.triggered.connect(self._merge_trips)
        self._split_action.triggered.connect(self._split_trip)
        actions = [self._rename_action, self._merge_action, self._split_action]
        self.trip_list.addActions(actions)
        self.trip_list.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        world_button = create_button("World map", self.world_map_requested.emit, "link")
        heading = create_row(self._summary_label, None, world_button)
        heading.setContentsMargins(14, 4, 8, 0)
        buttons = (create_action_button(action, action.text(), "link") for action in actions)
        footer = create_row(*buttons, None, margin=8)
        self.setLayout(create_column(heading, self._hint_label, self.trip_list, footer, spacing=2))
        self.setFocusProxy(self.trip_list)
        self._navigation.trips_changed.connect(self._update_summary)
        for signal in (self._navigation.trips_changed, self._navigation.selection_changed):
            signal.connect(self._update_actions)
        self.trip_list.itemSelectionChanged.connect(self._update_actions)
        self._update_actions()

    def _update_summary(self) -> None:
        trips = self._navigation.trips
        country_count = len({country for trip in trips for country in trip.countries})
        country_text = f", {format_count(country_count, 'country', 'countries')}" if country_count else ""
        self._summary_label.setText(format_count(len(trips), "trip") + country_text if trips else "No trips yet")
        self._hint_label.setVisible(not trips)

    def _update_actions(self) -> None:
        trip_count, has_trip = len(self.trip_list.get_spanned_trips()), self._navigation.selected_trip is not None
        self._rename_action.setEnabled(has_trip and trip_count == 1)
        self._split_action.setEnabled(has_trip and trip_count == 1)
        self._merge_action.setEnabled(trip_count > 0 and len(self._navigation.trips) > 1)

    def _rename_trip(self) -> None:
        prompt_rename_trip(self, self._session, self.trip_list.get_spanned_trips()[0])

    def _split_trip(self) -> None:
        SplitTripDialog(self, self._session, self.trip_list.get_spanned_trips()[0]).open()

    def _merge_trips(self) -> None:
        """Merge the highlighted trips. A single one is merged with the trip that is nearest in time."""
        trips, all_trips = self.trip_list.get_spanned_trips(), self._navigation.trips
        if len(trips) == 1:
            pairs = (pair for pair in pairwise(all_trips) if trips[0] in pair)
            trips = list(min(pairs, key=lambda pair: pair[0].start_time - pair[1].end_time))
        confirm_merge_trips(self, self._session, trips)
