"""The dialog that lists, edits and applies the corrections of camera clocks."""

from collections.abc import Callable
from copy import replace
from datetime import timedelta

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem, QWidget

from geotagger_desktop import Workspace
from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.view_models.formatting import capitalize_first
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    create_button,
    create_column,
    create_label,
    create_row,
    create_table,
    wrap_layout,
)
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.clock import ClockCorrection, format_shift, parse_local_time
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, format_explanation
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.time_zones import parse_time_shift

MAX_NOTE_COUNT = 4

type _CorrectionBuilder = Callable[[], ClockCorrection]


def _apply_to_dates(workspace: Workspace) -> ChangeSet:
    return workspace.edit_each(workspace.build_clock_edits(), label="Apply clock corrections")


class ClockCorrectionsDialog(BaseDialog):
    """Shows the open directory's corrections, and builds one from the true time or place of the current photo."""

    def __init__(self, session: DirectorySession, parent: QWidget) -> None:
        super().__init__(parent, "Camera clocks")
        self._session = session
        self._corrections: tuple[ClockCorrection, ...] = ()
        self.correction_table = create_table("Clock corrections", "Camera", "Days", "Correction", "Source")
        self.correction_table.setFixedHeight(110)
        self.shift_field, self.time_field, self.place_field = QLineEdit(), QLineEdit(), QLineEdit()
        self.place_field.setPlaceholderText("A place, coordinates or a map link")
        self._reason_label, self._notes_label = create_label(wrap=True), create_label(role="muted", wrap=True)
        self.remove_button = create_button("Remove", self._remove_selected)
        shift_row = self._create_field_row("Correction", self.shift_field, "Change", self._build_from_shift)
        self._editor = wrap_layout(create_column(self._reason_label, create_row(shift_row, self.remove_button)))
        self.apply_button = create_button("Apply to Dates", lambda: self._submit_change(_apply_to_dates))
        hint = "A correction lines photos up with tracks and other cameras. Apply it and save to change their dates."
        header = create_row(create_label(hint, "muted", wrap=True), self.apply_button)
        self.add_items(wrap_layout(header), self.correction_table, self._editor, self._notes_label, 4)
        self._add_photo_section()
        self.correction_table.currentItemChanged.connect(self._update_editor)
        session.model.changed.connect(self._update_corrections)
        self._update_corrections()
        self._update_editor()
        self.resize(660, self.heightForWidth(660))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Ignore Enter in a text field, which submits that field and must not also close the dialog."""
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or not isinstance(self.focusWidget(), QLineEdit):
            super().keyPressEvent(event)

    def _add_photo_section(self) -> None:
        state = self._session.current_photo
        capture_time = state.photo.metadata.capture_time if state else None
        self.add_items(create_label("SET FROM ONE PHOTO", "section"))
        if not state or not capture_time or capture_time.precision is not TimePrecision.SECOND:
            hint = "Select a photo whose true time or place you know, and come back here."
            self.add_items(create_label(hint, wrap=True))
            return
        photo, reading = state.photo, f"{capture_time.wall_time:%Y-%m-%d %H:%M:%S}"
        summary = f"For {photo.path.name}, the clock of {photo.camera or 'the camera'} read {reading}."
        self.time_field.setText(reading)
        self.add_items(
            create_label(summary, wrap=True),
            self._create_field_row(
                "The time was really", self.time_field, "Set from time", lambda: self._build_from_time(photo)
            ),
            self._create_field_row(
                "Or it was taken at", self.place_field, "Set from place", lambda: self._build_from_place(photo)
            ),
        )

    def _create_field_row(self, title: str, field: QLineEdit, button_text: str, build: _CorrectionBuilder) -> QWidget:
        field.setAccessibleName(title)
        field.returnPressed.connect(lambda: self._set_correction(build))
        label, button = create_label(title), create_button(button_text, lambda: self._set_correction(build))
        label.setMinimumWidth(130)
        button.setMinimumWidth(120)
        return wrap_layout(create_row(label, field, button))

    def _set_correction(self, build: _CorrectionBuilder) -> None:
        try:
            correction = build()
        except GeotaggerError as error:
            self.show_error(capitalize_first(format_error(error)))
        else:
            self._submit_change(lambda workspace: workspace.set_clock_correction(correction))

    def _submit_change(self, change: Callable[[Workspace], ChangeSet]) -> None:
        self.error_label.hide()
        self._session.model.submit_change(change)

    def _remove_selected(self) -> None:
        """Remove a user's correction. An estimated one would be estimated again, so a zero shift overrides it."""
        selected = self._selected_correction
        if selected.is_user_defined:
            self._submit_change(lambda workspace: workspace.remove_clock_correction(selected))
        else:
            self._set_correction(lambda: self._override_selected(timedelta(), ExplanationKind.USER_CONFIRMATION))

    def _override_selected(self, shift: timedelta, reason_kind: ExplanationKind) -> ClockCorrection:
        return replace(self._selected_correction, shift=shift, reason=Explanation(reason_kind), is_user_defined=True)

    def _build_from_shift(self) -> ClockCorrection:
        return self._override_selected(parse_time_shift(self.shift_field.text()), ExplanationKind.USER_SHIFT)

    def _build_from_time(self, photo: Photo) -> ClockCorrection:
        local_time = parse_local_time(self.time_field.text())
        return self._session.library.clocks.build_from_time(photo, self._load_photos(), local_time)

    def _build_from_place(self, photo: Photo) -> ClockCorrection:
        library = self._session.library
        point = library.places.parse_location(self.place_field.text()).point
        return library.clocks.build_from_position(photo, self._load_photos(), point, self._session.model.tracks)

    def _load_photos(self) -> list[Photo]:
        return [state.photo for state in self._session.workspace.search()]

    @property
    def _selected_correction(self) -> ClockCorrection:
        return self._corrections[self.correction_table.currentIndex().row()]

    def _update_corrections(self) -> None:
        result = self._session.model.geolocation_result
        notes = [note for note in result.notes if note.kind is not ExplanationKind.CLOCK_CORRECTED][:MAX_NOTE_COUNT]
        self._notes_label.setText("\n".join(capitalize_first(format_explanation(note)) for note in notes))
        self._notes_label.setVisible(bool(notes))
        self.apply_button.setEnabled(bool(result.clock_corrections))
        if result.clock_corrections == self._corrections:
            return
        self.correction_table.clear()
        self._corrections = result.clock_corrections
        for correction in self._corrections:
            days = " to ".join(dict.fromkeys(map(str, (correction.first_day, correction.last_day))))
            source = "Yours" if correction.is_user_defined else "Found"
            camera = correction.camera or "Unnamed camera"
            QTreeWidgetItem(self.correction_table, [camera, days, format_shift(correction.shift), source])
        for column in range(3):
            self.correction_table.resizeColumnToContents(column)
        if first_item := self.correction_table.topLevelItem(0):
            self.correction_table.setCurrentItem(first_item)

    def _update_editor(self) -> None:
        selected = self._selected_correction if self.correction_table.currentIndex().isValid() else None
        self._editor.setEnabled(selected is not None)
        self._reason_label.setText(
            f"Because {format_explanation(selected.reason)}." if selected else "No clock is being corrected."
        )
        self.shift_field.setText(format_shift(selected.shift) if selected else "")
