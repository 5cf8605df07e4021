"""Tag chips, and the widget that wraps them into lines."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from geotagger_desktop.gui.widgets.badges import draw_glyph
from geotagger_desktop.gui.widgets.factories import format_tooltip
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.metadata import TagPath

CHIP_PADDING = 9
CHIP_SPACING = 5
GLYPH_SIZE = 10
REMOVE_BUTTON_WIDTH = 21


class TagChip(QAbstractButton):
    """Shows a tag that `count` of `total` selected photos have or are suggested. A suggestion has a dashed border."""

    remove_requested = Signal()

    def __init__(self, path: TagPath, count: int, total: int, *, is_stored: bool) -> None:
        super().__init__()
        self.path, self._is_stored = path, is_stored
        self.count_text = f"{count:,}/{total:,}" if count < total else ""
        status = ("On" if is_stored else "Suggested for") + (f" {count:,} of {total:,}" if self.count_text else " all")
        status = status if total > 1 else "Stored" if is_stored else "Suggested"
        hint = "" if is_stored and not self.count_text else "Click or Space adds it. "
        self.setAccessibleName(f"{path[-1]}. {status}")
        self.setToolTip(format_tooltip(f"{' › '.join(path)}\n{status}. {hint}The cross or Delete drops it."))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    @property
    def _text_indent(self) -> int:
        return CHIP_PADDING if self._is_stored else CHIP_PADDING + GLYPH_SIZE + 1

    @property
    def _count_width(self) -> int:
        return self.fontMetrics().horizontalAdvance(f" {self.count_text}") if self.count_text else 0

    def sizeHint(self) -> QSize:
        text_width = self.fontMetrics().horizontalAdvance(self.path[-1]) + 2
        width = self._text_indent + text_width + self._count_width + REMOVE_BUTTON_WIDTH
        return QSize(width, self.fontMetrics().height() + 9)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, height = get_theme_colors(), self.height()
        is_on_all = self._is_stored and not self.count_text
        border_color = colors.accent_soft if is_on_all else colors.accent if self._is_stored else colors.muted
        border_style = Qt.PenStyle.SolidLine if self._is_stored else Qt.PenStyle.DashLine
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colors.text if self.hasFocus() else border_color), 1, border_style))
            painter.setBrush(QColor(colors.accent_soft if is_on_all or self.underMouse() else colors.window))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), height / 2, height / 2)
            text_rect = self.rect().adjusted(self._text_indent, 0, -REMOVE_BUTTON_WIDTH, 0)
            max_width = text_rect.width() - self._count_width
            text = self.fontMetrics().elidedText(self.path[-1], Qt.TextElideMode.ElideRight, max_width)
            text_flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
            painter.setPen(QColor(colors.text))
            painter.drawText(text_rect, text_flags, text)
            painter.setPen(QColor(colors.muted))
            painter.drawText(text_rect, text_flags | Qt.AlignmentFlag.AlignRight, self.count_text)
            glyph_rect = QRect(0, (height - GLYPH_SIZE + 1) // 2, GLYPH_SIZE, GLYPH_SIZE)
            draw_glyph(painter, "close", colors.muted, glyph_rect.translated(self.width() - GLYPH_SIZE - 7, 0))
            if not self._is_stored:
                draw_glyph(painter, "plus", colors.accent, glyph_rect.translated(CHIP_PADDING - 2, 0))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.isDown() and event.position().x() >= self.width() - REMOVE_BUTTON_WIDTH:
            self.setDown(False)
            self.remove_requested.emit()
        else:
            super().mouseReleaseEvent(event)

    def event(self, event: QEvent) -> bool:
        """Remove the tag on Delete. The key must not reach the window, where it clears the position."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            event.accept()
            if event.type() is QEvent.Type.KeyPress:
                self.remove_requested.emit()
            return True
        return super().event(event)


class ChipFlow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chips: Sequence[TagChip] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.hide()

    def set_chips(self, chips: Sequence[TagChip], tab_predecessor: QWidget) -> None:
        """Replace the chips, which follow `tab_predecessor` in the tab order. The focus stays at the same index."""
        previous_chips, self.chips = self.chips, chips
        focused_index = next((index for index, chip in enumerate(previous_chips) if chip.hasFocus()), None)
        self.setVisible(bool(chips) or focused_index is not None)
        for predecessor, chip in pairwise([tab_predecessor, *chips]):
            chip.setParent(self)
            chip.show()
            QWidget.setTabOrder(predecessor, chip)
        if focused_index is not None:
            (chips[min(focused_index, len(chips) - 1)] if chips else tab_predecessor).setFocus()
        for chip in previous_chips:
            chip.hide()
            chip.deleteLater()
        self._lay_out_chips()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_chips()

    def _lay_out_chips(self) -> None:
        x = y = bottom = 0
        for chip in self.chips:
            size = chip.sizeHint()
            if x and x + size.width() > self.width():
                x, y = 0, bottom + CHIP_SPACING
            chip.setGeometry(x, y, min(size.width(), self.width()), size.height())
            x, bottom = x + size.width() + CHIP_SPACING, y + size.height()
        self.setFixedHeight(bottom)
