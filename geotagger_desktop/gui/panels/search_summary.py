"""The row under the search box: how the search was parsed, as removable chips, and what can be done with it."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from geotagger_desktop.gui.view_models.filter_model import FilterModel
from geotagger_desktop.gui.widgets.factories import (
    ClickHandler,
    create_button,
    create_column,
    create_label,
    create_row,
    format_tooltip,
    wrap_layout,
)
from geotagger_desktop.model.metadata import MAX_RATING, REJECTED
from geotagger_desktop.model.search import SearchTerm, describe_term
from geotagger_desktop.model.text import format_count

MAX_CHIP_TEXT_WIDTH = 200
RATING_RANGES: dict[str, tuple[int | None, int | None]] = {
    "Any rating": (None, None),
    "Not rejected": (0, None),
    **{"★" * count + " or more" * (count < MAX_RATING): (count, None) for count in range(1, MAX_RATING + 1)},
    "Unrated": (0, 0),
    "Rejected": (None, REJECTED),
}
"""The `min_rating` and `max_rating` of each choice."""


class SearchSummary(QWidget):
    model_requested = Signal()
    collection_requested = Signal()
    tag_requested = Signal()

    def __init__(self, filter_model: FilterModel, clear_filters: ClickHandler) -> None:
        super().__init__()
        self._filter_model = filter_model
        self._terms: tuple[SearchTerm, ...] = ()
        self._parsed_text = ""
        self._handlers: dict[str, ClickHandler] = {}
        self.chips: dict[str, QPushButton] = {}
        self._chip_layout = create_row(None, spacing=5)
        chip_area = wrap_layout(self._chip_layout)
        chip_area.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.save_menu = QMenu(self)
        self.save_menu.addAction("Save as a Collection…", self.collection_requested.emit)
        self.save_menu.addAction("Tag These Photos…", self.tag_requested.emit)
        self.save_button = create_button("Keep results…", self._show_save_menu, "link")
        self.clear_button = create_button("Clear", clear_filters, "link")
        self._note_label = create_label(role="muted")
        self._note_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.model_button = create_button("Search by what photos show…", self.model_requested.emit, "link")
        chip_row, note_row = create_row(spacing=3), create_row(4, spacing=3)
        chip_row.addWidget(chip_area, 1)
        chip_row.addLayout(create_row(self.save_button, self.clear_button, spacing=3))
        note_row.addWidget(self._note_label, 1)
        note_row.addWidget(self.model_button)
        self._note_area = wrap_layout(note_row)
        self.setLayout(create_column(chip_row, self._note_area, spacing=2))
        filter_model.query_changed.connect(self._update_chips)
        filter_model.listing_changed.connect(self._show_result)
        self._show_result()

    def _show_save_menu(self) -> None:
        self.save_menu.popup(self.save_button.mapToGlobal(self.save_button.rect().bottomLeft()))

    def _show_result(self) -> None:
        model, result = self._filter_model, self._filter_model.result
        self._terms, self._parsed_text = () if result is None else result.terms, model.query.text
        needs_model, note = result is not None and result.needs_model, ""
        if needs_model:
            note = "Only tags, names and captions were searched."
        elif result is not None and result.unanalyzed_count:
            note = f"Not analysed yet, and so not ranked: {format_count(result.unanalyzed_count, 'photo')}."
        self._note_label.setText(note)
        self._note_area.setVisible(bool(note))
        self.model_button.setVisible(needs_model)
        self.save_button.setEnabled(len(model.matching_listing) > 0)
        self._update_chips()

    def _update_chips(self) -> None:
        self._handlers = dict(self._generate_chips())
        if list(self._handlers) != list(self.chips):
            for chip in self.chips.values():
                chip.hide()
                chip.deleteLater()
            self.chips = {text: self._create_chip(text) for text in self._handlers}
            for index, chip in enumerate(self.chips.values()):
                self._chip_layout.insertWidget(index, chip)
        query = self._filter_model.query
        # A directory, trip or status alone is shown by its own control.
        self.setVisible(bool(self.chips or query.text))

    def _generate_chips(self) -> Iterator[tuple[str, ClickHandler]]:
        """Yield the text of each criterion, and the function that removes it."""
        model, query = self._filter_model, self._filter_model.query
        for term in self._terms:
            yield describe_term(term), partial(model.update_query, text=term.remove_from(self._parsed_text))
        if model.similar_id is not None:
            yield "More like this photo", partial(model.set_similar_photo, None)
        for text, rating_range in RATING_RANGES.items():
            if rating_range == (query.min_rating, query.max_rating) != (None, None):
                yield f"Rating: {text}", partial(model.update_query, min_rating=None, max_rating=None)
        for name in ("label", "tag", "place", "camera"):
            if value := getattr(query, name):
                yield f"{name.capitalize()}: {value}", partial(model.update_query, **{name: ""})
        for name, prefix in (("first_day", "From"), ("last_day", "Until")):
            if value := getattr(query, name):
                yield f"{prefix}: {value}", partial(model.update_query, **{name: None})
        if query.photo_ids is not None:
            yield format_count(len(query.photo_ids), "chosen photo"), partial(model.update_query, photo_ids=None)
        if query.bounds:
            yield "Map area", partial(model.update_query, bounds=None)

    def _create_chip(self, text: str) -> QPushButton:
        elided_text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, MAX_CHIP_TEXT_WIDTH)
        chip = create_button(f"{elided_text}  ×", lambda: self._handlers[text](), "segment")
        chip.setCheckable(True)
        chip.setChecked(True)
        chip.setAccessibleName(f"Remove {text}")
        chip.setToolTip(format_tooltip(f"{text}\nClick to remove it from the search."))
        return chip
