"""Shows one photo, fitted or at 100%, above a line with its name, rating and label."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from geotagger_desktop.gui.panels.grid.cell import OFFLINE_TEXT, get_label_color
from geotagger_desktop.gui.panels.loupe.image_loader import ImageLoader, LoadedImage
from geotagger_desktop.gui.panels.loupe.zoom import ZoomModel, compute_fitted_rect
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.badges import render_text_badge
from geotagger_desktop.gui.widgets.theme import DARK_THEME, ThemeColors, get_theme_colors
from geotagger_desktop.model.images import FULL_RESOLUTION
from geotagger_desktop.model.metadata import MAX_RATING, REJECTED
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState

DECODE_SIZE_STEP = 512
"""Decode sizes are multiples of this, so that resizing the window rarely decodes again."""
REJECTED_OPACITY = 0.45
CAPTION_MARGIN = 10
_SMOOTH, _IGNORE_RATIO = Qt.TransformationMode.SmoothTransformation, Qt.AspectRatioMode.IgnoreAspectRatio


class PhotoCanvas(QWidget):
    activated = Signal(object)
    """The user pressed on the photo with this id, which was not the current one."""
    resized = Signal()

    def __init__(self, session: DirectorySession, loader: ImageLoader, zoom: ZoomModel) -> None:
        super().__init__()
        self._session, self._loader, self._zoom = session, loader, zoom
        self.photo_id: PhotoId | None = None
        self.is_full_screen = False
        self._drag_position: QPointF | None = None
        self._is_click = False
        self._fitted_image: tuple[int, QImage] | None = None
        """The `cacheKey` of the source image, and that image at the size at which it was last fitted."""
        self.setAccessibleName("Photo")
        self.setMinimumSize(120, 120)
        for signal in (loader.loaded, zoom.changed, session.model.changed, session.selection.changed):
            signal.connect(self._refresh)

    @property
    def fit_decode_size(self) -> int:
        return -(-max(self._device_size.width(), self._device_size.height()) // DECODE_SIZE_STEP) * DECODE_SIZE_STEP

    def show_photo(self, photo_id: PhotoId | None) -> None:
        self.photo_id = photo_id
        self._refresh()

    def get_image(self) -> QImage | None:
        """Return the best image for the zoom state that is available now, which may be the thumbnail."""
        if not (state := self._state):
            return None
        if loaded := self._get_loaded_image(state.photo):
            return loaded.image
        thumbnail = self._session.thumbnails.get_pixmap(state.id, self)
        return thumbnail.toImage() if thumbnail else None

    def get_notice(self) -> str:
        """Return why the image is not what was asked for, or an empty string if it is."""
        if not (state := self._state):
            return ""
        photo, loaded = state.photo, self._get_loaded_image(state.photo)
        suffix = ", so this is its thumbnail" * (not loaded and not self._session.thumbnails.has_failed(photo))
        if self._session.model.is_offline(photo):
            return OFFLINE_TEXT + suffix
        if self._loader.has_failed(photo, self._decode_size):
            return "This file cannot be decoded" + (" at full resolution" if loaded else suffix)
        if not self._zoom.is_zoomed:
            return ""
        if not loaded or loaded.max_size != FULL_RESOLUTION:
            return "Loading full resolution…"
        return "" if loaded.image.size() == loaded.source_size else "Too large to show at full resolution"

    def pan_by(self, offset: QPointF) -> None:
        """Move a zoomed image by `offset` logical pixels."""
        if self._zoom.is_zoomed and (size := self._get_full_size()):
            self._zoom.pan_by(offset * self.devicePixelRatioF(), size, self._device_size)

    @property
    def _state(self) -> PhotoState | None:
        return None if self.photo_id is None else self._session.model.get_photo(self.photo_id)

    @property
    def _caption_height(self) -> int:
        return self.fontMetrics().height() + 12

    @property
    def _device_size(self) -> QSize:
        """The size of the area above the caption, in device pixels."""
        return QSize(self.width(), max(self.height() - self._caption_height, 1)) * self.devicePixelRatioF()

    @property
    def _decode_size(self) -> int:
        return FULL_RESOLUTION if self._zoom.is_zoomed else self.fit_decode_size

    def _get_loaded_image(self, photo: Photo) -> LoadedImage | None:
        return self._loader.get_image(photo, self._decode_size)

    def _get_full_size(self) -> QSize | None:
        """Return the photo's size in pixels, or None if it cannot be zoomed. It is approximate until it is decoded."""
        if not (state := self._state) or not (image := self.get_image()):
            return None
        photo, loaded = state.photo, self._get_loaded_image(state.photo)
        if loaded and loaded.max_size == FULL_RESOLUTION:
            return loaded.source_size
        if self._session.model.is_offline(photo) or self._loader.has_failed(photo, FULL_RESOLUTION):
            return None
        longer_side = max(photo.files[0].info.pixel_size or (image.width(), image.height()))
        return image.size().scaled(longer_side, longer_side, Qt.AspectRatioMode.KeepAspectRatio)

    def _refresh(self) -> None:
        self.setCursor(Qt.CursorShape.OpenHandCursor if self._zoom.is_zoomed else Qt.CursorShape.ArrowCursor)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = DARK_THEME if self.is_full_screen else get_theme_colors()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("black" if self.is_full_screen else colors.surface))
            if not (state := self._state):
                return
            if image := self.get_image():
                self._draw_image(painter, image, is_rejected=state.photo.metadata.rating == REJECTED)
            self._draw_caption(painter, state, colors)
            if notice := self.get_notice():
                badge = render_text_badge(notice, self.devicePixelRatioF())
                painter.drawPixmap(round(self.width() - badge.deviceIndependentSize().width()) // 2, 10, badge)

    def _draw_image(self, painter: QPainter, image: QImage, *, is_rejected: bool) -> None:
        canvas_size, scale = self._device_size, 1 / self.devicePixelRatioF()
        painter.save()
        painter.scale(scale, scale)
        if self._zoom.is_zoomed and (full_size := self._get_full_size()):
            rect = self._zoom.compute_image_rect(full_size, canvas_size)
            target = rect & QRect(0, 0, canvas_size.width(), canvas_size.height())
            source = target.translated(-rect.topLeft())
            if image.size() == full_size:
                painter.drawImage(target.topLeft(), image.copy(source))  # Qt cannot paint from over 32,767 pixels.
            else:
                ratio = image.width() / full_size.width()
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                scaled_source = QRectF(QPointF(source.topLeft()) * ratio, source.size().toSizeF() * ratio)
                painter.drawImage(QRectF(target), image, scaled_source)
        else:
            rect = compute_fitted_rect(image.size(), canvas_size)
            painter.setOpacity(REJECTED_OPACITY if is_rejected else 1)
            painter.drawImage(rect.topLeft(), self._scale_image(image, rect.size()))
        painter.restore()

    def _scale_image(self, image: QImage, size: QSize) -> QImage:
        """Return `image` scaled with area averaging. `QPainter` would interpolate bilinearly, which aliases."""
        cached = self._fitted_image
        if not cached or cached[0] != image.cacheKey() or cached[1].size() != size:
            scaled = image.copy() if image.size() == size else image.scaled(size, _IGNORE_RATIO, _SMOOTH)
            cached = self._fitted_image = image.cacheKey(), scaled
        return cached[1]

    def _draw_caption(self, painter: QPainter, state: PhotoState, colors: ThemeColors) -> None:
        metadata, metrics, selection = state.photo.metadata, self.fontMetrics(), self._session.selection
        rect = QRect(0, self.height() - self._caption_height, self.width(), self._caption_height)
        name_color = colors.muted
        if selection.pinned_id is not None and state.id == selection.current_id:
            name_color = colors.text
            painter.fillRect(rect, QColor(colors.accent_soft))
            painter.setPen(QPen(QColor(colors.accent), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(self.rect().adjusted(1, 1, -1, -1))
        stars = "★" * metadata.rating + "☆" * (MAX_RATING - metadata.rating)
        rating_color = (
            colors.danger if metadata.rating == REJECTED else colors.text if metadata.rating else colors.muted
        )
        runs = [("Rejected" if metadata.rating == REJECTED else stars, QColor(rating_color))]
        if metadata.label:
            runs += [(f"{metadata.label}    ", QColor(colors.muted)), ("● ", get_label_color(metadata.label))]
        rect.adjust(CAPTION_MARGIN, 0, -CAPTION_MARGIN, 0)
        flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        for text, color in runs:
            painter.setPen(color)
            painter.drawText(rect, flags | Qt.AlignmentFlag.AlignRight, text)
            rect.adjust(0, 0, -metrics.horizontalAdvance(text), 0)
        painter.setPen(QColor(name_color))
        name = metrics.elidedText(state.photo.path.name, Qt.TextElideMode.ElideMiddle, rect.width() - CAPTION_MARGIN)
        painter.drawText(rect, flags, name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_click = self.photo_id == self._session.selection.current_id
        self._drag_position = event.position() if event.button() is Qt.MouseButton.LeftButton else None
        if not self._is_click and self.photo_id is not None:
            self.activated.emit(self.photo_id)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_position is None:
            return
        offset = event.position() - self._drag_position
        if not self._is_click or offset.manhattanLength() >= QApplication.startDragDistance():
            self._is_click, self._drag_position = False, event.position()
            self.pan_by(offset)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_click and self._drag_position is not None:
            if self._zoom.is_zoomed:
                self._zoom.set_zoomed(False)
            elif size := self._get_full_size():
                self._zoom.zoom_at(event.position() * self.devicePixelRatioF(), size, self._device_size)
        self._drag_position = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.pan_by(QPointF(event.angleDelta() if event.pixelDelta().isNull() else event.pixelDelta()))
