"""A form of labeled fields, each of which edits one text of the selected photos."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QGridLayout, QWidget

from geotagger_desktop.gui.panels.details.field import MetadataField
from geotagger_desktop.gui.panels.details.summary import SelectionSummary
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_label
from geotagger_desktop.model import edits
from geotagger_desktop.model.photo import PhotoId


class TextFieldSpec(NamedTuple):
    field: str
    """One of `COMMON_FIELDS`."""
    name: str
    placeholder: str
    create_edit: Callable[[str], edits.Edit]


PLACE_FIELDS = (
    TextFieldSpec("place.city", "City", "From the position", edits.SetCity),
    TextFieldSpec("place.sublocation", "Sublocation", "A district or building", edits.SetSublocation),
)
DESCRIPTION_FIELDS = (
    TextFieldSpec("title", "Title", "Add a title", edits.SetTitle),
    TextFieldSpec("caption", "Caption", "Add a caption", edits.SetCaption),
    TextFieldSpec("creator", "Creator", "Add a name", edits.SetCreator),
    TextFieldSpec("copyright", "Copyright", "Add a notice", edits.SetCopyright),
)


class TextFieldForm(QWidget):
    def __init__(self, session: DirectorySession, specs: Sequence[TextFieldSpec]) -> None:
        super().__init__()
        self._session = session
        self.fields: dict[str, MetadataField] = {}
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(4)
        # Every form has the same label width, so that their fields align.
        label_width = max(
            self.fontMetrics().horizontalAdvance(spec.name) for spec in (*PLACE_FIELDS, *DESCRIPTION_FIELDS)
        )
        layout.setColumnMinimumWidth(0, label_width + 2)
        for row, spec in enumerate(specs):
            field = self.fields[spec.field] = MetadataField(spec.name, spec.placeholder, partial(self._set_text, spec))
            layout.addWidget(create_label(spec.name, "muted"), row, 0)
            layout.addWidget(field, row, 1)

    def show_summary(self, summary: SelectionSummary) -> None:
        for name, field in self.fields.items():
            field.show_value(summary.photo_ids, summary.get_text(name))

    def _set_text(self, spec: TextFieldSpec, photo_ids: frozenset[PhotoId], text: str) -> None:
        self._session.model.submit_edit(f"Set {spec.name.lower()}", photo_ids, spec.create_edit(text))
