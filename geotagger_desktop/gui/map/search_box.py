"""The map's search box. It searches offline on each keystroke, and online only on request."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.dialogs.base import TextPromptDialog
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.settings import load_window_settings, update_window_settings
from geotagger_desktop.gui.widgets.factories import create_column, escape_mnemonics
from geotagger_desktop.gui.widgets.icons import get_icon
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.location import NamedPlace, Point

POPUP_FOCUS_REASON = Qt.FocusReason.PopupFocusReason
MAX_RESULTS = 6
INDEX_POLL_MS = 200
DEFAULT_SERVER_URL = "https://nominatim.openstreetmap.org"


class PlaceSearchBox(QWidget):
    place_selected = Signal(NamedPlace)
    cancelled = Signal()
    failed = Signal(str)

    def __init__(self, library: PhotoLibrary, parent: QWidget, get_center: Callable[[], Point]) -> None:
        """Results near `get_center()` rank higher."""
        super().__init__(parent)
        self._library, self._get_center = library, get_center
        self._index_timer = QTimer(self, interval=INDEX_POLL_MS)
        self._index_timer.timeout.connect(self._repeat_search_after_indexing)
        self._job_queue = SerialJobQueue(self, self._on_search_failed)
        self._places: list[NamedPlace] = []
        self._completed_query: str | None = None
        self._is_enter_pending = False
        self.line_edit = QLineEdit(placeholderText="Search places and streets, or paste coordinates")
        self.line_edit.setAccessibleName("Search for a place")
        self.line_edit.addAction(get_icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.line_edit.installEventFilter(self)
        self.line_edit.textEdited.connect(self._start_search)
        self.result_list = QListWidget()
        self.result_list.setAccessibleName("Places found")
        self.result_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.result_list.setFocusProxy(self.line_edit)
        self.result_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.result_list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.result_list.customContextMenuRequested.connect(self._show_context_menu)
        self.result_list.clicked.connect(self._activate_current_row)
        self.result_list.hide()
        self.setLayout(create_column(self.line_edit, self.result_list, spacing=3))
        self.setFixedWidth(340)
        self.adjustSize()

    def focus_input(self) -> None:
        self.line_edit.selectAll()
        self.line_edit.setFocus()

    def _start_search(self) -> None:
        text, center = self.line_edit.text().strip(), self._get_center()
        self._completed_query, self._is_enter_pending = None, False
        self._index_timer.stop()
        self._job_queue.replace_pending(
            lambda _: self._find_places(text, center), lambda results: self._show_offline_results(text, *results)
        )

    def _find_places(self, text: str, center: Point) -> tuple[list[NamedPlace], list[NamedPlace], bool]:
        """Return the results, all saved places, and whether a map was not yet indexed. It runs on a worker thread."""
        service = self._library.places
        saved_places, was_indexing = service.list_saved_places(), service.is_indexing_maps
        places = service.search_places(text, MAX_RESULTS, center)  # An empty text only starts the indexing.
        return places if text else saved_places, saved_places, was_indexing or service.is_indexing_maps

    def _show_offline_results(
        self, text: str, places: list[NamedPlace], saved_places: list[NamedPlace], is_partial: bool
    ) -> None:
        if is_partial:
            self._index_timer.start()
        self._populate_results(text, places, saved_places, online=False)

    def _repeat_search_after_indexing(self) -> None:
        if not self._library.places.is_indexing_maps:
            self._start_search()

    def _populate_results(
        self, text: str, places: list[NamedPlace], saved_places: list[NamedPlace], *, online: bool
    ) -> None:
        if text != self.line_edit.text().strip():
            return
        self._completed_query, self._places = text, places
        self.result_list.clear()
        for place in places:
            icon_name = "globe" if online else "star" if place in saved_places else "user"
            QListWidgetItem(
                get_icon(icon_name), " · ".join(filter(None, (place.name, place.context))), self.result_list
            )
        if text and not online and not self._library.is_offline:
            QListWidgetItem(get_icon("globe"), f"Search online for “{text}”", self.result_list)
        elif text and not places:
            QListWidgetItem("Nothing found", self.result_list).setFlags(Qt.ItemFlag.NoItemFlags)
        # The online search row is never preselected, so Enter alone sends no request.
        self.result_list.setCurrentRow(0 if places and text else -1)
        row_count = min(self.result_list.count(), MAX_RESULTS + 1)
        self.result_list.setFixedHeight(row_count * self.result_list.sizeHintForRow(0) + 4 if row_count else 0)
        self._set_results_visible(bool(row_count) and (online or self.line_edit.hasFocus()))
        if self._is_enter_pending:
            self._is_enter_pending = False
            self._activate_current_row()

    def _set_results_visible(self, is_visible: bool) -> None:
        self.result_list.setVisible(is_visible)
        self.adjustSize()

    def _activate_current_row(self) -> None:
        row = self.result_list.currentRow()
        if 0 <= row < len(self._places):
            self._set_results_visible(False)
            self.place_selected.emit(self._places[row])
        elif row >= 0:
            self._start_online_search()

    def _start_online_search(self) -> None:
        self._index_timer.stop()
        if not (server_url := load_window_settings(self._library).geocoder_url):
            help_text = "What you typed is sent to this Nominatim server, now and whenever you choose to search online."
            prompt = TextPromptDialog(self.window(), "Search online", help_text, "Search", self._set_server)
            prompt.field.setText(DEFAULT_SERVER_URL)
            prompt.open()
            return
        text = self.line_edit.text().strip()
        self._job_queue.replace_pending(
            lambda _: self._library.places.search_online(text, server_url),
            lambda places: self._populate_results(text, places, [], online=True),
        )
        if item := self.result_list.currentItem():
            item.setText("Searching…")

    def _set_server(self, server_url: str) -> None:
        if not server_url:
            raise InvalidValueError("server URL", server_url, "it must not be empty")
        update_window_settings(self._library, geocoder_url=server_url)
        self._start_online_search()

    def _on_search_failed(self, message: str) -> None:
        self._set_results_visible(False)
        self.failed.emit(f"The search failed: {message}")

    def _show_context_menu(self, point: QPoint) -> None:
        row = self.result_list.indexAt(point).row()
        if 0 <= row < len(self._places) and (place := self._places[row]) in self._library.places.list_saved_places():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction(escape_mnemonics(f"Forget “{place.name}”"), lambda: self._delete_saved_place(place))
            menu.popup(self.result_list.mapToGlobal(point))

    def _delete_saved_place(self, place: NamedPlace) -> None:
        self._library.places.delete_saved_place(place.name)
        self._start_search()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusIn and self.line_edit.text().strip() != self._completed_query:
            self._start_search()
        elif event.type() is QEvent.Type.FocusIn:
            self._set_results_visible(self.result_list.count() > 0)
        elif isinstance(event, QFocusEvent) and event.lostFocus() and event.reason() is not POPUP_FOCUS_REASON:
            self._set_results_visible(False)
        return isinstance(event, QKeyEvent) and event.type() is QEvent.Type.KeyPress and self._handle_key(event.key())

    def _handle_key(self, key: int) -> bool:
        if key in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            row = self.result_list.currentRow() + (1 if key == Qt.Key.Key_Down else -1)
            self.result_list.setCurrentRow(max(0, min(row, self.result_list.count() - 1)))
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._is_enter_pending = self._completed_query is None  # Enter can precede the results.
            if not self._is_enter_pending:
                self._activate_current_row()
        elif key == Qt.Key.Key_Escape:
            self.cancelled.emit()
        else:
            return False
        return True
