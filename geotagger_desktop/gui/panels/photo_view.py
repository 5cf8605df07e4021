"""Shows the current photo at the widget's size. Its thumbnail is shown until the photo is decoded."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.images import convert_to_qimage
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.images import THUMBNAIL_SIZE
from geotagger_desktop.model.progress import ProgressCallback

DECODE_DELAY_MS = 60


class _DecodedPhoto(NamedTuple):
    fingerprint: str
    max_size: int
    image: QImage


class PhotoView(QWidget):
    def __init__(self, session: DirectorySession, background_role: str) -> None:
        """`background_role` is the name of a field of `ThemeColors`."""
        super().__init__()
        self._session, self._background_role = session, background_role
        self._decode_queue = SerialJobQueue(self, lambda _: None)  # The details panel shows an unreadable file's error.
        self._decoded: _DecodedPhoto | None = None
        self._decode_timer = QTimer(self, singleShot=True, interval=DECODE_DELAY_MS)
        self._decode_timer.timeout.connect(self._start_decoding)
        self.setAccessibleName("Preview")
        session.selection.changed.connect(self._schedule_decoding)

    def get_image(self) -> QImage | None:
        """Return the best image of the current photo that is available now."""
        if not (current := self._session.current_photo):
            return None
        if self._decoded and self._decoded.fingerprint == current.photo.fingerprint:
            return self._decoded.image
        thumbnail = self._session.thumbnails.get_pixmap(current.id, self)
        return thumbnail.toImage() if thumbnail else None

    def _schedule_decoding(self) -> None:
        self.update()
        self._decode_timer.start()

    def _start_decoding(self) -> None:
        max_size = round(max(self.width(), self.height()) * self.devicePixelRatioF())
        if not (current := self._session.current_photo) or not self.isVisible() or max_size <= THUMBNAIL_SIZE:
            return
        photo, decoded = current.photo, self._decoded

        def decode_photo(_: ProgressCallback) -> _DecodedPhoto:
            image = convert_to_qimage(self._session.library.images.load_preview(photo, max_size))
            return _DecodedPhoto(photo.fingerprint, max_size, image)

        if not decoded or decoded.fingerprint != photo.fingerprint or decoded.max_size < max_size:
            self._decode_queue.replace_pending(decode_photo, self._show_decoded)

    def _show_decoded(self, decoded: _DecodedPhoto) -> None:
        self._decoded = decoded
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._schedule_decoding()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._schedule_decoding()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(getattr(get_theme_colors(), self._background_role)))
            if image := self.get_image():
                target_rect = QRect(QPoint(), image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
                target_rect.moveCenter(self.rect().center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(target_rect, image)
            elif (current := self._session.current_photo) and self._session.thumbnails.has_failed(current.photo):
                painter.setPen(QColor(get_theme_colors().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "This file's picture cannot be shown")
