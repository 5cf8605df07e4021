"""Notifies the user of restored edits, an incomplete or failed scan, and detected clock errors."""

from PySide6.QtCore import QObject

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.notification_bar import SCAN_ERROR_TOPIC, NotificationBar
from geotagger_desktop.model.clock import ClockCorrection, format_clock_correction
from geotagger_desktop.model.query import PhotoStatus
from geotagger_desktop.model.text import format_count


class NotificationController(QObject):
    def __init__(self, session: DirectorySession, actions: PageActions, notification_bar: NotificationBar) -> None:
        super().__init__(notification_bar)
        self._model, self._filter_model = session.model, session.filter_model
        self._actions, self._bar = actions, notification_bar
        self._may_report_restored_edits = True
        self._reported_corrections: set[ClockCorrection] = set()
        self._model.changed.connect(self._report_clock_corrections)
        self._model.changed.connect(self._report_cancelled_scan)
        self._model.changed.connect(self._report_scan_error)
        self._model.changed.connect(self._report_restored_edits)
        self._model.status_reported.connect(self._dismiss_restored_edits)
        self._filter_model.facets_changed.connect(self._report_restored_edits)

    def _dismiss_restored_edits(self) -> None:
        self._may_report_restored_edits = False
        self._bar.dismiss_notification("restored")

    def _report_restored_edits(self) -> None:
        unsaved_count = self._filter_model.facets.statuses[PhotoStatus.UNSAVED]
        if self._may_report_restored_edits and unsaved_count and not (self._model.is_partial or self._model.is_editing):
            self._may_report_restored_edits = False
            text = f"Your unsaved changes to {format_count(unsaved_count, 'photo')} are still here."
            buttons = {"Save…": self._actions.save.trigger, "Discard…": self._actions.discard.trigger}
            self._bar.show_notification("restored", text, buttons)

    def _report_scan_error(self) -> None:
        if not (message := self._model.scan_error):
            self._bar.dismiss_notification(SCAN_ERROR_TOPIC)
        elif not self._bar.get_text(SCAN_ERROR_TOPIC):
            message = message.removeprefix(f"{self._model.workspace.directory}: ")
            text = (
                f"This folder cannot be read ({message}). If it is on another drive, connect that. "
                "Unsaved changes wait until it is back."
            )
            self._bar.show_notification(SCAN_ERROR_TOPIC, text, {"Try again": self._actions.reload.trigger})

    def _report_cancelled_scan(self) -> None:
        if not self._model.is_scan_cancelled:
            self._bar.dismiss_notification("partial_scan")
        elif not self._bar.get_text("partial_scan"):
            buttons = {"Read the rest": self._actions.reload.trigger}
            self._bar.show_notification("partial_scan", "Only part of this folder was read.", buttons)

    def _report_clock_corrections(self) -> None:
        corrections = self._model.geolocation_result.clock_corrections
        detected = [correction for correction in corrections if not correction.is_user_defined]
        if not detected:
            self._bar.dismiss_notification("clocks")
        elif not self._reported_corrections.issuperset(detected):
            self._reported_corrections.update(detected)
            text = (
                f"a clock was corrected: {format_clock_correction(detected[0])}."
                if len(detected) == 1
                else f"{len(detected)} clocks were corrected."
            )
            self._bar.show_notification("clocks", text, {"Camera clocks…": self._actions.edit_clocks.trigger})
