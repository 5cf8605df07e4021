"""The dialog that creates and edits collections."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QTreeWidget, QTreeWidgetItem, QWidget

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.gui.dialogs.base import BaseDialog, TextPromptDialog
from geotagger_desktop.gui.dialogs.export.export_dialog import ExportDialog
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.widgets.factories import (
    ask_confirmation,
    create_button,
    create_column,
    create_label,
    create_row,
    create_table,
)
from geotagger_desktop.model.collection import (
    CollectionContents,
    PhotoCollection,
    describe_query,
    drop_transient_fields,
)
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.text import format_count

MAX_LISTED_PHOTOS = 2_000
EMPTY_STATE_TEXT = (
    "A collection gathers photos from any of your folders. Select some photos or set a filter to make one."
)


class CollectionsDialog(BaseDialog):
    def __init__(
        self, library: PhotoLibrary, workspace: Workspace, selection: Sequence[PhotoId], query: Query, parent: QWidget
    ) -> None:
        super().__init__(parent, "Collections")
        self._library, self._workspace = library, workspace
        self._selection, self._query = selection, drop_transient_fields(query)
        self._collections: list[PhotoCollection] = []
        self._load_queue = SerialJobQueue(self, self.show_error)
        self.name_list = QListWidget()
        self.name_list.setAccessibleName("Collections")
        self.name_list.setFixedWidth(220)
        self.summary_label = create_label(role="muted", wrap=True)
        self.photo_table = create_table("Photos in the collection", "Photo", "Taken", "Folder")
        self.photo_table.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.photo_table.setColumnWidth(0, 200)
        self.from_selection_button = create_button("New from selection…", self._create_from_selection)
        self.from_filter_button = create_button("New from filter…", self._create_from_filter)
        self.add_selection_button = create_button(
            f"Add {format_count(len(selection), 'selected photo')}", self._add_selection
        )
        self.use_filter_button = create_button("Use the present filter", self._use_current_filter)
        self.remove_button = create_button("Take out", self._remove_selected_photos)
        self.rename_button, self.delete_button = (
            create_button("Rename…", self._rename_collection),
            create_button("Delete…", self._delete_collection),
        )
        self.export_button = create_button("Export…", self._open_export_dialog)
        self.from_selection_button.setEnabled(bool(selection))
        self.from_filter_button.setEnabled(bool(self._query))
        self.use_filter_button.setEnabled(bool(self._query))
        button_row = create_row(
            self.add_selection_button,
            self.use_filter_button,
            self.remove_button,
            None,
            self.rename_button,
            self.delete_button,
            self.export_button,
        )
        columns = (
            create_column(self.name_list, self.from_selection_button, self.from_filter_button),
            create_column(self.summary_label, self.photo_table, button_row),
        )
        self.add_items(create_row(*columns, spacing=14))
        self.resize(900, 520)
        self.name_list.currentRowChanged.connect(self._show_collection)
        self.photo_table.itemSelectionChanged.connect(
            lambda: self.remove_button.setEnabled(bool(self.photo_table.selectedItems()))
        )
        self._reload_collections()

    @property
    def _current_collection(self) -> PhotoCollection:
        return self._collections[self.name_list.currentRow()]

    def _reload_collections(self, selected_name: str = "") -> None:
        self.name_list.setCurrentRow(-1)
        self.name_list.clear()
        self._collections = self._library.collections.list_collections()
        names = [collection.name for collection in self._collections]
        self.name_list.addItems(names)
        if names:
            self.name_list.setCurrentRow(names.index(selected_name) if selected_name in names else 0)
        else:
            self._show_collection(-1)

    def _show_collection(self, row_index: int) -> None:
        current = self._collections[row_index] if row_index >= 0 else None
        self.photo_table.clear()
        self.summary_label.setText(f"Holds {current.summary}." if current else EMPTY_STATE_TEXT)
        for button in (self.rename_button, self.delete_button, self.export_button):
            button.setEnabled(bool(current))
        is_picked = bool(current and not current.query)
        self.add_selection_button.setVisible(is_picked and bool(self._selection))
        self.remove_button.setVisible(is_picked)
        self.remove_button.setEnabled(False)
        self.use_filter_button.setVisible(bool(current and current.query))
        if current:
            load_contents = partial(self._library.collections.load_contents, current.name, include_pending=True)
            self._load_queue.replace_pending(load_contents, partial(self._show_contents, current))

    def _show_contents(self, collection: PhotoCollection, contents: CollectionContents) -> None:
        if self.name_list.currentRow() < 0 or collection != self._current_collection:
            return
        self.photo_table.clear()
        for photo in contents.photos[:MAX_LISTED_PHOTOS]:
            capture_time = photo.metadata.capture_time
            item = QTreeWidgetItem(
                self.photo_table,
                [photo.path.name, capture_time.iso_text[:10] if capture_time else "", str(photo.path.parent)],
            )
            item.setData(0, Qt.ItemDataRole.UserRole, photo.id)
        sentences = [f"Holds {collection.summary}" + (f": {len(contents.photos):,} now." if collection.query else ".")]
        if len(contents.photos) > MAX_LISTED_PHOTOS:
            sentences.append(f"The first {MAX_LISTED_PHOTOS:,} are listed.")
        if contents.failures:
            sentences.append(
                f"{format_count(len(contents.failures), 'file')} cannot be reached, such as {contents.failures[0]}."
            )
        self.summary_label.setText(" ".join((*sentences, *contents.notes)))

    def _prompt_for_name(
        self, title: str, prompt_text: str, button_text: str, apply_name: Callable[[str], None]
    ) -> TextPromptDialog:
        def apply_and_reload(name: str) -> None:
            apply_name(name)
            self._reload_collections(name)

        prompt = TextPromptDialog(self, title, prompt_text, button_text, apply_and_reload)
        prompt.open()
        return prompt

    def _create_from_selection(self) -> None:
        def create(name: str) -> None:
            self._library.collections.create_collection(name)
            self._library.collections.add_photos(name, self._selection)

        self._prompt_for_name(
            "New collection", f"Name these {format_count(len(self._selection), 'photo')}.", "Create", create
        )

    def _create_from_filter(self) -> None:
        prompt_text = f"It will always hold {describe_query(self._query)}, from every folder that you have opened."
        create = partial(self._library.collections.create_collection, query=self._query)
        self._prompt_for_name("New collection", prompt_text, "Create", create)

    def _rename_collection(self) -> None:
        rename = partial(self._library.collections.rename_collection, self._current_collection.name)
        field = self._prompt_for_name("Rename collection", "Its new name:", "Rename", rename).field
        field.setText(self._current_collection.name)
        field.selectAll()

    def _add_selection(self) -> None:
        self._library.collections.add_photos(self._current_collection.name, self._selection)
        self._reload_collections(self._current_collection.name)

    def _remove_selected_photos(self) -> None:
        photo_ids = [item.data(0, Qt.ItemDataRole.UserRole) for item in self.photo_table.selectedItems()]
        self._library.collections.remove_photos(self._current_collection.name, photo_ids)
        self._reload_collections(self._current_collection.name)

    def _use_current_filter(self) -> None:
        self._library.collections.set_query(self._current_collection.name, self._query)
        self._reload_collections(self._current_collection.name)

    def _delete_collection(self) -> None:
        def delete() -> None:
            self._library.collections.delete_collection(self._current_collection.name)
            self._reload_collections()

        ask_confirmation(
            self, f"Delete {self._current_collection.name}?", "Its photos stay where they are.", "Delete", delete
        )

    def _open_export_dialog(self) -> None:
        ExportDialog(self._library, self._workspace, self._selection, self, self._current_collection.name).open()
