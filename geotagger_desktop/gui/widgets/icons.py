"""Line icons, defined as SVG paths in a 24 × 24 view box and rendered at any size and colour."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from geotagger_desktop.gui.widgets.theme import ICON_DIRECTORY

DEFAULT_ICON_COLOR = "#7f8794"
"""Legible in both themes, so that icons need no re-rendering when the theme changes."""


def _build_circle_path(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


_FRAME_PATH = "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z"
_SVG_PATHS = {
    "accepted": "M5 12.5l4.5 4.5L19 7",
    "back": "M15 5l-7 7 7 7",
    "clock": _build_circle_path(12, 12, 9) + "M12 7v5l3 2",
    "close": "M6 6l12 12M18 6L6 18",
    "details": _FRAME_PATH + "M15 4v16",
    "download": "M12 3v12M8 11l4 4 4-4M5 15v4a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-4",
    "export": "M12 15V3M8 7l4-4 4 4M5 12v7a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2v-7",
    "filter": "M4 7h16M7 12h10M10 17h4",
    "fit": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    "folder": "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
    "forward": "M9 5l7 7-7 7",
    "globe": _build_circle_path(12, 12, 9) + "M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
    "guess": "M8 8.5a4 4 0 1 1 6.3 3.3C13 12.7 12 13.3 12 15M12 19.4v.1",
    "layers": "M12 4l9 5-9 5-9-5zM3 14.5l9 5 9-5",
    "lock": "M6 11h12v9H6zM8.5 11V7.5a3.5 3.5 0 0 1 7 0V11",
    "measured": _build_circle_path(12, 12, 6) + _build_circle_path(12, 12, 0.8) + "M12 2v4M12 18v4M2 12h4M18 12h4",
    "minus": "M5 12h14",
    "nowhere": _build_circle_path(12, 12, 8) + "M6.5 17.5l11-11",
    "offline": "M3 14h18v4a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM3 14l3-8h12l3 8M17 17v.1M3 2.5L21 22",
    "photo": _FRAME_PATH + "M3 17l5.5-6 5 5 2.5-2.5 5 4.5" + _build_circle_path(16, 9, 0.8),
    "play": "M8 5l11 7-11 7z",
    "plus": "M5 12h14M12 5v14",
    "redo": "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
    "search": _build_circle_path(10.5, 10.5, 6.5) + "M15.5 15.5L20 20",
    "sidebar": _FRAME_PATH + "M9 4v16",
    "star": "M12 3.5l2.6 5.6 6 .7-4.4 4.2 1.2 6-5.4-3-5.4 3 1.2-6-4.4-4.2 6-.7z",
    "tag": "M3.5 4h8l9 9-7.5 7.5-9.5-9z" + _build_circle_path(8, 8.5, 0.6),
    "track": _build_circle_path(5, 19, 2)
    + _build_circle_path(19, 5, 2)
    + "M7 19h8a3.5 3.5 0 0 0 0-7H9a3.5 3.5 0 0 1 0-7h8",
    "undo": "M9 5l-5 5 5 5M4 10h11a5 5 0 0 1 0 10h-3",
    "unsaved": "M5 19l1-4.5L16 4.5 19.5 8l-10 10z",
    "user": "M12 21c-3-3.5-7-7-7-11.5a7 7 0 0 1 14 0C19 14 15 17.5 12 21z" + _build_circle_path(12, 9.5, 2),
    "warning": "M12 4l9.5 16h-19zM12 10v4.5M12 17.3v.1",
}


@lru_cache(maxsize=256)
def render_glyph(name: str, color: str, size: int, stroke_width: float = 1.8) -> QPixmap:
    """Render an icon as a square of `size` device pixels. `name` may be a `LocationOrigin` value."""
    svg = (
        f'<svg viewBox="0 0 24 24"><path d="{_SVG_PATHS[name]}" fill="none" stroke="{color}"'
        f' stroke-width="{stroke_width}" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    )
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(svg.encode()).render(painter)
    return pixmap


@lru_cache(maxsize=64)
def get_icon(name: str, color: str = DEFAULT_ICON_COLOR) -> QIcon:
    icon = QIcon()
    for size in (16, 20, 32, 40, 64):
        icon.addPixmap(render_glyph(name, color, size))
        icon.addPixmap(_fade_pixmap(render_glyph(name, color, size)), QIcon.Mode.Disabled)
    return icon


def _fade_pixmap(pixmap: QPixmap) -> QPixmap:
    faded = QPixmap(pixmap.size())
    faded.fill(Qt.GlobalColor.transparent)
    with QPainter(faded) as painter:
        painter.setOpacity(0.35)
        painter.drawPixmap(0, 0, pixmap)
    return faded


def get_application_icon() -> QIcon:
    return QIcon(str(ICON_DIRECTORY / "app.svg"))
