"""The dialog that exports the selection, the open directory or a collection."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QComboBox, QPushButton, QWidget

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.gui.dialogs.base import BaseDialog, FailuresDialog
from geotagger_desktop.gui.dialogs.export.export_form import ExportForm
from geotagger_desktop.gui.dialogs.export.private_count import count_private_photos, format_private_count
from geotagger_desktop.gui.jobs import SerialJobQueue, start_job
from geotagger_desktop.gui.widgets.factories import JobProgressBar, create_button, create_label, create_row
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.export import ExportReport
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.text import format_count

PRIVACY_NOTICE = "Photos go as you see them now. Guesses stay behind, as do positions that are cleared or private."
FOR_MYSELF_WARNING = "Positions inside your private zones are included, so do not share this export."
APPLY_CLOCKS_TEXT = "Correct the dates of the originals too"
CLOCKS_APPLIED_TEXT = "Dates corrected. Save writes them to the sidecars."
MAX_NOTE_COUNT = 8


class _ExportSource(NamedTuple):
    label: str
    photo_ids: Sequence[PhotoId] | None = None
    collection: str | None = None


def _create_whole_source(workspace: Workspace) -> _ExportSource:
    photo_count = format_count(workspace.count(), "photo")
    if workspace.directory:
        return _ExportSource(f"The whole folder, {photo_count}")
    return _ExportSource(f"The whole library, {photo_count}", workspace.find_ids())


class ExportDialog(BaseDialog):
    """Exports photos with their pending edits. It stays open while the export runs, and closing it cancels that."""

    def __init__(
        self,
        library: PhotoLibrary,
        workspace: Workspace,
        selection: Sequence[PhotoId],
        parent: QWidget,
        collection: str = "",
    ) -> None:
        super().__init__(parent, "Export", "Export")
        self._library, self._workspace = library, workspace
        self._sources = [_create_whole_source(workspace)]
        if selection:
            self._sources.append(_ExportSource(f"The selection, {format_count(len(selection), 'photo')}", selection))
        initial_index = int(len(selection) > 1)  # One photo is nearly always selected, and rarely on purpose.
        for stored_collection in library.collections.list_collections():
            if stored_collection.name == collection:
                initial_index = len(self._sources)
            self._sources.append(_ExportSource(f"Collection: {stored_collection.name}", None, stored_collection.name))
        self.source_box = QComboBox()
        self.source_box.addItems([source.label for source in self._sources])
        self.source_box.setCurrentIndex(initial_index)
        self.form, self.progress_bar = (
            ExportForm(self.source_box, workspace.directory or Path.home() / workspace.name),
            JobProgressBar(),
        )
        self.privacy_label = create_label(PRIVACY_NOTICE, "muted", wrap=True)
        self.private_count_label = create_label(role="strong", wrap=True)
        self._count_queue = SerialJobQueue(self, self.show_error)
        self.add_items(self.form, self.private_count_label, self.privacy_label, self.progress_bar)
        self.form.for_myself_checkbox.toggled.connect(self._count_private_photos)
        self.source_box.currentIndexChanged.connect(self._count_private_photos)
        self.form.strip_checkbox.toggled.connect(self._count_private_photos)
        self._count_private_photos()
        self.form.for_myself_checkbox.toggled.connect(
            lambda checked: self.privacy_label.setText(FOR_MYSELF_WARNING if checked else PRIVACY_NOTICE)
        )
        self.source_box.currentIndexChanged.connect(self._suggest_name)
        self._suggest_name()
        self.setMinimumWidth(560)

    def submit(self) -> None:
        destination, options = self.form.get_destination(), self.form.get_options()
        source, title = self._sources[self.source_box.currentIndex()], self.form.name_field.text().strip()

        def run_export(progress: ProgressCallback) -> ExportReport:
            return self._library.exports.export(
                destination,
                directory=None if source.collection else self._workspace.directory,
                collection=source.collection,
                photo_ids=source.photo_ids,
                options=options,
                title=title,
                tracks=self._workspace.get_tracks(),
                include_pending=True,
                progress=progress,
            )

        job = start_job(self, run_export, partial(self._show_report, destination), self.show_error)
        self.progress_bar.track_job(job)
        self._set_busy(True)
        job.finished.connect(partial(self._set_busy, False))

    def accept(self) -> None:
        """Keep the dialog open; `_show_report` closes it when the export has finished."""

    def _count_private_photos(self) -> None:
        _, photo_ids, collection = self._sources[self.source_box.currentIndex()]
        self.private_count_label.hide()
        self._count_queue.replace_pending(
            lambda _: count_private_photos(self._library, self._workspace, photo_ids, collection),
            self._show_private_count,
        )

    def _show_private_count(self, count: int | None) -> None:
        if count is not None and not self._count_queue.has_pending_jobs:
            options = self.form.get_options()
            are_zones_ignored = options.ignore_private_zones and not options.strip_location
            self.private_count_label.setText(format_private_count(count, are_zones_ignored=are_zones_ignored))
            self.private_count_label.show()

    def _suggest_name(self) -> None:
        source = self._sources[self.source_box.currentIndex()]
        self.form.suggest_name(source.collection or self._workspace.name)

    def _set_busy(self, is_busy: bool) -> None:
        self.form.setEnabled(not is_busy)
        self.ok_button.setEnabled(not is_busy)
        if is_busy:
            self.error_label.hide()

    def _show_report(self, destination: Path, report: ExportReport) -> None:
        parent, title = self.parentWidget() or self, f"Exported {format_count(report.exported_count, 'photo')}"
        message = "\n".join((str(destination), *report.notes[:MAX_NOTE_COUNT]))
        if report.failures:
            dialog: BaseDialog = FailuresDialog(parent, title, f"{message}\nThese were left out:", report.failures)
        else:
            dialog = BaseDialog(parent, title)
            dialog.add_items(create_label(message, "muted", wrap=True))
        url = QUrl.fromLocalFile(_get_path_to_open(destination))
        dialog.add_items(create_row(create_button("Show it", lambda: QDesktopServices.openUrl(url), "link"), None))
        if any(path.is_relative_to(root) for root in self._workspace.get_roots() for path in report.corrected_paths):
            dialog.add_items(create_row(self._create_clock_button(report.clock_corrections, dialog), None))
        super().accept()
        dialog.open()

    def _create_clock_button(self, corrections: Sequence[ClockCorrection], dialog: BaseDialog) -> QPushButton:
        """Return a button that turns `corrections` into pending date edits of the workspace."""
        clocks, workspace = self._library.clocks, self._workspace

        def apply_corrections(_: ProgressCallback) -> None:
            edits = clocks.build_edits((state.photo for state in workspace.search()), corrections)
            workspace.edit_each(edits, label="Apply clock corrections")

        def start_edit_job() -> None:
            button.setEnabled(False)
            start_job(dialog, apply_corrections, lambda _: button.setText(CLOCKS_APPLIED_TEXT), dialog.show_error)

        button = create_button(APPLY_CLOCKS_TEXT, start_edit_job)
        return button


def _get_path_to_open(destination: Path) -> Path:
    """Return a gallery's page, an exported directory, or the directory that contains an exported file."""
    if (page_path := destination / "index.html").is_file():
        return page_path
    return destination if destination.is_dir() else destination.parent
