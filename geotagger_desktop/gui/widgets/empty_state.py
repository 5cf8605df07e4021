"""The placeholder that an empty panel shows."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.widgets.factories import create_column, create_label, create_row
from geotagger_desktop.gui.widgets.icons import get_icon


class EmptyState(QWidget):
    def __init__(self, icon_name: str, title: str, hint: str, *buttons: QWidget) -> None:
        super().__init__()
        icon_label = create_label()
        icon_label.setPixmap(get_icon(icon_name).pixmap(QSize(32, 32), self.devicePixelRatioF()))
        labels = icon_label, create_label(title, "strong"), create_label(hint, "muted", wrap=True)
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setAccessibleName(title)
        self.setLayout(create_column(None, *labels, create_row(None, *buttons, None), None, spacing=6, margin=16))
