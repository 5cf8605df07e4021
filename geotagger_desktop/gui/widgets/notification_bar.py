"""Non-modal notifications that stay above the panels until they are answered or dismissed."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from geotagger_desktop.gui.view_models.formatting import capitalize_first
from geotagger_desktop.gui.widgets.factories import (
    ClickHandler,
    create_button,
    create_column,
    create_icon_button,
    create_label,
    create_row,
)

ERROR_TOPIC = "error"
SCAN_ERROR_TOPIC = "scan_error"


class NotificationBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._banners: dict[str, QFrame] = {}
        self._layout = create_column(spacing=1)
        self.setLayout(self._layout)

    def show_notification(self, topic: str, text: str, buttons: Mapping[str, ClickHandler] | None = None) -> None:
        """Show `text` in place of the previous notification on `topic`. The first of `buttons` is emphasised."""
        self.dismiss_notification(topic)
        layout = create_row(spacing=8)
        layout.setContentsMargins(14, 7, 8, 7)
        layout.addWidget(create_label(capitalize_first(text), wrap=True), 1)
        for index, (button_text, handler) in enumerate((buttons or {}).items()):
            on_click = partial(self._dismiss_and_call, topic, handler)
            layout.addWidget(create_button(button_text, on_click, "link" if index else "primary"))
        layout.addWidget(create_icon_button("close", "Dismiss", partial(self.dismiss_notification, topic)))
        banner = self._banners[topic] = QFrame()
        banner.setProperty("role", "error_banner" if topic in (ERROR_TOPIC, SCAN_ERROR_TOPIC) else "banner")
        banner.setAccessibleName(text)
        banner.setLayout(layout)
        self._layout.addWidget(banner)

    def show_error(self, message: str) -> None:
        self.show_notification(ERROR_TOPIC, message)

    def dismiss_notification(self, topic: str) -> None:
        if banner := self._banners.pop(topic, None):
            banner.hide()
            banner.deleteLater()

    def get_text(self, topic: str) -> str:
        """Return the text of the notification on `topic`, or an empty string if there is none."""
        return self._banners[topic].accessibleName() if topic in self._banners else ""

    def _dismiss_and_call(self, topic: str, handler: ClickHandler) -> None:
        self.dismiss_notification(topic)
        handler()
