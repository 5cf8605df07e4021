"""Carries out Save, Undo Last Save and Discard."""

__lazy_modules__ = ["geotagger_desktop.gui.dialogs.save"]

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.dialogs.base import FailuresDialog
from geotagger_desktop.gui.dialogs.save import SaveDialog
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import ask_confirmation
from geotagger_desktop.gui.widgets.notification_bar import NotificationBar
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.query import PhotoStatus
from geotagger_desktop.model.save_plan import SavePlan
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.write_reports import SaveReport, UndoReport, WriteSummary

type QuitCallback = Callable[[], object]


class SaveController(QObject):
    def __init__(
        self, session: DirectorySession, actions: PageActions, notification_bar: NotificationBar, page: QWidget
    ) -> None:
        super().__init__(page)
        self._session, self._actions, self._notification_bar, self._page = session, actions, notification_bar, page
        self._workspace, self._model = session.workspace, session.model
        self._scope_text = "this folder" if self._workspace.directory else "the whole library"
        actions.save.triggered.connect(lambda: self.request_save())
        actions.undo_save.triggered.connect(self._request_undo_save)
        actions.discard.triggered.connect(self._confirm_discard)

    @property
    def is_showing_failures(self) -> bool:
        return any(dialog.isVisible() for dialog in self._page.findChildren(FailuresDialog))

    def request_save(self, on_quit: QuitCallback | None = None) -> None:
        """Show the save dialog. A closing window passes `on_quit`, which is called unless there is a report to show."""
        if focused_widget := self._page.focusWidget():
            # Text that is still being typed becomes an edit when its field loses the focus.
            focused_widget.clearFocus()
            focused_widget.setFocus()

        def build_plan(_: ProgressCallback) -> tuple[SavePlan, dict[str, int], int]:
            plan = self._workspace.plan_save()
            return plan, plan.summary, len(self._workspace.build_clock_edits())

        self._model.submit_read(build_plan, lambda result: self._confirm_save(*result, on_quit))

    def _confirm_save(
        self, plan: SavePlan, summary: dict[str, int], clock_edit_count: int, on_quit: QuitCallback | None
    ) -> None:
        if not plan.changes and clock_edit_count and not on_quit:
            text = f"Nothing else is unsaved. This changes the dates of {format_count(clock_edit_count, 'photo')}."
            write_dates = partial(self._write_sidecars, True, None)
            ask_confirmation(self._page, "Write the corrected times as dates?", text, "Write Dates", write_dates)
        elif not plan.changes:
            self._model.status_reported.emit("Everything is saved")
            if on_quit:
                self._model.call_after_edits(on_quit)
        elif not any(dialog.isVisible() for dialog in self._page.findChildren(SaveDialog)):
            estimate_count = self._session.filter_model.facets.statuses[PhotoStatus.ESTIMATED]
            dialog = SaveDialog(
                self._page, self._workspace.directory or Path(self._workspace.name), plan, summary, estimate_count
            )
            dialog.accepted.connect(lambda: self._write_sidecars(dialog.clock_checkbox.isChecked(), on_quit))
            if clock_edit_count:
                dialog.show_clock_option(clock_edit_count)
            if on_quit:
                dialog.add_quit_button(on_quit)
            dialog.open()

    def _write_sidecars(self, apply_clocks: bool, on_quit: QuitCallback | None) -> None:
        def save_edits(progress: ProgressCallback) -> SaveReport:
            if apply_clocks:
                self._workspace.edit_each(self._workspace.build_clock_edits(), label="Apply clock corrections")
            return self._workspace.save(progress)

        self._model.submit_write(save_edits, partial(self._show_save_report, on_quit))

    def _show_save_report(self, on_quit: QuitCallback | None, report: SaveReport) -> None:
        if on_quit and not report.failures and not report.notes:
            self._model.call_after_edits(on_quit)
        self._model.update_analysis()
        self._notification_bar.dismiss_notification("saved")
        self._model.status_reported.emit(f"Saved {format_count(len(report.written), 'sidecar')}")
        if report.notes:
            buttons = {"Export copies…": self._actions.export.trigger} if report.needs_export else {}
            self._notification_bar.show_notification("saved", " ".join(report.notes), buttons)
        if report.failures:
            title = f"{format_count(len(report.failures), 'file')} could not be saved"
            hint = "Their changes are kept. Put the cause right and save again."
            FailuresDialog(self._page, title, hint, report.failures).open()

    def _request_undo_save(self) -> None:
        library, directory = self._session.library, self._workspace.directory
        self._model.submit_read(lambda _: library.find_last_write(directory), self._confirm_undo_save)

    def _confirm_undo_save(self, last_write: WriteSummary | None) -> None:
        """Name the write in the question, because a command or another window may have made the latest one."""
        if not last_write:
            self._show_undo_report(None)
            return
        count_text = format_count(last_write.sidecar_count, "sidecar")
        text = (
            f"“{last_write.label}” of {last_write.written_at:%Y-%m-%d %H:%M} wrote {count_text} "
            f"in {self._scope_text}. What it changed goes back to how it was."
        )
        undo_save = partial(self._model.submit_write, self._workspace.undo_last_write, self._show_undo_report)
        ask_confirmation(self._page, "Undo the last save?", text, "Undo Save", undo_save)

    def _show_undo_report(self, report: UndoReport | None) -> None:
        self._model.update_analysis()
        text = str(report) if report else f"There is no save to undo in {self._scope_text}."
        self._notification_bar.show_notification("saved", text)
        if report and report.failures:
            title = f"{format_count(len(report.failures), 'file')} could not be restored"
            FailuresDialog(self._page, title, "Put the cause right and undo again.", report.failures).open()

    def _confirm_discard(self) -> None:
        def discard_edits() -> None:
            model = self._model
            model.submit_write(
                lambda _: self._workspace.discard(), lambda _: model.status_reported.emit("Changes discarded")
            )

        text = f"Every change in {self._scope_text} since the last save is dropped. This cannot be undone."
        ask_confirmation(self._page, "Discard unsaved changes?", text, "Discard", discard_edits)
