"""The overlay with a slider that shifts a camera's clock, and previews its photos along the tracks."""

from datetime import timedelta

import numpy as np
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QComboBox, QFrame, QSizePolicy, QSlider, QWidget

from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.map.photo_layer import MAX_SYNCHRONOUS_PHOTOS
from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.view_models.formatting import capitalize_first
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_column, create_icon_button, create_label, create_row
from geotagger_desktop.model.clock import ClockCorrection, format_shift
from geotagger_desktop.model.listing import ORIGINS, PHOTO_DTYPE, PhotoListing
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.track import TrackSamples
from geotagger_desktop.model.track_alignment import TrackAlignment

RANGES = {"± 5 min": (300, 1), "± 1 hour": (3600, 10), "± 14 hours": (14 * 3600, 900)}
"""By label: the largest change and the step, in seconds."""
DEFAULT_RANGE = "± 1 hour"
KEYBOARD_COMMIT_DELAY_MS = 700
PREVIEW_POLL_INTERVAL_MS = 100
NO_PHOTO_TEXT = "Select a photo of the camera whose clock is wrong."


class ClockBar(QFrame):
    """Acts on the camera of the current photo. Releasing the slider stores one undoable correction."""

    def __init__(self, session: DirectorySession, map_view: MapView, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._map_view = session, map_view
        self._alignment: TrackAlignment | None = None
        self._center_shift = self._stored_shift = self._previewed_shift = timedelta()
        """The shifts at the middle of the slider, of the last stored correction and of the last preview."""
        self._awaited_correction: ClockCorrection | None = None
        """A stored correction that the estimates do not reflect yet. The preview stays until they do."""
        self._queue = SerialJobQueue(self, self._show_problem)
        self.shift_label, self.coverage_label = create_label(role="strong"), create_label(role="muted")
        self.coverage_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.problem_label = create_label(wrap=True)
        self.slider, self.range_box = QSlider(Qt.Orientation.Horizontal), QComboBox()
        self.slider.setAccessibleName("Clock correction")
        self.range_box.setAccessibleName("Slider range")
        self.range_box.addItems(list(RANGES))
        self.range_box.setCurrentText(DEFAULT_RANGE)
        header = create_row(self.shift_label, self.coverage_label, create_icon_button("close", "Close", self.close_bar))
        header.setStretchFactor(self.coverage_label, 1)
        controls = create_row(self.slider, self.range_box)
        self.setLayout(create_column(header, self.problem_label, controls, spacing=2, margin=8))
        self.setProperty("role", "card")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self._commit_timer = QTimer(self, singleShot=True, interval=KEYBOARD_COMMIT_DELAY_MS)
        self._commit_timer.timeout.connect(self._commit_shift)
        self._preview_timer = QTimer(self, interval=PREVIEW_POLL_INTERVAL_MS)
        self._preview_timer.timeout.connect(self._end_settled_preview)
        self.slider.valueChanged.connect(self._preview_shift)
        self.slider.sliderPressed.connect(self._commit_timer.stop)
        self.slider.sliderReleased.connect(self._commit_shift)
        self.range_box.currentIndexChanged.connect(self._change_range)
        session.selection.changed.connect(self._load_alignment)
        session.model.changed.connect(self._load_alignment)
        self.hide()

    @property
    def shift(self) -> timedelta:
        return self._center_shift + timedelta(seconds=self.slider.value() * RANGES[self.range_box.currentText()][1])

    def open_bar(self) -> None:
        self._show_problem("")
        self.show()
        self._load_alignment()
        self.setFocus()

    def close_bar(self) -> None:
        if self._commit_timer.isActive():
            self._commit_shift()
        self.hide()
        self._end_preview()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """On Escape, cancel an uncommitted change, or else close the bar."""
        if event.key() != Qt.Key.Key_Escape:
            event.ignore()
        elif self.slider.isSliderDown() or self._commit_timer.isActive():
            self._center_slider(self._stored_shift)
            # Only a release event ends the drag, so that further mouse moves are ignored.
            buttons, modifiers = (Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton), Qt.KeyboardModifier.NoModifier
            release = QMouseEvent(QEvent.Type.MouseButtonRelease, QPointF(), QPointF(), *buttons, modifiers)
            QApplication.sendEvent(self.slider, release)
            self._commit_shift()
        else:
            self.close_bar()

    @property
    def _is_adjusting(self) -> bool:
        return self.slider.isSliderDown() or self._commit_timer.isActive() or self._awaited_correction is not None

    def _load_alignment(self) -> None:
        if self.isHidden() or self._is_adjusting:
            return
        if photo := self._find_photo():
            self._queue.replace_pending(lambda _: self._session.workspace.align_with_tracks(photo), self._set_alignment)
        else:
            self._show_problem(NO_PHOTO_TEXT)

    def _find_photo(self) -> Photo | None:
        """Return the current photo, or else the first one with an estimate."""
        state, rows = self._session.current_photo, self._session.filter_model.listing.photos
        if not state and len(ids := rows["id"][rows["origin"] == ORIGINS.index(LocationOrigin.ESTIMATED)]):
            state = self._session.model.get_photo(ids[0].item())
        return state.photo if state else None

    def _set_alignment(self, alignment: TrackAlignment) -> None:
        if self._is_adjusting:
            return
        previous, self._alignment, self._stored_shift = self._alignment, alignment, alignment.correction.shift
        self._set_problem_text("")
        if not previous or not previous.correction.overlaps(alignment.correction) or self.shift != self._stored_shift:
            self._center_slider(self._stored_shift)
        self._update_labels(alignment)
        if self.hasFocus():
            self.slider.setFocus()

    def _show_problem(self, text: str) -> None:
        self._alignment = None
        self.shift_label.setText("Camera clock")
        self.coverage_label.clear()
        self._set_problem_text(text)

    def _set_problem_text(self, text: str) -> None:
        self.problem_label.setText(capitalize_first(text))
        self.problem_label.setVisible(bool(text))
        for widget in (self.slider, self.range_box):
            widget.setVisible(self._alignment is not None)

    def _change_range(self) -> None:
        self._center_slider(self._previewed_shift if self._commit_timer.isActive() else self._stored_shift)

    def _center_slider(self, shift: timedelta) -> None:
        limit_seconds, step_seconds = RANGES[self.range_box.currentText()]
        self._center_shift = shift
        self.slider.blockSignals(True)
        self.slider.setRange(-limit_seconds // step_seconds, limit_seconds // step_seconds)
        self.slider.setValue(0)
        self.slider.blockSignals(False)

    def _update_labels(self, alignment: TrackAlignment) -> TrackSamples:
        samples = alignment.sample_positions(self.shift)
        self.shift_label.setText(f"{alignment.correction.camera or 'Unnamed camera'}  {format_shift(self.shift)}")
        photo_count = format_count(len(alignment.photo_ids), "photo")
        self.coverage_label.setText(f"{samples.is_covered.sum():,} of {photo_count} on the track")
        return samples

    def _preview_shift(self) -> None:
        if not (alignment := self._alignment):
            return
        samples, listing = self._update_labels(alignment), self._session.filter_model.listing
        rows = np.zeros(len(alignment.photo_ids), PHOTO_DTYPE)
        rows["id"], rows["lat"], rows["lon"] = alignment.photo_ids, samples.lats, samples.lons
        rows["origin"] = ORIGINS.index(LocationOrigin.ESTIMATED)
        if len(listing) <= MAX_SYNCHRONOUS_PHOTOS:  # More markers could not be clustered in every frame.
            rows = np.concatenate([rows, listing.photos[~np.isin(listing.photo_ids, alignment.photo_ids)]])
        self._map_view.set_preview(PhotoListing(rows))
        self._previewed_shift = self.shift
        if not self.slider.isSliderDown():
            self._commit_timer.start()

    def _commit_shift(self) -> None:
        self._commit_timer.stop()
        if self._alignment and self.shift != self._stored_shift:
            correction = self._awaited_correction = self._alignment.build_correction(self.shift)
            self._stored_shift = self.shift
            self._session.model.submit_change(lambda workspace: workspace.set_clock_correction(correction))
        self._preview_timer.start()

    def _end_settled_preview(self) -> None:
        model, correction = self._session.model, self._awaited_correction
        if self.slider.isSliderDown() or self._commit_timer.isActive() or model.is_editing or model.is_loading_listing:
            return
        is_located = correction is None or correction in model.geolocation_result.clock_corrections
        if is_located or correction not in self._session.library.clocks.list_corrections():
            self._end_preview()
            self._load_alignment()

    def _end_preview(self) -> None:
        self._preview_timer.stop()
        self._awaited_correction = None
        self._map_view.set_preview(None)
