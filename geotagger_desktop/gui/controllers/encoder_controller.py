"""Offers and downloads the image encoder."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from geotagger_desktop.gui.controllers.large_encoder_controller import LargeEncoderController
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.settings import load_window_settings, update_window_settings
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import ClickHandler
from geotagger_desktop.gui.widgets.notification_bar import NotificationBar

ENCODER_TOPIC = "encoder"


class EncoderController(QObject):
    def __init__(self, session: DirectorySession, download_action: QAction, notification_bar: NotificationBar) -> None:
        super().__init__(notification_bar)
        self._library, self._model = session.library, session.model
        self._download_action, self._notification_bar = download_action, notification_bar
        self._download_queue = SerialJobQueue(self, self._show_download_error)
        self._download_queue.job_started.connect(session.model.job_started)
        LargeEncoderController(session, notification_bar)
        download_action.triggered.connect(self._offer_download)
        is_missing = not self._library.encoder.is_installed()
        download_action.setVisible(is_missing)
        if is_missing and not self._library.is_offline and not load_window_settings(self._library).is_encoder_declined:
            self._offer_download()

    def _offer_download(self) -> None:
        text = (
            "Recognise places and subjects in your photos? That takes an image model, a one-time download of "
            f"{self._library.encoder.download_size / 1e6:.0f} MB from huggingface.co. "
            "It runs on this computer and no photo leaves it."
        )
        decline = partial(update_window_settings, self._library, is_encoder_declined=True)
        buttons: dict[str, ClickHandler] = {"Download": self._start_download, "Not now": decline}
        self._notification_bar.show_notification(ENCODER_TOPIC, text, buttons)

    def _start_download(self) -> None:
        if not self._download_queue.is_busy:
            self._download_queue.enqueue(self._library.encoder.download, self._on_downloaded)

    def _on_downloaded(self, _: None) -> None:
        self._download_action.setVisible(False)
        self._model.start_analysis()

    def _show_download_error(self, message: str) -> None:
        text = f"The image model was not downloaded: {message}"
        self._notification_bar.show_notification(ENCODER_TOPIC, text, {"Try again": self._start_download})
