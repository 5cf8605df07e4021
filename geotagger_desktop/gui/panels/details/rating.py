"""The row of the details panel that shows and sets the stars, the reject flag and the color label."""

import cmath
import math
from functools import partial

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from geotagger_desktop.gui.panels.details.summary import SelectionSummary
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_column, create_label, create_row
from geotagger_desktop.gui.widgets.theme import get_theme_colors
from geotagger_desktop.model.edits import SetLabel, SetRating
from geotagger_desktop.model.metadata import COLOR_LABELS, MAX_RATING, REJECTED
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count

BUTTON_SIZE = QSize(19, 22)
LABEL_COLORS = dict(zip(COLOR_LABELS, ("#e5484d", "#e2b714", "#30a46c", "#3e8bff", "#9d5bd2"), strict=True))
_STAR_CORNERS = [cmath.rect(3.4 if index % 2 else 8, (index / 5 - 0.5) * math.pi) for index in range(10)]


class SymbolButton(QAbstractButton):
    """A checkable button whose state is set only by the model. A subclass draws its symbol around the origin."""

    def __init__(self, description: str) -> None:
        super().__init__(checkable=True)
        self.setAccessibleName(description)
        self.setToolTip(description)
        self.setFixedSize(BUTTON_SIZE)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def nextCheckState(self) -> None:
        """Keep the state until the edit has been applied."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = get_theme_colors()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus() or self.underMouse():
                painter.setPen(QPen(QColor(colors.accent if self.hasFocus() else colors.raised)))
                painter.setBrush(QColor(colors.raised))
                painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            painter.translate(self.width() / 2, self.height() / 2)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            self.draw_symbol(painter)

    def draw_symbol(self, painter: QPainter) -> None:
        raise NotImplementedError


class StarButton(SymbolButton):
    def draw_symbol(self, painter: QPainter) -> None:
        colors = get_theme_colors()
        painter.setPen(QPen(QColor(colors.text if self.isChecked() else colors.muted), 1))
        if self.isChecked():
            painter.setBrush(QColor(colors.text))
        painter.drawPolygon(QPolygonF([QPointF(corner.real, corner.imag + 0.5) for corner in _STAR_CORNERS]))


class RejectButton(SymbolButton):
    def draw_symbol(self, painter: QPainter) -> None:
        colors = get_theme_colors()
        if self.isChecked():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colors.danger))
            painter.drawEllipse(QPointF(), 8, 8)
        painter.setPen(QPen(QColor(colors.window if self.isChecked() else colors.muted), 1.6))
        for y in (-3.5, 3.5):
            painter.drawLine(QPointF(-3.5, y), QPointF(3.5, -y))


class LabelButton(SymbolButton):
    def __init__(self, label: str) -> None:
        super().__init__(f"{label} label")
        self._color = QColor(LABEL_COLORS[label])

    def draw_symbol(self, painter: QPainter) -> None:
        if self.isChecked():
            painter.setPen(QPen(QColor(get_theme_colors().text), 1.5))
            painter.drawEllipse(QPointF(), 8, 8)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._color)
        painter.drawEllipse(QPointF(), 5.5, 5.5)


class RatingSection(QWidget):
    """A click on the current value removes it."""

    def __init__(self, session: DirectorySession) -> None:
        super().__init__()
        self._model = session.model
        self._photo_ids: frozenset[PhotoId] = frozenset()
        self._rating: int | None = None
        self.rating_buttons: dict[int, SymbolButton] = {
            **{rating: StarButton(format_count(rating, "star")) for rating in range(1, MAX_RATING + 1)},
            REJECTED: RejectButton("Reject"),
        }
        self.label_buttons = {label: LabelButton(label) for label in COLOR_LABELS}
        for rating, button in self.rating_buttons.items():
            button.clicked.connect(partial(self._toggle_rating, rating))
        for label, button in self.label_buttons.items():
            button.clicked.connect(partial(self._toggle_label, label))
        self._note_label = create_label(role="muted")
        self._note_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        row = create_row(*self.rating_buttons.values(), None, *self.label_buttons.values(), spacing=0)
        self.setLayout(create_column(row, self._note_label, spacing=2))

    def show_summary(self, summary: SelectionSummary) -> None:
        self._photo_ids, self._rating = summary.photo_ids, summary.common_values.get("rating")
        for rating, button in self.rating_buttons.items():
            button.setChecked(rating == self._rating or 0 < rating < (self._rating or 0))
        common_label = summary.get_text("label")
        for label, button in self.label_buttons.items():
            button.setChecked(label == common_label)
        notes = {
            "Rejected": self._rating == REJECTED,
            "Various ratings": self._rating is None,
            "Various labels": common_label is None,
            f"Label: {common_label}": common_label and common_label not in COLOR_LABELS,
        }
        self._note_label.setText(" · ".join(note for note, is_shown in notes.items() if is_shown))
        self._note_label.setVisible(any(notes.values()))

    def _toggle_rating(self, rating: int, _is_checked: bool = False) -> None:
        self._model.submit_edit("Set rating", self._photo_ids, SetRating(0 if rating == self._rating else rating))

    def _toggle_label(self, label: str, _is_checked: bool = False) -> None:
        is_current = self.label_buttons[label].isChecked()
        self._model.submit_edit("Set label", self._photo_ids, SetLabel("" if is_current else label))
