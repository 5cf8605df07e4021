"""Starts a drag of the selected photos, which can be dropped on the map."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDrag
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.map.view import create_photos_mime_data
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.model.photo import PhotoId

DRAG_IMAGE_SIZE = 56
POINTER_GAP = 6


def start_selection_drag(session: DirectorySession, cover_id: PhotoId, source: QWidget) -> None:
    """Drag the selection, with the thumbnail of `cover_id` above the pointer so that it does not hide the target."""
    drag = QDrag(source)
    drag.setMimeData(create_photos_mime_data(session.selection.ids))
    if tile := session.thumbnails.get_tile(cover_id, DRAG_IMAGE_SIZE, source.devicePixelRatioF()):
        drag.setPixmap(tile)
        drag.setHotSpot(QPoint(DRAG_IMAGE_SIZE // 2, DRAG_IMAGE_SIZE + POINTER_GAP))
    drag.exec(Qt.DropAction.CopyAction | Qt.DropAction.MoveAction)
