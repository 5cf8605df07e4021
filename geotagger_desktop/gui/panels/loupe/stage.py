"""The canvas of the current photo and, in a comparison, that of the pinned photo beside it."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.panels.loupe.canvas import PhotoCanvas
from geotagger_desktop.gui.panels.loupe.image_loader import ImageLoader, ImageRequest
from geotagger_desktop.gui.panels.loupe.zoom import ZoomModel
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_row
from geotagger_desktop.model.images import FULL_RESOLUTION
from geotagger_desktop.model.photo import PhotoId

FIT_PREFETCH_OFFSETS = (1, -1, 2)
ZOOM_PREFETCH_OFFSETS = (1, -1)


class PhotoStage(QWidget):
    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self.zoom, self.loader = ZoomModel(self), ImageLoader(session.library, self)
        self.canvases = [PhotoCanvas(session, self.loader, self.zoom) for _ in range(2)]
        self._current_side = 0
        self._request_timer = QTimer(self, singleShot=True, interval=0)
        self._request_timer.timeout.connect(self._request_images)
        layout = create_row(spacing=2)
        for canvas in self.canvases:
            layout.addWidget(canvas, 1)
            canvas.activated.connect(self._selection.set_current)
            canvas.resized.connect(self._request_timer.start)
        self.setLayout(layout)
        self._selection.changed.connect(self._assign_photos)
        for signal in (self.zoom.changed, session.model.changed, session.filter_model.listing_changed):
            signal.connect(self._request_timer.start)

    @property
    def current_canvas(self) -> PhotoCanvas:
        return self.canvases[self._current_side]

    def _assign_photos(self) -> None:
        """Show the current and the pinned photo. A comparison starts with the current photo at the right."""
        if not self.isVisible():
            return
        current_id, pinned_id = self._selection.current_id, self._selection.pinned_id
        shown_ids = [canvas.photo_id for canvas in self.canvases]
        if pinned_id is None:
            self._current_side = 0
        elif shown_ids[1] is None:
            self._current_side = 1
        elif current_id in shown_ids:
            self._current_side = shown_ids.index(current_id)
        self.current_canvas.show_photo(current_id)
        self.canvases[1 - self._current_side].show_photo(pinned_id)
        self.canvases[1].setVisible(pinned_id is not None)
        self._request_timer.start()

    def _request_images(self) -> None:
        if not self.isVisible():
            self.loader.request_images((), ())
            return
        selection, fit_size = self._selection, self.current_canvas.fit_decode_size
        visible_ids = [selection.current_id, selection.pinned_id]
        visible = self._build_requests(visible_ids, fit_size)
        prefetched = self._build_requests([*map(selection.get_neighbor_id, FIT_PREFETCH_OFFSETS)], fit_size)
        if self.zoom.is_zoomed:
            visible += self._build_requests(visible_ids, FULL_RESOLUTION)
            prefetched += self._build_requests(
                [*map(selection.get_neighbor_id, ZOOM_PREFETCH_OFFSETS)], FULL_RESOLUTION
            )
        self.loader.request_images(visible, prefetched)

    def _build_requests(self, photo_ids: list[PhotoId | None], max_size: int) -> list[ImageRequest]:
        model = self._session.model
        states = model.get_photos([photo_id for photo_id in photo_ids if photo_id is not None]).values()
        return [ImageRequest(state.photo, max_size) for state in states if not model.is_offline(state.photo)]

    def showEvent(self, event: QShowEvent) -> None:
        self._assign_photos()

    def hideEvent(self, event: QHideEvent) -> None:
        """Free the images and end the zoom, unless the window is only being minimised."""
        if not event.spontaneous():
            self.zoom.set_zoomed(False)
            self.canvases[1].show_photo(None)
            self._request_timer.start()
