"""The page of the details panel for an empty selection: the directory's progress and the next steps."""

from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.panels.review.analysis_warning import AnalysisWarning
from geotagger_desktop.gui.view_models.formatting import ORIGIN_LABELS
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.badges import render_badge
from geotagger_desktop.gui.widgets.factories import (
    create_action_button,
    create_column,
    create_label,
    create_row,
    wrap_layout,
)
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.query import PhotoStatus
from geotagger_desktop.model.text import format_count

LEGEND_LABELS: dict[LocationOrigin | None, str] = dict([*ORIGIN_LABELS.items(), (None, "No position or guess")])
OVERVIEW_HINT = "Choose a stop or some photos to see their place and tags. Nothing is written until you save."
MISSING_ENCODER_TEXT = "Without the image model, landmarks and subjects are not recognised."


class DirectoryOverview(QWidget):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._filter_model = session.filter_model
        self._title_label = create_label(role="title", wrap=True)
        self._progress_bar = QProgressBar(textVisible=False)
        self._progress_bar.setAccessibleName("Photos on the map")
        self._count_labels = {origin: create_label() for origin in LEGEND_LABELS}
        self._review_button = create_action_button(actions.next_stop, "", "primary")
        self._accept_button = create_action_button(actions.accept_within, "Accept the sure guesses…")
        tag_button = create_action_button(actions.tag_all, "Add suggested tags")
        buttons = create_column(
            AnalysisWarning(session, self), self._review_button, self._accept_button, tag_button, spacing=6
        )
        legend = create_column(*map(self._create_legend_row, LEGEND_LABELS))
        download_action = actions.download_encoder
        download_button = create_action_button(download_action, "Get the image model…")
        encoder_box = wrap_layout(
            create_column(create_label(MISSING_ENCODER_TEXT, "muted", wrap=True), download_button)
        )
        download_action.visibleChanged.connect(lambda: encoder_box.setVisible(download_action.isVisible()))
        hint_label = create_label(OVERVIEW_HINT, "muted", wrap=True)
        self._content = wrap_layout(
            create_column(
                self._title_label, self._progress_bar, legend, 6, buttons, hint_label, encoder_box, spacing=12
            )
        )
        self.setLayout(create_column(self._content, None, margin=16))
        self._content.hide()
        self._filter_model.facets_changed.connect(self._update_counts)
        self._filter_model.listing_changed.connect(self._update_counts)

    def _create_legend_row(self, origin: LocationOrigin | None) -> QHBoxLayout:
        badge_label = create_label()
        badge_label.setPixmap(render_badge(origin.value if origin else "nowhere", self.devicePixelRatioF()))
        return create_row(badge_label, create_label(LEGEND_LABELS[origin]), None, self._count_labels[origin])

    def _update_counts(self) -> None:
        facets, unreviewed_count = self._filter_model.facets, len(self._filter_model.unreviewed_stop_indexes)
        photo_count, located_count = facets.origins.total(), facets.statuses[PhotoStatus.LOCATED]
        self._content.setVisible(photo_count > 0)
        self._title_label.setText(f"{located_count:,} of {format_count(photo_count, 'photo')} located")
        self._progress_bar.setRange(0, max(photo_count, 1))
        self._progress_bar.setValue(located_count)
        for origin, label in self._count_labels.items():
            label.setText(f"{facets.origins[origin]:,}")
        self._review_button.setText(f"Review {format_count(unreviewed_count, 'stop')}")
        self._review_button.setVisible(unreviewed_count > 0 and not self._filter_model.full_listing.is_provisional)
        self._accept_button.setVisible(facets.statuses[PhotoStatus.ESTIMATED] > 0)
