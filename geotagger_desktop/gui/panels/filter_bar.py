"""The bar above the grid that edits the query for all panels."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QCompleter, QLineEdit, QToolButton, QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.panels.search_summary import RATING_RANGES, SearchSummary
from geotagger_desktop.gui.view_models.filter_model import SORT_TITLES, FilterModel
from geotagger_desktop.gui.view_models.formatting import capitalize_first
from geotagger_desktop.gui.widgets.factories import (
    create_button,
    create_column,
    create_label,
    create_row,
    format_tooltip,
    set_strings,
    wrap_layout,
)
from geotagger_desktop.gui.widgets.icons import get_icon
from geotagger_desktop.model.date_parsing import parse_day_range
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.metadata import COLOR_LABELS
from geotagger_desktop.model.query import PhotoStatus, SortKey
from geotagger_desktop.model.search import MAX_TEXT_LENGTH

STATUS_LABELS = {
    None: "All",
    PhotoStatus.ESTIMATED: "Guessed",
    PhotoStatus.NO_POSITION: "No position",
    PhotoStatus.UNSAVED: "Unsaved",
}
SEARCH_HINT = "Describe what you look for: red boat Sydney 2016, 4 stars beaches. Quotes match words literally."


class FilterBar(QWidget):
    def __init__(self, filter_model: FilterModel, actions: PageActions, get_map_bounds: Callable[[], Bounds]) -> None:
        super().__init__()
        self._filter_model, self._get_map_bounds = filter_model, get_map_bounds
        self._shown_query = filter_model.query
        self.status_buttons = {
            status: create_button(text, partial(self._toggle_status, status), "segment")
            for status, text in STATUS_LABELS.items()
        }
        for button in self.status_buttons.values():
            button.setCheckable(True)
        self.search_field, self.tag_field, self.place_field = map(_create_field, ("Find photos", "Tag", "Place"))
        self.search_field.addAction(get_icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.search_field.setMaxLength(MAX_TEXT_LENGTH)
        self.search_field.setMinimumWidth(120)
        self.search_field.setToolTip(format_tooltip(SEARCH_HINT))
        self.first_day_field, self.last_day_field = _create_field("From date"), _create_field("To date")
        self._extra_fields = self.tag_field, self.place_field, self.first_day_field, self.last_day_field
        self._tag_completions, self._place_completions = map(_add_completer, (self.tag_field, self.place_field))
        self.camera_combo = _create_combo("Camera", ())
        self.rating_combo = _create_combo("Rating", RATING_RANGES)
        self.label_combo = _create_combo("Colour label", ("Any label", *COLOR_LABELS))
        self.sort_combo = _create_combo("Sort order", SORT_TITLES.values())
        self.map_area_checkbox = QCheckBox("Map area")
        self.summary = SearchSummary(filter_model, self.clear_filters)
        self.clear_button = self.summary.clear_button
        self._error_label = create_label(role="error", wrap=True)
        self._error_label.hide()
        toggle_button = QToolButton()
        toggle_button.setDefaultAction(actions.toggle_filters)
        choice_row = create_row(
            self.rating_combo, self.label_combo, self.camera_combo, self.map_area_checkbox, spacing=5
        )
        extra_rows = wrap_layout(create_column(choice_row, create_row(*self._extra_fields, spacing=5), spacing=5))
        extra_rows.hide()
        main_row = create_row(
            *self.status_buttons.values(), 6, self.search_field, self.sort_combo, toggle_button, spacing=3
        )
        main_row.setStretchFactor(self.search_field, 1)
        self.setLayout(create_column(main_row, extra_rows, self.summary, self._error_label, spacing=5, margin=6))
        actions.toggle_filters.toggled.connect(extra_rows.setVisible)
        self._connect_signals()
        self._show_facets()
        self._show_sort_key()
        self._show_query()

    def _connect_signals(self) -> None:
        model = self._filter_model
        self.search_field.textChanged.connect(lambda text: model.update_query(text=text.strip()))
        self.tag_field.textChanged.connect(lambda text: model.update_query(tag=text.strip()))
        self.place_field.textChanged.connect(lambda text: model.update_query(place=text.strip()))
        for field in (self.first_day_field, self.last_day_field):
            field.editingFinished.connect(self._update_day_range)
            field.textChanged.connect(lambda text: None if text else self._update_day_range())
        self.camera_combo.activated.connect(lambda _: model.update_query(camera=self.camera_combo.currentData()))
        self.rating_combo.activated.connect(self._update_rating_range)
        self.label_combo.activated.connect(lambda index: model.update_query(label=("", *COLOR_LABELS)[index]))
        self.sort_combo.activated.connect(lambda index: model.set_sort_key(list(SORT_TITLES)[index]))
        self.map_area_checkbox.toggled.connect(self.update_map_bounds)
        model.facets_changed.connect(self._show_facets)
        model.query_changed.connect(self._show_query)
        model.listing_changed.connect(self._show_sort_key)

    def clear_filters(self) -> None:
        self._filter_model.clear_filters()
        self.first_day_field.clear()  # An invalid date is not in the query.
        self.last_day_field.clear()

    def update_map_bounds(self) -> None:
        self._filter_model.update_query(bounds=self._get_map_bounds() if self.map_area_checkbox.isChecked() else None)

    def _toggle_status(self, status: PhotoStatus | None) -> None:
        self._filter_model.update_query(status=None if status == self._filter_model.query.status else status)
        self._show_query()

    def _update_rating_range(self) -> None:
        min_rating, max_rating = RATING_RANGES[self.rating_combo.currentText()]
        self._filter_model.update_query(min_rating=min_rating, max_rating=max_rating)

    def _update_day_range(self) -> None:
        first_text, last_text = self.first_day_field.text().strip(), self.last_day_field.text().strip()
        try:
            self._filter_model.update_query(
                first_day=parse_day_range(first_text)[0] if first_text else None,
                last_day=parse_day_range(last_text)[1] if last_text else None,
            )
            self._error_label.hide()
        except GeotaggerError as error:
            self._error_label.setText(capitalize_first(str(error)))
            self._error_label.show()

    def _show_query(self) -> None:
        """Update the controls, because the sidebar and the chips change the query too."""
        query, shown_query = self._filter_model.query, self._shown_query
        self._shown_query = query
        for status, button in self.status_buttons.items():
            button.setChecked(status == query.status)
        texts = {self.search_field: query.text, self.tag_field: query.tag, self.place_field: query.place}
        if shown_query.first_day and not query.first_day:
            texts[self.first_day_field] = ""
        if shown_query.last_day and not query.last_day:
            texts[self.last_day_field] = ""
        for field, text in texts.items():
            if field.text().strip() != text:
                with QSignalBlocker(field):
                    field.setText(text)
        with QSignalBlocker(self.map_area_checkbox):
            self.map_area_checkbox.setChecked(query.bounds is not None)
        rating_ranges, rating_range = list(RATING_RANGES.values()), (query.min_rating, query.max_rating)
        self.rating_combo.setCurrentIndex(rating_ranges.index(rating_range) if rating_range in rating_ranges else 0)
        self.label_combo.setCurrentIndex(max(0, self.label_combo.findText(query.label)))
        self.camera_combo.setCurrentIndex(max(0, self.camera_combo.findData(query.camera)))

    def _show_sort_key(self) -> None:
        """Select the order in effect. Without a ranking, the default order is by date."""
        model = self._filter_model
        self.sort_combo.setCurrentText(SORT_TITLES[model.sort_key or (None if model.is_flat else SortKey.OLDEST)])

    def _show_facets(self) -> None:
        facets, selected_camera = self._filter_model.facets, self._filter_model.query.camera
        for status, button in self.status_buttons.items():
            count = facets.statuses[status] if status else 0
            button.setText(f"{STATUS_LABELS[status]}  {count:,}" if count else STATUS_LABELS[status])
        set_strings(self._tag_completions, chain.from_iterable(facets.keywords))
        set_strings(self._place_completions, facets.place_names)
        cameras = list(dict.fromkeys(["", *facets.cameras, selected_camera]))
        if cameras != [self.camera_combo.itemData(index) for index in range(self.camera_combo.count())]:
            self.camera_combo.clear()
            for camera in cameras:
                self.camera_combo.addItem(camera or "Any camera", camera)
            self.camera_combo.setCurrentIndex(cameras.index(selected_camera))


def _create_field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    field.setAccessibleName(name)
    return field


def _create_combo(name: str, items: Iterable[str]) -> QComboBox:
    combo = QComboBox(minimumContentsLength=9)
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setAccessibleName(name)
    combo.addItems(list(items))
    return combo


def _add_completer(field: QLineEdit) -> QStringListModel:
    """Add a case-insensitive completer to `field`, and return its model."""
    completions = QStringListModel(field)
    completer = QCompleter(completions, field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    field.setCompleter(completer)
    return completions
