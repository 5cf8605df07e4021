"""The warning beside estimates that were computed from an incomplete analysis."""

from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_button, create_column, create_label, create_row

RUNNING_TEXT = "The photos are still being analysed, so these guesses may change."
INTERRUPTED_TEXT = "Not every photo was analysed, so these guesses are preliminary."


class AnalysisWarning(QWidget):
    def __init__(self, session: DirectorySession, parent: QWidget, margin: int = 0) -> None:
        super().__init__(parent)
        self._model, self._filter_model = session.model, session.filter_model
        self._label = create_label(role="estimate", wrap=True)
        self._resume_button = create_button("Analyse the rest", self._model.resume_analysis, "link")
        self.setLayout(create_column(self._label, create_row(self._resume_button, None), spacing=0, margin=margin))
        for signal in (self._model.analysis_changed, self._model.changed, self._filter_model.listing_changed):
            signal.connect(self._update_text)
        self._update_text()

    def _update_text(self) -> None:
        model = self._model
        self._label.setText(
            INTERRUPTED_TEXT if model.is_analysis_interrupted or model.is_scan_cancelled else RUNNING_TEXT
        )
        self._resume_button.setVisible(model.is_analysis_interrupted)
        self.setVisible(not model.has_final_estimates and len(self._filter_model.unreviewed_stop_indexes) > 0)
