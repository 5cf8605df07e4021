"""The dialog that lists, installs and removes packs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QHeaderView, QLineEdit, QStackedWidget, QTreeWidgetItem, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.dialogs.packs.area_form import AreaForm
from geotagger_desktop.gui.jobs import BackgroundJob, start_job
from geotagger_desktop.gui.widgets.empty_state import EmptyState
from geotagger_desktop.gui.widgets.factories import (
    JobProgressBar,
    ask_confirmation,
    create_button,
    create_column,
    create_label,
    create_row,
    create_table,
    format_tooltip,
    wrap_layout,
)
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.packs import SUMMARY_COLUMNS, PackInfo
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.text import format_count

DESCRIPTION = (
    "A pack knows where other people's photos were taken, how they look and how they were tagged. It works offline."
)
NUMERIC_COLUMNS = (1, 2, 3, 4)
NAME_COLUMN_WIDTH = 170


class PackManagerDialog(QDialog):
    def __init__(self, library: PhotoLibrary, bounds: Bounds, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._packs = library.packs
        self._bounds = bounds
        self._job: BackgroundJob | None = None
        self.setWindowTitle("Packs")
        self.resize(820, 560)

        self.table = create_table("Installed packs", *SUMMARY_COLUMNS)
        header = self.table.header()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        header.resizeSection(0, NAME_COLUMN_WIDTH)
        self._empty_state = EmptyState(
            "globe", "No packs yet", "Get reference photos for the map's area, or install a pack."
        )
        self._pages = QStackedWidget()
        for page in (self._empty_state, self.table):
            self._pages.addWidget(page)
        self.table.itemSelectionChanged.connect(self._update_controls)
        self.url_edit = QLineEdit(placeholderText="https://… or hf://owner/repository")
        self.url_edit.setAccessibleName("Address of a pack")
        self.url_edit.textChanged.connect(self._update_controls)
        self.url_edit.returnPressed.connect(self._install_from_url)
        self.install_button = create_button("Install", self._install_from_url)
        self.file_button = create_button("Install a file…", self._choose_file)
        self.remove_button = create_button("Remove", self._confirm_removal)
        area = self._packs.get_area_info(bounds)
        self.area_form = AreaForm(area, self._packs.get_contact())
        self.area_form.submitted.connect(self._install_area)
        self.progress_bar = JobProgressBar()
        self.status_label, self.error_label = (
            create_label(role="muted", wrap=True),
            create_label(role="error", wrap=True),
        )

        install_row = create_row(self.url_edit, self.install_button, self.file_button, 16, self.remove_button)
        self._controls = wrap_layout(create_column(install_row, 12, self.area_form))
        heading = create_column(
            create_label("Packs", "title"), create_label(DESCRIPTION, "muted", wrap=True), spacing=4
        )
        footer = create_row(create_button("Close", self.reject))
        footer.insertLayout(
            0,
            create_column(create_row(self.progress_bar, None), self.status_label, self.error_label, spacing=0),
            stretch=1,
        )
        layout = create_column(heading, self._pages, self._controls, 4, footer, margin=16)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)
        self._reload_packs()
        self._show_status("")
        if area.is_supported:
            start_job(
                self, lambda _: self._packs.suggest_area_name(bounds), self.area_form.suggest_name, self._show_error
            )

    def install_pack(self, source: str) -> None:
        self._start_job(lambda progress: _format_installed_message(self._packs.install_pack(source, progress)))

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _install_from_url(self) -> None:
        if source := self.url_edit.text().strip():
            self.install_pack(source)

    def _choose_file(self) -> None:
        file_dialog = QFileDialog(self, "Install a pack", filter="Packs (*.zip)")
        file_dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        file_dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        file_dialog.fileSelected.connect(self.install_pack)
        file_dialog.open()

    def _install_area(self) -> None:
        name, contact, limit = (
            self.area_form.name_edit.text().strip(),
            self.area_form.contact_edit.text(),
            self.area_form.limit_spin_box.value(),
        )

        def task(progress: ProgressCallback) -> str:
            self._packs.set_contact(contact)
            pack, failures = self._packs.install_area(self._bounds, name, limit, progress)
            return _format_installed_message(pack) + (
                f" Of these, {len(failures):,} gave only tags: {failures[0]}" if failures else ""
            )

        if self._packs.has_pack(name):
            ask_confirmation(
                self, f"Replace {name}?", "A pack of this name is installed.", "Replace", partial(self._start_job, task)
            )
        else:
            self._start_job(task)

    def _confirm_removal(self) -> None:
        name = self.table.selectedItems()[0].text(0)

        def task(progress: ProgressCallback) -> str:
            self._packs.remove_pack(name)
            return f"Removed {name}."

        ask_confirmation(
            self,
            f"Remove {name}?",
            "Your photos and their tags stay as they are.",
            "Remove",
            partial(self._start_job, task),
        )

    def _start_job(self, task: Callable[[ProgressCallback], str]) -> None:
        self._show_status("")
        self._job = start_job(self, task, self._show_status, self._show_error)
        self.progress_bar.track_job(self._job)
        self._job.finished.connect(self._on_job_finished)
        self._update_controls()

    def _on_job_finished(self) -> None:
        self._job = None
        if self.status_label.isHidden() and self.error_label.isHidden():
            self._show_status("Stopped. What was downloaded is kept for the next try.")
        self._reload_packs()

    def _show_status(self, message: str, error_message: str = "") -> None:
        for label, text in ((self.status_label, message), (self.error_label, error_message)):
            label.setText(text)
            label.setVisible(bool(text))

    def _show_error(self, cause: str) -> None:
        self._show_status("", cause)

    def _reload_packs(self) -> None:
        self.table.clear()
        for pack in self._packs.list_packs():
            self._add_row(pack.format_cells(), "\n".join((pack.license_name, *pack.credits)))
        for name, cause in self._packs.list_corrupt_packs().items():
            self._add_row([name, *[""] * (len(SUMMARY_COLUMNS) - 2), "Damaged: install it again"], cause)
        self._pages.setCurrentWidget(self.table if self.table.topLevelItemCount() else self._empty_state)
        self._update_controls()

    def _add_row(self, cells: list[str], details: str) -> None:
        item = QTreeWidgetItem(self.table, cells)
        item.setToolTip(len(SUMMARY_COLUMNS) - 1, format_tooltip(details))
        for column in NUMERIC_COLUMNS:
            for row_item in (item, self.table.headerItem()):
                row_item.setTextAlignment(column, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _update_controls(self) -> None:
        self._controls.setEnabled(self._job is None)
        self.install_button.setEnabled(bool(self.url_edit.text().strip()))
        self.remove_button.setEnabled(bool(self.table.selectedItems()))


def _format_installed_message(pack: PackInfo) -> str:
    return f"Installed {pack.name}, with {format_count(pack.photo_count, 'photo')}."
