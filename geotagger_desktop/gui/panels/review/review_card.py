"""The card that shows the selected stop's estimate, its explanation and its alternatives."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFrame, QSizePolicy

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.panels.review.stop_delegate import get_stop_location
from geotagger_desktop.gui.panels.review.stop_selection import find_selected_stops
from geotagger_desktop.gui.view_models.formatting import capitalize_first, format_radius_95
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    create_action_button,
    create_column,
    create_label,
    create_row,
    escape_mnemonics,
    format_tooltip,
    set_role,
)
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.listing import ORIGINS
from geotagger_desktop.model.location import LocationOrigin, format_distance
from geotagger_desktop.model.reducers.location import get_supported_region
from geotagger_desktop.model.text import format_count

NO_ESTIMATE_TEXT = "Choose Move and search for the place, or drag the photos onto the map."
MIXED_STOPS_TEXT = "Accept takes each stop's own guess. Move puts them all in one place."
TOO_WIDE_TEXT = "That is too wide to name a country, so choose a place."

type AlternativeLabels = dict[int, tuple[str, str]]
"""The text and the formatted probability of each alternative, by the digit key that accepts it."""


class ReviewCard(QFrame):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._session = session
        self._label_queue = SerialJobQueue(self, session.model.failed.emit)
        self._displayed_estimate: LocationEstimate | None = None
        self.title_label = create_label(role="strong", wrap=True)
        self._explanation_label = create_label(role="muted", wrap=True)
        self._accept_button = create_action_button(actions.accept, f"Accept  {_format_key(actions.accept)}", "primary")
        self._reject_button = create_action_button(actions.reject, f"Reject  {_format_key(actions.reject)}")
        self._move_button = create_action_button(actions.move, f"Move  {_format_key(actions.move)}")
        self._alternative_actions = actions.accept_center, *actions.accept_alternatives
        self._alternative_buttons = [create_action_button(action, "", "choice") for action in self._alternative_actions]
        main_buttons = self._accept_button, self._move_button, self._reject_button
        for button in main_buttons:
            button.setProperty("tight", True)
        for button in self._alternative_buttons:
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.hide()
        self.setProperty("role", "card")
        alternatives = create_column(*self._alternative_buttons, spacing=0)
        items = self.title_label, self._explanation_label, alternatives, 2, create_row(*main_buttons, spacing=5)
        self.setLayout(create_column(*items, spacing=4, margin=10))
        for signal in (session.filter_model.listing_changed, session.selection.changed, session.model.changed):
            signal.connect(self._show_current_stop)
        self.hide()

    def _show_current_stop(self) -> None:
        session = self._session
        listing, stop = session.filter_model.listing, session.current_stop
        indexes = find_selected_stops(listing, session.selection.ids)
        unreviewed_indexes = indexes[~listing.stops["is_settled"][indexes]]
        self.setVisible(len(unreviewed_indexes) > 0)
        if not stop or not len(unreviewed_indexes):
            return
        if stop.is_settled or (listing.titles[unreviewed_indexes] != stop.title).any():
            has_estimate = (
                listing.stops["origin"][unreviewed_indexes] == ORIGINS.index(LocationOrigin.ESTIMATED)
            ).any()
            self._show_mixed_stops(len(indexes), can_accept=bool(has_estimate))
            return
        estimate = session.current_estimate
        location = estimate.location if estimate else get_stop_location(session.model, stop)
        self.title_label.setText(f"{stop.title}?" if location else "Where was this?")
        can_accept, text = stop.is_estimated, NO_ESTIMATE_TEXT
        if location:
            text = f"{capitalize_first(format_explanation(location.reason or 'a guess'))}."
            if radius_km := session.get_selection_radius_95_km() or stop.radius_95_km:
                text += f" 95% sure within {format_radius_95(radius_km)}."
            if location.is_wide_estimate:
                region = get_supported_region(location, session.library.maps.gazetteer)
                can_accept = can_accept and bool(region)
                text += f" Accepting writes “{region}” and no coordinates." if region else f" {TOO_WIDE_TEXT}"
        if len(indexes) > 1:
            text = f"{len(indexes):,} stops, {format_count(len(session.selection.ids), 'photo')}. {text}"
        self._explanation_label.setText(text)
        self._accept_button.setVisible(can_accept)
        self._reject_button.setVisible(stop.is_estimated)
        is_accept_recommended = location is not None and not location.is_wide_estimate
        set_role(self._accept_button, "primary" if is_accept_recommended else "")
        set_role(self._move_button, "" if is_accept_recommended else "primary")
        self._request_alternative_labels(estimate)

    def _show_mixed_stops(self, stop_count: int, *, can_accept: bool) -> None:
        """Show the actions for selected stops that have different answers."""
        photo_text = format_count(len(self._session.selection.ids), "photo")
        self.title_label.setText(f"{format_count(stop_count, 'stop')}, {photo_text}")
        self._explanation_label.setText(MIXED_STOPS_TEXT if can_accept else NO_ESTIMATE_TEXT)
        for button in (self._accept_button, self._reject_button):
            button.setVisible(can_accept)
        for button in (self._accept_button, self._move_button):
            set_role(button, "")
        self._request_alternative_labels(None)

    def _request_alternative_labels(self, estimate: LocationEstimate | None) -> None:
        if estimate == self._displayed_estimate:
            return
        self._displayed_estimate = estimate
        for button in self._alternative_buttons:
            button.hide()
        if estimate:
            self._label_queue.replace_pending(
                lambda _: self._build_alternative_labels(estimate), partial(self._show_alternatives, estimate)
            )

    def _build_alternative_labels(self, estimate: LocationEstimate) -> AlternativeLabels:
        """Name the alternatives. One that has the same title as the estimate is named by its distance instead."""
        places, labels = self._session.library.places, {}
        if center := places.find_central_place(estimate.location):
            labels[0] = f"right at {center.name}", ""
        estimate_title = places.format_title(estimate.location)
        for digit, candidate in enumerate(estimate.alternatives[: len(self._alternative_buttons) - 1], 1):
            if (title := places.format_title(candidate.location)) == estimate_title:
                offset_km = float(compute_distance_km(*estimate.location.point, *candidate.location.point))
                title = f"{format_distance(offset_km)} from there"
            labels[digit] = f"or {title.replace('Near ', 'near ', 1)}", f"  {max(candidate.probability, 0.01):.0%}"
        return labels

    def _show_alternatives(self, estimate: LocationEstimate, labels: AlternativeLabels) -> None:
        if estimate != self._displayed_estimate:
            return
        metrics = self.fontMetrics()
        for digit, (text, probability_text) in labels.items():
            key_text = _format_key(self._alternative_actions[digit])
            max_width = self.title_label.width() - metrics.horizontalAdvance(f"{key_text}   {probability_text}") - 8
            short_text = text if metrics.horizontalAdvance(text) <= max_width else text.partition(", ")[0]
            short_text = metrics.elidedText(short_text, Qt.TextElideMode.ElideRight, max_width)
            button = self._alternative_buttons[digit]
            button.setText(escape_mnemonics(f"{key_text}   {short_text}{probability_text}"))
            button.setToolTip(format_tooltip(capitalize_first(text)))
            button.show()


def _format_key(action: QAction) -> str:
    return action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
