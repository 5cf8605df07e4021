"""Adds track files to the open directory, from a file dialog or a drop."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog, QMenu

from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.gui.widgets.factories import escape_mnemonics
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.track import Track

TRACK_SUFFIXES = (".gpx", ".kml", ".kmz", ".tcx", ".fit", ".nmea", ".nma", ".log", ".txt", ".json", ".gz")
MAX_FITTED_POINTS_PER_TRACK = 500
MAX_REPORTED_ERRORS = 3


class TrackLoader(QObject):
    """As an event filter, it takes the drops of track files from any widget that accepts drops."""

    def __init__(self, model: WorkspaceModel, map_view: MapView) -> None:
        super().__init__(map_view)
        self._model, self._map_view = model, map_view
        map_view.installEventFilter(self)

    def open_file_dialog(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in TRACK_SUFFIXES)
        directory = str(self._model.workspace.directory or Path.home())
        dialog = QFileDialog(self._map_view, "Load Track", directory, f"Tracks ({patterns});;All files (*)")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(lambda names: self.load_tracks(list(map(Path, names))))
        dialog.open()

    def load_tracks(self, paths: Sequence[Path]) -> None:
        """Add each of `paths` in a job. An unreadable file is reported, and does not stop the others."""
        workspace = self._model.workspace

        def add_tracks(progress: ProgressCallback) -> tuple[list[Track], list[str], Sequence[Track]]:
            added, errors = [], []
            for index, path in enumerate(paths):
                progress("Reading tracks", index, len(paths))
                try:
                    added.append(workspace.add_track(path))
                except GeotaggerError as error:
                    errors.append(format_error(error))
            return added, errors, workspace.get_tracks()

        self._model.submit_write(add_tracks, lambda result: self._show_result(*result))

    def add_removal_menu(self, menu: QMenu) -> None:
        """Add a submenu of the added tracks to `menu`, if there are any."""
        if paths := self._model.workspace.list_added_tracks():
            submenu = menu.addMenu("Unload Track")
            for path in paths:
                submenu.addAction(escape_mnemonics(path.name), partial(self.unload_track, path))

    def unload_track(self, path: Path) -> None:
        def remove_track(_: ProgressCallback) -> Sequence[Track]:
            self._model.workspace.remove_added_track(path)
            return self._model.workspace.get_tracks()

        self._model.submit_write(remove_track, self._set_tracks)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent) or not (paths := _get_track_paths(event.mimeData())):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # After a MoveAction, a file manager would delete the source.
        event.accept()
        if event.type() is QEvent.Type.Drop:
            self.load_tracks(paths)
        return True

    def _show_result(self, added: Sequence[Track], errors: Sequence[str], tracks: Sequence[Track]) -> None:
        self._set_tracks(tracks)
        if added:
            self._map_view.fit_points([point for track in added for point in _sample_points(track)])
            name = added[0].path.name if len(added) == 1 else format_count(len(added), "track")
            point_count = sum(len(track.timestamps) for track in added)
            self._model.status_reported.emit(f"Loaded {name}: {format_count(point_count, 'point')}")
        if errors:
            omitted_count = len(errors) - MAX_REPORTED_ERRORS
            summary = [f"and {format_count(omitted_count, 'more file')}"] if omitted_count > 0 else []
            self._model.failed.emit("\n".join([*errors[:MAX_REPORTED_ERRORS], *summary]))

    def _set_tracks(self, tracks: Sequence[Track]) -> None:
        self._model.tracks = tuple(tracks)
        self._model.changed.emit()


def _get_track_paths(mime_data: QMimeData) -> list[Path]:
    """Return the local paths in `mime_data` if all of them may be tracks. A drop with photos opens their directory."""
    paths = [Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()]
    return paths if all(path.suffix.lower() in TRACK_SUFFIXES and not path.is_dir() for path in paths) else []


def _sample_points(track: Track) -> list[Point]:
    step = len(track.lats) // MAX_FITTED_POINTS_PER_TRACK + 1
    return list(map(Point, track.lats[::step].tolist(), track.lons[::step].tolist(), strict=True))
