"""The dialog that downloads, adds and removes the street maps that work offline."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QTreeWidgetItem, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.jobs import JobFunction, ResultCallback, start_job
from geotagger_desktop.gui.widgets.factories import (
    JobProgressBar,
    create_button,
    create_label,
    create_row,
    create_table,
)
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.location import Bounds, Location, LocationOrigin
from geotagger_desktop.model.street_map import format_map_size

HELP_TEXT = (
    "Streets come from Protomaps' build of OpenStreetMap. Its server learns the areas that you ask for, and nothing "
    "else about your photos. You see the size before anything is downloaded."
)


class OfflineMapsDialog(BaseDialog):
    maps_changed = Signal()

    def __init__(self, parent: QWidget, library: PhotoLibrary, choices: Mapping[str, Sequence[Bounds]]) -> None:
        """`choices` has the areas that can be downloaded, by their description."""
        super().__init__(parent, "Offline street maps")
        self._library, self._maps, self._choices = library, library.offline_maps, choices
        self._download: Any = None
        self.area_combo = QComboBox()
        self.area_combo.setAccessibleName("Area")
        self.area_combo.addItems([description for description, areas in choices.items() if areas])
        self.source_edit = QLineEdit(placeholderText="Another planet archive's address (optional)")
        self.source_edit.setAccessibleName("Planet archive")
        self.download_button = create_button("", self._continue_download, "primary")
        self.table = create_table("Installed maps", "Installed", "Size")
        self.table.setColumnWidth(0, 320)
        self.remove_button = create_button("Remove", self._remove_selected_map)
        self._progress_bar = JobProgressBar()
        area_row = create_row(self.area_combo, self.download_button)
        area_row.setStretch(0, 1)
        file_row = create_row(create_button("Add a File…", self._choose_file), self.remove_button)
        file_row.addStretch()
        help_label = create_label(HELP_TEXT, "muted", wrap=True)
        self.add_items(help_label, area_row, self.source_edit, self._progress_bar, self.table, file_row)
        self.area_combo.currentIndexChanged.connect(lambda: self._set_download(None))
        self.source_edit.textChanged.connect(lambda: self._set_download(None))
        self.table.itemSelectionChanged.connect(lambda: self.remove_button.setEnabled(bool(self.table.selectedItems())))
        self._show_maps()

    def add_file(self, path: str) -> None:
        self._start_job(lambda _: self._maps.add(path), lambda _: self._show_maps())

    def _continue_download(self) -> None:
        areas, source_url = self._choices[self.area_combo.currentText()], self.source_edit.text().strip()
        if download := self._download:
            south, west, north, _ = areas[len(areas) // 2]
            name = self._library.places.format_title(Location((south + north) / 2, west, LocationOrigin.USER, 10))
            self._start_job(lambda progress: self._maps.download(download, name, progress), lambda _: self._show_maps())
        else:
            self._start_job(lambda progress: self._maps.plan_download(areas, source_url, progress), self._set_download)

    def _set_download(self, download: Any) -> None:
        self._download = download
        self.download_button.setText(f"Download {format_map_size(download.byte_count)}" if download else "Get the Size")

    def _start_job[T](self, function: JobFunction[T], on_result: ResultCallback[T]) -> None:
        self.error_label.hide()
        job = start_job(self, function, on_result, self.show_error)
        self._progress_bar.track_job(job)
        self._set_busy(True)
        job.finished.connect(lambda: self._set_busy(False))

    def _set_busy(self, is_busy: bool) -> None:
        for widget in (self.area_combo, self.source_edit, self.download_button):
            widget.setEnabled(not is_busy)

    def _choose_file(self) -> None:
        dialog = QFileDialog(self, "Add a street map", filter="PMTiles archives (*.pmtiles)")
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(self.add_file)
        dialog.open()

    def _remove_selected_map(self) -> None:
        try:
            self._maps.remove(self.table.selectedItems()[0].text(0))
        except (GeotaggerError, OSError) as error:
            self.show_error(format_error(error))
        self._show_maps()

    def _show_maps(self) -> None:
        self.table.clear()
        self.table.addTopLevelItems(
            [QTreeWidgetItem([each.name, format_map_size(each.byte_count)]) for each in self._maps.list_maps()]
        )
        self.remove_button.setEnabled(False)
        self._set_download(None)
        self.maps_changed.emit()
