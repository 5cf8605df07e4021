"""The tool bar above the panels and the status bar below them."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.dialogs.base import FailuresDialog
from geotagger_desktop.gui.jobs import BackgroundJob
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    JobProgressBar,
    create_action_button,
    create_button,
    create_label,
    create_row,
    format_tooltip,
)
from geotagger_desktop.model.query import PhotoStatus
from geotagger_desktop.model.text import format_count

MESSAGE_TIMEOUT_MS = 5000


class TopBar(QFrame):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._filter_model, self._model = session.filter_model, session.model
        self._navigation = session.navigation
        self.title_label = create_label(session.workspace.name, "title")
        self.title_label.setToolTip(format_tooltip(str(session.workspace.directory or "")))
        self.title_label.setMinimumWidth(40)
        self._navigation.selection_changed.connect(self._update_title)
        self.count_label = create_label(role="muted")
        self.save_button = create_action_button(actions.save, "Save", "primary")
        self.save_button.setMinimumWidth(84)
        items = (
            *(_create_tool_button(actions.toggle_sidebar), 6, self.title_label, 6, self.count_label, None),
            *(_create_tool_button(actions.undo), _create_tool_button(actions.redo), 10),
            *(_create_tool_button(actions.manage_collections), _create_tool_button(actions.export), 10),
            *(self.save_button, 4, _create_tool_button(actions.toggle_details)),
        )
        self.setLayout(create_row(*items, spacing=3, margin=6))
        self.setProperty("role", "top")
        for signal in (self._filter_model.listing_changed, self._filter_model.facets_changed, self._model.changed):
            signal.connect(self._update_counts)

    def _update_title(self) -> None:
        self.title_label.setText(
            " › ".join(filter(None, (self._model.workspace.name, self._navigation.selected_label)))
        )

    def _update_counts(self) -> None:
        filter_model = self._filter_model
        total_text = format_count(len(filter_model.full_listing), "photo") + " so far" * self._model.is_partial
        match_text = f"{len(filter_model.matching_listing):,} of " if filter_model.is_filtered else ""
        self.count_label.setText(match_text + total_text)
        unsaved_count = filter_model.facets.statuses[PhotoStatus.UNSAVED]
        self.save_button.setText(f"Save {format_count(unsaved_count, 'photo')}" if unsaved_count else "Save")


class StatusBar(QFrame):
    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._filter_model, self._model = session.filter_model, session.model
        self.message_label, self.progress_bar = create_label(role="muted"), JobProgressBar()
        self.message_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.failures_button = create_button("", self._show_failures, "link")
        self.failures_button.hide()
        self.offline_label = create_label(role="muted")
        self.resume_button = create_button("Analysis is paused · Resume", self._model.resume_analysis, "link")
        self._message_timer = QTimer(self, singleShot=True, interval=MESSAGE_TIMEOUT_MS)
        self._message_timer.timeout.connect(self._update_counts)
        layout = create_row(self.offline_label, self.failures_button, self.resume_button, self.progress_bar)
        layout.insertWidget(0, self.message_label, 1)
        layout.setContentsMargins(14, 0, 8, 0)
        self.setLayout(layout)
        self.setFixedHeight(self.fontMetrics().height() + 13)
        self.setProperty("role", "bottom")
        self._model.job_started.connect(self.progress_bar.track_job)
        self._model.status_reported.connect(self._show_message)
        self._model.changed.connect(self._update_counts)
        self._filter_model.facets_changed.connect(self._update_counts)
        self._model.changed.connect(self._update_offline_label)
        self._model.pause_toggled.connect(self.resume_button.setVisible)
        self.resume_button.setVisible(self._model.is_analysis_paused)
        if not session.workspace.directory:
            self._model.analysis_job_started.connect(self._offer_pause)

    def _offer_pause(self, job: BackgroundJob) -> None:
        self.progress_bar.set_pause_handler(job, self._model.pause_analysis)

    def _update_offline_label(self) -> None:
        paths = sorted(self._model.offline_directories)
        subject = f"“{paths[0].name or paths[0]}” is" if len(paths) == 1 else f"{len(paths)} folders are"
        self.offline_label.setText(f"{subject} offline" if paths else "")
        hint = "These are on drives that are not connected. Changes to their photos can be saved once they are back."
        self.offline_label.setToolTip(format_tooltip("\n".join([hint, *map(str, paths)])))

    def _show_message(self, text: str) -> None:
        self.message_label.setText(text)
        self._message_timer.start()

    def _update_counts(self) -> None:
        statuses, failure_count = self._filter_model.facets.statuses, len(self._model.failures)
        self.failures_button.setText(f"{format_count(failure_count, 'file')} could not be read")
        self.failures_button.setVisible(failure_count > 0)
        if not self._message_timer.isActive():
            counts = {
                "located": statuses[PhotoStatus.LOCATED],
                "with no position": statuses[PhotoStatus.NO_POSITION],
                "of them guessed": statuses[PhotoStatus.ESTIMATED],
            }
            self.message_label.setText(" · ".join(f"{count:,} {text}" for text, count in counts.items() if count))

    def _show_failures(self) -> None:
        hint = "They are left as they are, and the other photos are not affected."
        FailuresDialog(self, "Files that could not be read", hint, self._model.failures).open()


def _create_tool_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setAccessibleName(action.iconText())
    button.setIconSize(QSize(20, 20))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    button.setProperty("role", "quiet")
    return button
