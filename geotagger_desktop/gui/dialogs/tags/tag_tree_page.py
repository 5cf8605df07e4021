"""The tag manager's page for reviewing, renaming and removing a workspace's tags."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLineEdit, QSplitter, QWidget

from geotagger_desktop import PhotoLibrary, Workspace
from geotagger_desktop.gui.dialogs.tags.rename_dialog import RenameTagDialog
from geotagger_desktop.gui.dialogs.tags.review_panel import TagReviewPanel
from geotagger_desktop.gui.dialogs.tags.tag_tree import TagTreeWidget
from geotagger_desktop.gui.jobs import SerialJobQueue, start_job
from geotagger_desktop.gui.view_models.thumbnail_loader import ThumbnailLoader
from geotagger_desktop.gui.widgets.factories import (
    ask_confirmation,
    create_button,
    create_column,
    create_label,
    create_row,
    show_message,
    wrap_layout,
)
from geotagger_desktop.model.edits import AddTags, RemoveTags
from geotagger_desktop.model.facets import KeywordCount
from geotagger_desktop.model.keywords import TagReviewItem
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.progress import ProgressCallback


class TagTreePage(QWidget):
    def __init__(self, library: PhotoLibrary, workspace: Workspace, thumbnails: ThumbnailLoader) -> None:
        super().__init__()
        self._keywords, self._workspace = library.keywords, workspace
        self._counts: dict[TagPath, KeywordCount] = {}
        self._is_busy = False
        self._has_automatic_tags = False
        self.search_edit = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
        self.search_edit.setAccessibleName("Find a tag")
        self.tag_tree = TagTreeWidget()
        self.review_panel = TagReviewPanel(thumbnails)
        self._review_queue = SerialJobQueue(self, self.review_panel.show_placeholder)
        self.rename_button = create_button("Rename or merge…", self._open_rename_dialog)
        self.remove_button = create_button("Remove", self._remove_current_tag)
        self.remove_automatic_button = create_button("Remove all automatic tags…", self._confirm_automatic_removal)
        self.undo_button = create_button("Undo", lambda: self._submit_edit(workspace.undo))
        self.status_label = create_label(role="muted")
        self.search_edit.textChanged.connect(self.tag_tree.set_filter)
        self.tag_tree.current_path_changed.connect(self._load_review_items)
        self.review_panel.keep_requested.connect(partial(self._edit_items, "Keep tag", AddTags))
        self.review_panel.removal_requested.connect(partial(self._edit_items, "Remove tag", RemoveTags))

        splitter = QSplitter(childrenCollapsible=False, handleWidth=12)
        splitter.setStyleSheet("QSplitter::handle { background: transparent }")
        button_row = create_row(self.rename_button, self.remove_button, None)
        splitter.addWidget(wrap_layout(create_column(self.search_edit, self.tag_tree, button_row)))
        splitter.addWidget(self.review_panel)
        splitter.setSizes([376, 588])
        splitter.setStretchFactor(1, 1)
        self.setLayout(create_column(splitter, margin=12))
        self.footer = wrap_layout(
            create_row(12, self.remove_automatic_button, None, self.status_label, self.undo_button)
        )
        """The dialog shows this widget beside its own buttons."""
        self._submit_edit(lambda: None)

    def _submit_edit(self, apply_edit: Callable[[], object], next_path: TagPath | None = None) -> None:
        """Run `apply_edit` in the background, reload the tree and select `next_path`. Do nothing if busy."""

        def edit_and_count(_: ProgressCallback) -> tuple[dict[TagPath, KeywordCount], bool]:
            apply_edit()
            return self._workspace.count_keyword_tree(), bool(self._keywords.find_automatically_tagged(self._workspace))

        def show_counts(result: tuple[dict[TagPath, KeywordCount], bool]) -> None:
            self._is_busy, (self._counts, self._has_automatic_tags) = False, result
            self.tag_tree.set_counts(self._counts, next_path or self.tag_tree.current_path)

        def show_error(message: str) -> None:
            self._is_busy = False
            self._update_controls()
            show_message(self, "The tags were not changed", message)

        if not self._is_busy:
            self._is_busy = True
            self._update_controls()
            start_job(self, edit_and_count, show_counts, show_error)

    def _update_controls(self) -> None:
        undo_label = self._workspace.undo_stack.undo_label
        for button in (self.rename_button, self.remove_button):
            button.setEnabled(bool(self.tag_tree.current_path) and not self._is_busy)
        self.remove_automatic_button.setEnabled(self._has_automatic_tags and not self._is_busy)
        self.undo_button.setEnabled(bool(undo_label) and not self._is_busy)
        self.status_label.setText(f"{undo_label[:60]} · written when you save" if undo_label else "")

    def _load_review_items(self) -> None:
        self._update_controls()
        if not (path := self.tag_tree.current_path):
            message = "Choose a tag to review it." if self._counts else "No photo here has a tag yet."
            self.review_panel.show_placeholder(message)
            return

        def show_items(items: list[TagReviewItem]) -> None:
            if path == self.tag_tree.current_path:
                self.review_panel.show_items(path, items)

        self.review_panel.show_loading(path)
        self._review_queue.replace_pending(lambda _: self._keywords.get_review_items(self._workspace, path), show_items)

    def _edit_items(self, label: str, edit_type: type[AddTags | RemoveTags], items: Sequence[TagReviewItem]) -> None:
        edits = {item.photo.id: [edit_type(item.paths)] for item in items}
        self._submit_edit(partial(self._workspace.edit_each, edits, label=label))

    def _open_rename_dialog(self) -> None:
        if path := self.tag_tree.current_path:
            is_automatic = bool(self._counts[path].automatic_count)
            RenameTagDialog(self, path, self._counts, is_automatic, partial(self._rename_tag, path)).open()

    def _rename_tag(self, old_path: TagPath, new_path: TagPath, renames_suggestions: bool) -> None:
        def apply_rename() -> None:
            self._keywords.rename_tag(self._workspace, old_path, new_path)
            if renames_suggestions:
                self._keywords.rename_suggestions(old_path, new_path)

        self._submit_edit(apply_rename, new_path)

    def _remove_current_tag(self) -> None:
        if path := self.tag_tree.current_path:
            self._submit_edit(partial(self._keywords.remove_tag, self._workspace, path))

    def _confirm_automatic_removal(self) -> None:
        ask_confirmation(
            self,
            "Remove all automatic tags?",
            "The tags and place names that Geotagger added by itself go from every photo in this folder. "
            "Your own tags and all positions stay.",
            "Remove",
            lambda: self._submit_edit(partial(self._keywords.remove_automatic_tags, self._workspace)),
        )
