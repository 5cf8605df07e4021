"""Carries out the actions that edit photos."""

__lazy_modules__ = ["geotagger_desktop.gui.dialogs.accept_within", "geotagger_desktop.gui.dialogs.clocks"]

from collections.abc import Callable
from copy import replace

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.dialogs.accept_within import AcceptWithinDialog
from geotagger_desktop.gui.dialogs.base import TextPromptDialog
from geotagger_desktop.gui.dialogs.clocks import ClockCorrectionsDialog
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.model.coordinates import format_position, parse_position
from geotagger_desktop.model.edits import ClearLocation, SetTimeZone, ShiftTime
from geotagger_desktop.model.errors import GeotaggerError, InvalidValueError
from geotagger_desktop.model.location import Location, LocationOrigin, NamedPlace
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.time_zones import parse_time_shift, parse_time_zone


class EditController(QObject):
    def __init__(self, session: DirectorySession, actions: PageActions, page: QWidget) -> None:
        super().__init__(page)
        self._session, self._page = session, page
        self._model, self._selection = model, selection = session.model, session.selection
        self._copied_location: Location | None = None
        for action, handler in (
            (actions.undo, lambda: self._run_undo_step(session.workspace.undo, "Undone")),
            (actions.redo, lambda: self._run_undo_step(session.workspace.redo, "Redone")),
            (actions.copy, self._copy_position),
            (actions.paste, self._paste_position),
            (actions.select_all, selection.select_all),
            (actions.select_none, lambda: selection.select_photos(())),
            (actions.accept_within, lambda: AcceptWithinDialog(session, page).open()),
            (actions.clear_position, lambda: model.submit_edit("Clear position", selection.ids, ClearLocation())),
            (actions.save_place, self._prompt_save_place),
            (actions.edit_clocks, lambda: ClockCorrectionsDialog(session, page).open()),
            (actions.shift_time, self._prompt_time_shift),
            (actions.set_time_zone, self._prompt_time_zone),
            (actions.tag_selected, lambda: self._apply_suggestions(selection.ordered_ids)),
            (actions.tag_all, lambda: self._apply_suggestions(session.filter_model.listing.photo_ids.tolist())),
        ):
            action.triggered.connect(handler)

    def _run_undo_step(self, operation: Callable[[], str | None], message_prefix: str) -> None:
        def report_step(step_label: str | None) -> None:
            if step_label:
                self._model.status_reported.emit(f"{message_prefix}: {step_label}")

        self._model.submit_write(lambda _: operation(), report_step)

    def _apply_suggestions(self, photo_ids: list[PhotoId]) -> None:
        self._model.submit_change(lambda workspace: workspace.apply_suggestions(photo_ids), "Choosing tags")

    def _copy_position(self) -> None:
        if (current := self._session.current_photo) and current.location:
            self._copied_location = current.location
            QGuiApplication.clipboard().setText(format_position(current.location.point))
            self._model.status_reported.emit("Position copied")

    def _paste_position(self) -> None:
        """Move the selection to the position on the clipboard. One that was copied in this window keeps its radius."""
        text, copied_location = QGuiApplication.clipboard().text(), self._copied_location
        if copied_location and text == format_position(copied_location.point):
            self._session.set_location(replace(copied_location, origin=LocationOrigin.USER))
            return
        try:
            self._session.set_location(Location(*parse_position(text), LocationOrigin.USER))
        except GeotaggerError as error:
            self._model.failed.emit(f"The clipboard holds no position. {error}")

    def _prompt_save_place(self) -> None:
        if (current := self._session.current_photo) and current.location:
            prompt_save_place(self._session, current.location, self._page)

    def _prompt_time_shift(self) -> None:
        photo_ids = self._selection.ids
        hint = "Changes the capture time that other programs see. For example +1:30, -0:45 or +2d 3:00."

        def shift_time(text: str) -> None:
            self._model.submit_edit("Shift time", photo_ids, ShiftTime(parse_time_shift(text)))

        TextPromptDialog(self._page, "Shift time", hint, "Shift", shift_time).open()

    def _prompt_time_zone(self) -> None:
        photo_ids = self._selection.ids
        hint = "The zone that the camera's clock was set to. For example Europe/Rome, Tokyo or +02:00."

        def set_time_zone(text: str) -> None:
            parse_time_zone(text)
            self._model.submit_edit("Set time zone", photo_ids, SetTimeZone(text))

        TextPromptDialog(self._page, "Set time zone", hint, "Set", set_time_zone).open()


def prompt_save_place(session: DirectorySession, location: Location, parent: QWidget) -> None:
    """Ask for a name, and store `location` under it as a saved place."""

    def save_named_place(name: str) -> None:
        if not name:
            raise InvalidValueError("place name", name, "it must not be empty")
        session.library.places.save_place(NamedPlace(name, location.lat, location.lon, location.radius_km))

    hint = "Saved places come first in the map's search. For example Home, or Grandma's house."
    TextPromptDialog(parent, "Save as a place", hint, "Save", save_named_place).open()
