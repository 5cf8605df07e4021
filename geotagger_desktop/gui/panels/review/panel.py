"""The list of stops above the review card of the selected stop."""

from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.controllers.review_controller import ReviewController
from geotagger_desktop.gui.panels.review.analysis_warning import AnalysisWarning
from geotagger_desktop.gui.panels.review.review_card import ReviewCard
from geotagger_desktop.gui.panels.review.stop_list import StopList
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    create_action_button,
    create_column,
    create_label,
    create_row,
)
from geotagger_desktop.model.text import format_count


class ReviewPanel(QWidget):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._filter_model = session.filter_model
        ReviewController(session, actions, self)
        self.stop_list = StopList(session)
        self.review_card = ReviewCard(session, actions)
        self._progress_label = create_label(role="muted")
        heading = create_row(self._progress_label, None, create_action_button(actions.next_stop, "Next", "link"))
        heading.setContentsMargins(14, 4, 8, 0)
        button_row = create_row(
            create_action_button(actions.accept_within, "Accept within…", "link"),
            None,
            create_action_button(actions.set_countries, "Countries…", "link"),
            None,
            create_action_button(actions.tag_all, "Tag all", "link"),
            spacing=0,
        )
        warning = AnalysisWarning(session, self, margin=6)
        footer = create_column(warning, self.review_card, button_row, spacing=4, margin=8)
        self.setLayout(create_column(heading, self.stop_list, footer, spacing=2))
        self._filter_model.listing_changed.connect(self._update_progress)

    def _update_progress(self) -> None:
        listing, unreviewed_count = self._filter_model.listing, len(self._filter_model.unreviewed_stop_indexes)
        total_text = format_count(len(listing.stops), "stop")
        if not listing:
            self._progress_label.clear()
        elif self._filter_model.is_flat:
            self._progress_label.setText("Sort by Oldest first to review")
        elif listing.is_provisional:
            self._progress_label.setText("Finding places…")
        elif unreviewed_count:
            self._progress_label.setText(f"{unreviewed_count:,} of {total_text} to review")
        else:
            self._progress_label.setText(f"{total_text}, none to review")
