"""The line that says which photos an edit changes while a collapsed stack is selected."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_button, create_label, create_row, set_role
from geotagger_desktop.model.text import format_count


class StackBar(QFrame):
    """It is visible whenever photos are stacked, so that the layout does not shift with the selection."""

    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._session = session
        self._label = create_label()
        self._label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._button = create_button("Select whole stack", session.stacks.select_hidden_members, "link")
        self._button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        layout = create_row(self._label, self._button)
        layout.setStretchFactor(self._label, 1)
        layout.setContentsMargins(14, 0, 8, 0)
        self.setLayout(layout)
        self.setFixedHeight(self.fontMetrics().height() + 13)
        for signal in (session.selection.changed, session.filter_model.listing_changed, session.stacks.changed):
            signal.connect(self._update_text)
        self.setHidden(True)

    def _update_text(self) -> None:
        session = self._session
        self.setVisible(session.stacks.is_enabled)
        if hidden_count := len(session.stacks.find_hidden_ids(session.selection.ids)):
            self._label.setText(
                f"Edits skip {format_count(hidden_count, 'photo')} in the selected stacks. S shows them."
            )
        else:
            hidden_total = len(session.filter_model.matching_listing) - len(session.filter_model.listing)
            self._label.setText(f"Stacks hide {format_count(hidden_total, 'photo')}.")
        set_role(self, "banner" if hidden_count else "bottom")
        set_role(self._label, "" if hidden_count else "muted")
        self._button.setVisible(hidden_count > 0)
