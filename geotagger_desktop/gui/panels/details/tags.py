"""The section of the details panel that shows stored and suggested tags, with a field for adding one."""

from collections.abc import Collection, Mapping
from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCompleter, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.panels.details.chips import ChipFlow, TagChip
from geotagger_desktop.gui.panels.details.summary import SelectionSummary, get_suggested_tags
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import (
    LineEdit,
    create_action_button,
    create_column,
    create_label,
    create_row,
    set_strings,
    wrap_layout,
)
from geotagger_desktop.model.edits import AddTags, RemoveTags
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.reducers.keywords import parse_tag

MAX_STORED_CHIPS = 40

type TagTargets = Mapping[TagPath, Collection[PhotoId]]
"""The photos to which a click on each tag's chip applies."""


class TagsSection(QWidget):
    def __init__(self, session: DirectorySession, actions: PageActions) -> None:
        super().__init__()
        self._session, self._model = session, session.model
        self._photo_ids: frozenset[PhotoId] = frozenset()
        self._displayed_values: dict[ChipFlow, tuple[frozenset[PhotoId], Mapping[TagPath, int]]] = {}
        self._suggestion_queue = SerialJobQueue(self, self._model.failed.emit)
        self._completion_queue = SerialJobQueue(self, self._model.failed.emit)
        self.stored_chips, self.suggested_chips = ChipFlow(), ChipFlow()
        self.field = LineEdit("Add a tag", "Add a tag")
        self._completions = QStringListModel(self)
        completer = QCompleter(self._completions, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.field.setCompleter(completer)
        # The completer inserts its completion only after `returnPressed`.
        self.field.returnPressed.connect(lambda: QTimer.singleShot(0, self, self._add_typed_tag))
        self._overflow_label = create_label(role="muted")
        apply_button = create_action_button(actions.tag_selected, "Add the best", "link")
        self._suggestion_heading = wrap_layout(create_row(create_label("SUGGESTED", "section"), None, apply_button))
        stored_items = create_label("TAGS", "section"), self.field, self.stored_chips, self._overflow_label
        self.setLayout(create_column(*stored_items, self._suggestion_heading, self.suggested_chips, spacing=7))
        session.filter_model.facets_changed.connect(self._request_completions)

    def showEvent(self, event: QShowEvent) -> None:
        self._request_completions()

    def show_summary(self, summary: SelectionSummary) -> None:
        if summary.photo_ids != self._photo_ids:
            self._photo_ids = summary.photo_ids
            self._show_suggestions(summary.photo_ids, {})
        photo_ids, workspace = summary.photo_ids, self._session.workspace
        counts = dict(summary.keyword_counts.most_common(MAX_STORED_CHIPS))
        self._set_chips(counts, dict.fromkeys(counts, photo_ids), is_stored=True)
        hidden_count = len(summary.keyword_counts) - MAX_STORED_CHIPS
        self._overflow_label.setText(f"and {hidden_count:,} rarer ones")
        self._overflow_label.setVisible(hidden_count > 0)
        self._suggestion_queue.replace_pending(
            lambda _: get_suggested_tags(workspace, photo_ids), partial(self._show_suggestions, photo_ids)
        )

    def _show_suggestions(self, photo_ids: frozenset[PhotoId], targets: TagTargets) -> None:
        if photo_ids == self._photo_ids:
            self._suggestion_heading.setVisible(bool(targets))
            self._set_chips({path: len(target_ids) for path, target_ids in targets.items()}, targets, is_stored=False)

    def _set_chips(self, counts: Mapping[TagPath, int], targets: TagTargets, *, is_stored: bool) -> None:
        """Replace the stored or the suggested chips. Unchanged chips are kept, so that a click in progress counts."""
        flow = self.stored_chips if is_stored else self.suggested_chips
        if self._displayed_values.get(flow) == (self._photo_ids, counts):
            return
        self._displayed_values[flow] = self._photo_ids, counts
        chips = [TagChip(path, count, len(self._photo_ids), is_stored=is_stored) for path, count in counts.items()]
        for chip in chips:
            paths, photo_ids = (chip.path,), targets[chip.path]
            add_tag = partial(self._model.submit_edit, "Add tag", photo_ids, AddTags(paths))
            chip.clicked.connect(lambda _=False, add_tag=add_tag: add_tag())
            chip.remove_requested.connect(partial(self._model.submit_edit, "Remove tag", photo_ids, RemoveTags(paths)))
        flow.set_chips(chips, self.field if is_stored or not self.stored_chips.chips else self.stored_chips.chips[-1])

    def _add_typed_tag(self) -> None:
        if not self.field.text().strip():
            return
        try:
            path = parse_tag(self.field.text())
        except GeotaggerError as error:
            self._model.failed.emit(str(error))
        else:
            self._model.submit_edit("Add tag", self._session.selection.ids, AddTags((path,)))
            self.field.clear()

    def _request_completions(self) -> None:
        if self.isVisible():
            self._completion_queue.replace_pending(self._load_completions, partial(set_strings, self._completions))

    def _load_completions(self, _: ProgressCallback) -> list[str]:
        paths = [*self._session.library.keywords.get_known_keywords(), *self._session.filter_model.facets.keywords]
        return [" › ".join(path) for path in paths]
