"""The dialog in which the user says which countries photos were taken in."""

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_button, create_label, create_row
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count

HINT = "Guesses are made again inside these countries. Positions that are already stored do not change."


class CountriesDialog(BaseDialog):
    """Applies to the current photo's trip, to all photos shown, or to the selection."""

    def __init__(self, session: DirectorySession, parent: QWidget) -> None:
        super().__init__(parent, "Which countries was this in?", "Guess again")
        self._session, self._review = session, session.library.review
        self._targets = _list_targets(session)
        self.target_box = QComboBox()
        self.target_box.setAccessibleName("Photos")
        self.target_box.addItems([f"{name} ({format_count(len(ids), 'photo')})" for name, ids in self._targets])
        self.field = QLineEdit(placeholderText="For example Thailand and Vietnam")
        self.field.setAccessibleName("Countries")
        self._status_label = create_label(role="muted", wrap=True)
        self._remove_button = create_button("Remove the limit", self._remove_restriction, "link")
        self._remove_button.setAutoDefault(False)
        hint_label, remove_row = create_label(HINT, "muted", wrap=True), create_row(self._remove_button, None)
        self.add_items(hint_label, self.target_box, self.field, self._status_label, remove_row)
        self.target_box.currentIndexChanged.connect(self._show_restrictions)
        self._show_restrictions()
        self.field.setFocus()

    def submit(self) -> None:
        if not (codes := self._review.parse_countries(self.field.text())):
            raise InvalidValueError("countries", self.field.text(), "type at least one country")
        self._submit_codes(codes)

    def _get_photo_ids(self) -> list[PhotoId]:
        return self._targets[self.target_box.currentIndex()][1]

    def _show_restrictions(self) -> None:
        restrictions = self._review.list_restrictions(self._get_photo_ids())
        lines = [
            f"{format_count(len(each.photo_ids), 'photo')}: {', '.join(each.country_names)}" for each in restrictions
        ]
        self._status_label.setText("\n".join(["Limited now:", *lines]))
        self._status_label.setVisible(bool(restrictions))
        self._remove_button.setVisible(bool(restrictions))
        if not self.field.isModified():
            self.field.setText(", ".join(restrictions[0].country_names) if restrictions else "")

    def _remove_restriction(self) -> None:
        self._submit_codes(frozenset())
        self.accept()

    def _submit_codes(self, codes: frozenset[str]) -> None:
        review, photo_ids = self._review, self._get_photo_ids()
        self._session.model.submit_change(lambda workspace: review.set_countries(workspace, photo_ids, codes))


def _list_targets(session: DirectorySession) -> list[tuple[str, list[PhotoId]]]:
    """Return the name and the photo ids of each choice, the default first.

    Trips are detected from the estimates that are about to be replaced, so one is the default only in the library.
    """
    selection = session.selection
    targets = [("All photos shown", session.filter_model.listing.photo_ids.tolist())]
    if selection.ids:
        for trip in session.library.trips.list_trips(session.model.listing):
            if (trip.photo_ids == selection.current_id).any():
                index = 1 if session.workspace.directory else 0
                targets.insert(index, (f"The trip “{trip.name}”", trip.photo_ids.tolist()))
        targets.append(("The selection", selection.ordered_ids))
    return targets
