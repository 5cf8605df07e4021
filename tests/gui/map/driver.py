"""In-memory photos and a driver that sends input events to a map view."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.gui.jobs import get_running_jobs
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo, MediaFile, MediaKind, Photo
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.stop import Stop

VENICE, FLORENCE, ROME = Point(45.434, 12.339), Point(43.773, 11.256), Point(41.890, 12.492)
LEFT_BUTTON, NO_MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
THUMBNAIL_OFFSET = QPoint(0, -28)


def create_photos(*positions):
    """Return a listing with ids from 0, and its photo loader. Each position is a point, an estimate or None."""
    states = {}
    for id_, position in enumerate(positions):
        estimate = position if isinstance(position, LocationEstimate) else None
        metadata = Metadata(Location(*position, LocationOrigin.MEASURED) if position and not estimate else None)
        file = MediaFile(Path(f"{id_}.jpg"), FileInfo(str(id_), MediaKind.IMAGE, metadata))
        states[id_] = PhotoState(Photo(id_, (file,), metadata), estimate)
    stops = [Stop((id_,), id_, state.location, None, None) for id_, state in states.items()]
    listing = PhotoListing.from_stops(stops, {id_: state.location for id_, state in states.items()})
    return listing, lambda ids: {id_: states[id_] for id_ in ids if id_ in states}


class MapDriver:
    def __init__(self, view, qtbot):
        self.view, self._qtbot = view, qtbot
        self.moves, self.failures = [], []
        view.photos_moved.connect(lambda ids, *point: self.moves.append((set(ids), Point(*point))))
        view.selection_requested.connect(lambda ids: view.set_selection(frozenset(ids)))
        view.failed.connect(self.failures.append)

    @property
    def selection(self):
        return set(self.view.photo_layer.selection)

    @property
    def markers(self):
        return self.view.photo_layer.get_markers(self.view.viewport)

    def center_on(self, point, zoom):
        x, y = project_to_mercator(*point).tolist()
        self.view.set_viewport(self.view.target_viewport.replace_clamped(x=x, y=y, zoom=zoom))

    def wait_until_idle(self):
        def is_idle():
            self.view.grab()
            return not get_running_jobs() and not self.view.is_animating

        self._qtbot.waitUntil(is_idle, timeout=60_000)
        assert not self.failures

    def grab_pixels(self):
        self.wait_until_idle()
        image = self.view.grab().toImage()
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., 2::-1].astype(int)

    def get_color_at(self, point):
        pixel = self.view.point_to_pixel(point)
        return self.grab_pixels()[pixel.y(), pixel.x()]

    def get_marker_pixel(self, point):
        return self.view.point_to_pixel(point) + THUMBNAIL_OFFSET

    def click(self, pixel, modifiers=NO_MODIFIER):
        QTest.mouseClick(self.view, LEFT_BUTTON, modifiers, pixel)

    def start_drag(self, start, end, modifiers=NO_MODIFIER):
        QTest.mousePress(self.view, LEFT_BUTTON, modifiers, start)
        QTest.mouseMove(self.view, end)
        self.view.grab()

    def drag(self, start, end, modifiers=NO_MODIFIER):
        self.start_drag(start, end, modifiers)
        QTest.mouseRelease(self.view, LEFT_BUTTON, modifiers, end)

    def scroll(self, pixel, notches=0, pixel_delta=None, modifiers=NO_MODIFIER):
        kind = QInputDevice.DeviceType.TouchPad if pixel_delta else QInputDevice.DeviceType.Mouse
        device = QPointingDevice("", 7, kind, QPointingDevice.PointerType.Generic, QInputDevice.Capability.Scroll, 1, 3)
        angle_delta = QPoint(0, 120 * notches)
        event = QWheelEvent(
            QPointF(pixel), QPointF(pixel), pixel_delta or QPoint(), angle_delta, Qt.MouseButton.NoButton, modifiers,
            Qt.ScrollPhase.NoScrollPhase, False, Qt.MouseEventSource.MouseEventNotSynthesized, device,
        )  # fmt: skip
        QApplication.sendEvent(self.view, event)
