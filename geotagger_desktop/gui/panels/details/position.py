"""The section of the details panel that shows the selection's position and its origin."""

from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.panels.details.field import MetadataField
from geotagger_desktop.gui.panels.details.summary import SelectionSummary
from geotagger_desktop.gui.panels.details.text_fields import PLACE_FIELDS, TextFieldForm
from geotagger_desktop.gui.view_models.formatting import (
    ACCEPTED_REGION_TEXT,
    ORIGIN_LABELS,
    capitalize_first,
    format_origin,
    format_radius_95,
)
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_action_button, create_column, create_label, create_row
from geotagger_desktop.model.coordinates import format_position
from geotagger_desktop.model.edits import ClearLocation
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import get_accepted_region


class PositionSection(QWidget):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._session = session
        self._place_label, self._origin_label = create_label(wrap=True), create_label(role="muted", wrap=True)
        self.field = MetadataField("Position", "A place, coordinates or a map link", self._set_position)
        self.name_form = TextFieldForm(session, PLACE_FIELDS)
        map_button = create_action_button(actions.show_on_map, "Show on map", "link")
        heading = create_row(create_label("PLACE", "section"), None, map_button)
        self.setLayout(
            create_column(heading, self._place_label, self._origin_label, 2, self.field, self.name_form, spacing=3)
        )

    def show_summary(self, summary: SelectionSummary) -> None:
        origins = summary.origin_counts.keys()
        self._place_label.setText(summary.place_text + "?" * (origins == {LocationOrigin.ESTIMATED}))
        self._origin_label.setText(self._format_origins(summary))
        self._origin_label.setVisible(bool(self._origin_label.text()))
        self.name_form.show_summary(summary)
        # The coordinates of an estimate are not shown, because they would look like a stored position.
        fallback_text = "" if origins <= {None, LocationOrigin.ESTIMATED} else None
        self.field.show_value(summary.photo_ids, format_position(summary.point) if summary.point else fallback_text)

    def _format_origins(self, summary: SelectionSummary) -> str:
        if len(summary.origin_counts) > 1:
            return " · ".join(
                f"{ORIGIN_LABELS[origin] if origin else 'No position'}: {count:,}"
                for origin, count in summary.origin_counts.most_common()
            )
        estimate = self._session.current_estimate
        if not (location := estimate.location if estimate else summary.current_photo.location):
            return ACCEPTED_REGION_TEXT if get_accepted_region(summary.current_photo.photo.metadata) else ""
        text = format_origin(location)
        if len(summary.photo_ids) == 1 and (altitude_m := summary.current_photo.photo.metadata.altitude_m) is not None:
            text += f" · altitude {round(altitude_m):,} m"
        if estimate:
            text = f"Guess · 95% sure within {format_radius_95(self._session.get_selection_radius_95_km())}"
            text += "" if self._session.model.has_final_estimates else " (preliminary)"
        return f"{text}\n{capitalize_first(format_explanation(location.reason))}" if location.reason else text

    def _set_position(self, photo_ids: frozenset[PhotoId], text: str) -> None:
        if text:
            self._session.set_location(self._session.library.places.parse_location(text), photo_ids)
        else:
            self._session.model.submit_edit("Clear position", photo_ids, ClearLocation())
