"""The overlays for moving photos: a crosshair, and a bar that confirms the move."""

from collections.abc import Callable

from PySide6.QtCore import QLine, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from geotagger_desktop.gui.widgets.factories import (
    create_button,
    create_icon_button,
    create_label,
    create_row,
    escape_mnemonics,
    set_role,
)
from geotagger_desktop.gui.widgets.theme import get_theme_colors

CROSSHAIR_RADIUS = 17
CROSSHAIR_GAP = 5
MAX_NAME_PIXELS = 170


class Crosshair(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(2 * CROSSHAIR_RADIUS + 7, 2 * CROSSHAIR_RADIUS + 7)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = get_theme_colors()
        arms = [
            QLine(x * CROSSHAIR_GAP, y * CROSSHAIR_GAP, x * CROSSHAIR_RADIUS, y * CROSSHAIR_RADIUS)
            for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1))
        ]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(self.rect().center())
            for color, width in ((theme.surface, 5), (theme.accent, 2)):
                painter.setPen(QPen(QColor(color), width, c=Qt.PenCapStyle.RoundCap))
                painter.drawLines(arms)


class MoveBar(QFrame):
    def __init__(self, parent: QWidget, on_confirm: Callable[[bool], None], on_cancel: Callable[[], None]) -> None:
        """`on_confirm` receives True for the crosshair position, and False for the search result."""
        super().__init__(parent)
        self._prompt_label = create_label()
        self.result_button = create_button("", lambda: on_confirm(False), "primary")
        self.crosshair_button = create_button("At the cross", lambda: on_confirm(True))
        layout = create_row(
            self._prompt_label,
            4,
            self.result_button,
            self.crosshair_button,
            create_icon_button("close", "Cancel (Esc)", on_cancel),
            spacing=6,
        )
        layout.setContentsMargins(12, 6, 6, 6)
        for button in (self.result_button, self.crosshair_button):
            button.setProperty("plain", True)
        self.setLayout(layout)
        self.setProperty("role", "card")
        self.hide()

    def show_prompt(self, count_text: str, place_name: str | None) -> None:
        self._prompt_label.setText(
            f"Put {count_text}" if place_name else f"Search for a place, or pan the map and put {count_text}"
        )
        elided_name = self.fontMetrics().elidedText(place_name or "", Qt.TextElideMode.ElideRight, MAX_NAME_PIXELS)
        self.result_button.setText(escape_mnemonics(f"At {elided_name}"))
        self.result_button.setVisible(place_name is not None)
        self.show()

    def set_default_button(self, *, use_result: bool) -> None:
        """Highlight the button that Enter activates."""
        set_role(self.result_button, "primary" if use_result else "")
        set_role(self.crosshair_button, "" if use_result else "primary")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self.result_button if self.result_button.hasFocus() else self.crosshair_button).click()
        else:
            event.ignore()
