"""The details panel, which shows and edits the selection's metadata."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QStackedWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.panels.details.field import MetadataField
from geotagger_desktop.gui.panels.details.file_details import format_file_details
from geotagger_desktop.gui.panels.details.overview import DirectoryOverview
from geotagger_desktop.gui.panels.details.position import PositionSection
from geotagger_desktop.gui.panels.details.rating import RatingSection
from geotagger_desktop.gui.panels.details.summary import SelectionSummary, summarize_selection
from geotagger_desktop.gui.panels.details.tags import TagsSection
from geotagger_desktop.gui.panels.details.text_fields import DESCRIPTION_FIELDS, TextFieldForm
from geotagger_desktop.gui.panels.photo_view import PhotoView
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    create_action_button,
    create_column,
    create_label,
    create_row,
    wrap_layout,
)
from geotagger_desktop.model.clock import find_clock_correction, format_shift
from geotagger_desktop.model.date_parsing import parse_typed_date
from geotagger_desktop.model.edits import SetCaptureTime
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count


class DetailsPanel(QStackedWidget):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._session = session
        self._summary_queue = SerialJobQueue(self, session.model.failed.emit)
        self._title_label, self._subtitle_label = create_label(role="title"), create_label(role="muted")
        self._error_label = create_label(role="error", wrap=True)
        self._file_label = create_label(role="muted", wrap=True)
        self._file_label.setMinimumWidth(1)  # A long lens name must not widen the panel.
        self._clock_label = create_label(role="muted", wrap=True)
        for label in (self._title_label, self._subtitle_label):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        photo_view = PhotoView(session, background_role="window")
        photo_view.setFixedHeight(150)
        self.rating_section = RatingSection(session)
        self.position_section, self.tags_section = PositionSection(session, actions), TagsSection(session, actions)
        self.description_form = TextFieldForm(session, DESCRIPTION_FIELDS)
        self.caption_field = self.description_form.fields["caption"]
        self.date_field = MetadataField("Date", "1974, June 1974 or 21 June 1974", self._set_date)
        clocks_button = create_action_button(actions.edit_clocks, "Camera clocks…", "link")
        date_heading = create_row(create_label("DATE", "section"), None, clocks_button)
        content = create_column(
            photo_view,
            create_column(self._title_label, self._subtitle_label, self._file_label, self._error_label, spacing=1),
            self.rating_section,
            self.position_section,
            self.tags_section,
            create_column(create_label("DESCRIPTION", "section"), self.description_form, spacing=6),
            create_column(date_heading, self.date_field, self._clock_label, spacing=3),
            None,
            spacing=12,
            margin=14,
        )
        self._scroll_area = QScrollArea(widgetResizable=True)
        self._scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll_area.setWidget(wrap_layout(content))
        self._overview = DirectoryOverview(session, actions)
        self.addWidget(self._overview)
        self.addWidget(self._scroll_area)
        self.setMinimumWidth(250)
        self.setAccessibleName("Details")
        for signal in (session.selection.changed, session.model.changed, session.model.listing_changed):
            signal.connect(self._request_summary)

    def focus_tag_field(self) -> None:
        self.setCurrentWidget(self._scroll_area)
        self._scroll_area.ensureWidgetVisible(self.tags_section.field)
        self.tags_section.field.setFocus()

    def _request_summary(self) -> None:
        session = self._session
        if current := session.current_photo:
            listing, photo_ids = session.model.listing, session.selection.ids
            summarize = partial(summarize_selection, session.library, session.workspace, listing, photo_ids, current)
            self._summary_queue.replace_pending(lambda _: summarize(), self._show_summary)
        else:
            self.setCurrentWidget(self._overview)

    def _show_summary(self, summary: SelectionSummary) -> None:
        if summary.photo_ids != self._session.selection.ids:
            return
        photo, photo_count = summary.current_photo.photo, len(summary.photo_ids)
        if photo_count == 1:
            companions = [f"with {file.path.suffix[1:].upper()}" for file in photo.files[1:]]
            title, subtitle = photo.path.name, " · ".join([photo.camera or "Unknown camera", *companions])
        else:
            title, subtitle = format_count(photo_count, "photo"), f"{photo.path.name} and others"
        self._title_label.setText(title)
        self._subtitle_label.setText(subtitle)
        self._error_label.setText("\n".join(file.info.error for file in photo.files if file.info.error))
        self._error_label.setVisible(photo_count == 1 and not photo.is_readable)
        self._file_label.setText(format_file_details(photo))
        self._file_label.setVisible(photo_count == 1)
        self.rating_section.show_summary(summary)
        self.position_section.show_summary(summary)
        self.tags_section.show_summary(summary)
        self.description_form.show_summary(summary)
        if capture_time := summary.common_values.get("capture_time"):
            date_text = f"{capture_time.iso_text.replace('T', ' ')} {capture_time.utc_offset_text or ''}".strip()
            self.date_field.show_value(summary.photo_ids, date_text)
        else:
            self.date_field.show_value(summary.photo_ids, None if photo.metadata.capture_time else "")
        correction = find_clock_correction(photo, self._session.model.geolocation_result.clock_corrections)
        shift = correction.shift if correction else None
        self._clock_label.setText(f"Located with its clock corrected by {format_shift(shift)}" if shift else "")
        self.setCurrentWidget(self._scroll_area)

    def _set_date(self, photo_ids: frozenset[PhotoId], text: str) -> None:
        self._session.model.submit_edit("Set date", photo_ids, SetCaptureTime(parse_typed_date(text)))
