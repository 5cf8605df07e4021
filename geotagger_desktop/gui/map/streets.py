"""Renders street tiles, and the dialog that selects their server. Streets are disabled by default."""

from collections.abc import Callable
from copy import replace
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.map.tile_layer import TileKey
from geotagger_desktop.gui.widgets.factories import create_label
from geotagger_desktop.gui.widgets.images import decode_qimage
from geotagger_desktop.model.errors import FileFormatError
from geotagger_desktop.model.street_map import (
    OPENSTREETMAP_ATTRIBUTION,
    OPENSTREETMAP_URL_TEMPLATE,
    StreetSettings,
    validate_url_template,
)

DARK_TINT = "#a9adb5"


class StreetTileRenderer:
    def __init__(self, load_tile: Callable[[int, int, int], bytes], is_dark: bool) -> None:
        # Each step of a zoom animation requests the same tiles at another size.
        self._load_tile, self._is_dark = lru_cache(128)(load_tile), is_dark

    def __call__(self, tile: TileKey, size_pixels: int, pixel_ratio: float) -> QImage:
        decoded_image = decode_qimage(self._load_tile(*tile))
        if decoded_image.isNull():
            raise FileFormatError("street tile", "the image cannot be decoded")
        image = QImage(size_pixels, size_pixels, QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        with QPainter(image) as painter:
            painter.drawImage(
                0, 0, decoded_image.scaled(size_pixels, size_pixels, mode=Qt.TransformationMode.SmoothTransformation)
            )
            if self._is_dark:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Multiply)
                painter.fillRect(image.rect(), QColor(DARK_TINT))
        return image


class TileServerDialog(BaseDialog):
    def __init__(self, parent: QWidget, settings: StreetSettings) -> None:
        super().__init__(parent, "Street map server", "Use")
        self.settings = settings
        self.url_edit = QLineEdit(settings.url_template, placeholderText=OPENSTREETMAP_URL_TEMPLATE)
        self.attribution_edit = QLineEdit(settings.attribution, placeholderText=OPENSTREETMAP_ATTRIBUTION)
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=14)
        form.addRow("&Address", self.url_edit)
        form.addRow("&Credit", self.attribution_edit)
        help_text = (
            "The server learns which areas you look at, and nothing else about your photos. In its address, {z}, {x} "
            "and {y} stand for the tile, and {r} for @2x on a sharp screen. Leave it empty for OpenStreetMap."
        )
        self.add_items(create_label(help_text, "muted", wrap=True), form)

    def submit(self) -> None:
        url_template = self.url_edit.text().strip() or OPENSTREETMAP_URL_TEMPLATE
        validate_url_template(url_template)
        attribution = self.attribution_edit.text().strip() if url_template != OPENSTREETMAP_URL_TEMPLATE else ""
        self.settings = replace(
            self.settings,
            is_enabled=True,
            is_satellite=False,
            url_template=url_template,
            attribution=attribution or OPENSTREETMAP_ATTRIBUTION,
        )
