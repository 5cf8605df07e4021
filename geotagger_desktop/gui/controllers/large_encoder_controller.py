"""Offers and downloads the large image encoder, and refines the estimates with it."""

from typing import ClassVar

from msgspec import Struct, field
from PySide6.QtCore import QObject, QTimer

from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import ClickHandler
from geotagger_desktop.gui.widgets.notification_bar import NotificationBar

LARGE_ENCODER_TOPIC = "large_encoder"
INTERIM_GEOLOCATION_SECONDS = 15


class LargeEncoderSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "large_encoder"
    is_declined: bool = field(name="declined", default=False)


class LargeEncoderController(QObject):
    """Acts whenever the base estimates are final, so that the large encoder never delays them."""

    def __init__(self, session: DirectorySession, notification_bar: NotificationBar) -> None:
        super().__init__(notification_bar)
        self._library, self._workspace, self._model = session.library, session.workspace, session.model
        self._encoder, self._notification_bar = session.library.encoder.large, notification_bar
        self._is_offer_due = self._is_refinement_enabled = True
        """Both are reset by a new analysis. A refinement that is cancelled or fails is not restarted before then."""
        self._is_refinement_due = False
        self._download_queue = SerialJobQueue(self, self._show_download_error)
        self._refinement_queue = SerialJobQueue(self, self._show_refinement_error)
        self._offer_queue = SerialJobQueue(self, self._model.failed.emit)
        for queue in (self._download_queue, self._refinement_queue):
            queue.job_started.connect(self._model.job_started)
        self._refinement_queue.job_started.connect(lambda job: job.finished.connect(self._on_refinement_finished))
        self._interim_timer = QTimer(self, interval=1000 * INTERIM_GEOLOCATION_SECONDS)
        self._interim_timer.timeout.connect(self._model.start_geolocation)
        self._model.analysis_changed.connect(self._reset_state)
        self._model.changed.connect(self._offer_or_refine)

    def _reset_state(self) -> None:
        self._is_offer_due = self._is_refinement_enabled = True

    def _offer_or_refine(self) -> None:
        if not self._model.has_final_estimates:
            return
        if self._encoder.is_installed():
            self._start_refinement()
        elif self._is_offer_due and not self._download_queue.is_busy:
            self._is_offer_due = False
            if not self._library.is_offline and not self._library.settings.load(LargeEncoderSettings).is_declined:
                scope = self._workspace.scope
                self._offer_queue.enqueue(lambda _: self._encoder.should_offer_large(scope), self._offer_download)

    def _offer_download(self, is_useful: bool) -> None:
        if not is_useful:
            return
        text = (
            "Some photos are only roughly placed. A larger image model guesses better: "
            f"a one-time download of {self._encoder.download_size / 1e6:,.0f} MB from huggingface.co."
        )
        buttons: dict[str, ClickHandler] = {"Download": self._start_download, "Don't ask again": self._decline_download}
        self._notification_bar.show_notification(LARGE_ENCODER_TOPIC, text, buttons)

    def _decline_download(self) -> None:
        self._library.settings.save(LargeEncoderSettings(is_declined=True))

    def _start_download(self) -> None:
        if not self._download_queue.is_busy:
            self._download_queue.enqueue(self._encoder.download, lambda _: self._model.start_geolocation())

    def _start_refinement(self) -> None:
        self._is_refinement_due = self._refinement_queue.is_busy
        if self._is_refinement_enabled and not self._refinement_queue.is_busy:
            self._is_refinement_enabled = False
            self._refinement_queue.enqueue(self._workspace.refine, self._on_refined)
            self._interim_timer.start()

    def _on_refined(self, embedded_count: int) -> None:
        self._is_refinement_enabled = True
        if embedded_count:
            self._model.start_geolocation()

    def _on_refinement_finished(self) -> None:
        self._interim_timer.stop()
        if not self._is_refinement_enabled:  # It was interrupted; use the embeddings that it has stored.
            self._model.start_geolocation()
        elif self._is_refinement_due:
            self._offer_or_refine()

    def _show_download_error(self, message: str) -> None:
        text = f"The larger image model was not downloaded: {message}"
        self._notification_bar.show_notification(LARGE_ENCODER_TOPIC, text, {"Try again": self._start_download})

    def _show_refinement_error(self, message: str) -> None:
        self._notification_bar.show_notification(LARGE_ENCODER_TOPIC, f"The larger image model was not used: {message}")
