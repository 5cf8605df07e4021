"""Offers the text encoder, keeps a search as a collection or a tag, and fits the map to the matches."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.dialogs.base import TextPromptDialog
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.panels.filter_bar import FilterBar
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import ClickHandler
from geotagger_desktop.gui.widgets.notification_bar import NotificationBar
from geotagger_desktop.model.edits import AddTags
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.reducers.keywords import parse_tag
from geotagger_desktop.model.search import SearchResult
from geotagger_desktop.model.text import format_count

TEXT_ENCODER_TOPIC = "text_encoder"
MAX_FITTED_POINTS = 2_000


class SearchController(QObject):
    def __init__(
        self,
        session: DirectorySession,
        filter_bar: FilterBar,
        map_view: MapView,
        notification_bar: NotificationBar,
        page: QWidget,
    ) -> None:
        super().__init__(page)
        self._session, self._filter_model, self._library = session, session.filter_model, session.library
        self._map_view, self._notification_bar, self._page = map_view, notification_bar, page
        self._download_queue = SerialJobQueue(self, self._show_download_error)
        self._download_queue.job_started.connect(session.model.job_started)
        filter_bar.summary.model_requested.connect(self._offer_download)
        filter_bar.summary.collection_requested.connect(self._prompt_collection_name)
        filter_bar.summary.tag_requested.connect(self._prompt_tag)
        self._filter_model.filter_applied.connect(self._fit_map)

    def _fit_map(self) -> None:
        """Show every match that has a position, unless the map itself is the filter."""
        photos = self._filter_model.listing.photos
        rows = photos.compress(photos["origin"] > 0)
        if len(rows) and not self._filter_model.query.bounds and not self._session.selection.ids:
            extremes = [function(rows[name]) for name in ("lat", "lon") for function in (np.argmin, np.argmax)]
            rows = np.concatenate([rows[:: len(rows) // MAX_FITTED_POINTS + 1], rows[extremes]])
            self._map_view.fit_points(list(map(Point, rows["lat"].tolist(), rows["lon"].tolist(), strict=True)))

    def _offer_download(self) -> None:
        if self._library.is_offline:
            text = "Searching by description takes a text model, which cannot be downloaded in offline mode."
            self._notification_bar.show_notification(TEXT_ENCODER_TOPIC, text)
            return
        text = (
            "Find photos by describing them, in any language? That takes a text model, a one-time download of "
            f"{self._library.search.model_download_size / 1e6:,.0f} MB from huggingface.co. "
            "It runs on this computer, and no photo or search leaves it."
        )
        buttons: dict[str, ClickHandler] = {"Download": self._start_download, "Not now": lambda: None}
        self._notification_bar.show_notification(TEXT_ENCODER_TOPIC, text, buttons)

    def _start_download(self) -> None:
        if not self._download_queue.is_busy:
            self._download_queue.enqueue(
                self._library.search.download_model, lambda _: self._filter_model.refresh_listing()
            )

    def _show_download_error(self, message: str) -> None:
        text = f"The text model was not downloaded: {message}"
        self._notification_bar.show_notification(TEXT_ENCODER_TOPIC, text, {"Try again": self._start_download})

    def _prompt_collection_name(self) -> None:
        query, result = self._filter_model.query, self._filter_model.result
        result = SearchResult(self._filter_model.matching_listing.photo_ids) if result is None else result

        def create_collection(name: str) -> None:
            self._library.search.save_as_collection(self._session.workspace, name, query, result)
            summary = self._library.collections.get_collection(name).summary
            self._session.model.status_reported.emit(f'Saved the collection "{name}": {summary}')
            self._session.model.changed.emit()

        hint = (
            f"Name the collection. A search by filters stays up to date. A search by description keeps the "
            f"{format_count(len(result), 'photo')} found now."
        )
        self._open_prompt("Save as a collection", hint, "Save", create_collection)

    def _prompt_tag(self) -> None:
        photo_ids = self._filter_model.matching_listing.photo_ids.tolist()
        add_tag = partial(self._session.model.submit_edit, "Add tag", photo_ids)
        hint = f"Add this tag to the {format_count(len(photo_ids), 'photo')} found. Nothing is written until you save."
        self._open_prompt("Tag these photos", hint, "Add tag", lambda text: add_tag(AddTags((parse_tag(text),))))

    def _open_prompt(self, title: str, hint: str, ok_text: str, on_submit: Callable[[str], object]) -> None:
        dialog = TextPromptDialog(self._page, title, hint, ok_text, on_submit)
        dialog.field.setText(self._filter_model.query.text)
        dialog.field.selectAll()
        dialog.open()
