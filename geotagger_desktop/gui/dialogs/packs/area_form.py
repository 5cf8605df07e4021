"""The form for building a pack of the area that the map shows."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSpinBox, QWidget

from geotagger_desktop.gui.widgets.factories import create_button, create_column, create_label, create_row, wrap_layout
from geotagger_desktop.model.location import format_distance
from geotagger_desktop.model.packs import DEFAULT_SERVICE_LIMIT, AreaInfo

MEGABYTES_PER_PHOTO = 0.06


class AreaForm(QWidget):
    submitted = Signal()

    def __init__(self, area: AreaInfo, contact: str) -> None:
        super().__init__()
        self._area = area
        self.name_edit = QLineEdit(maxLength=80)
        self.contact_edit = QLineEdit(
            contact, placeholderText="Wikimedia requires an email address or user page. No one else gets it"
        )
        self.limit_spin_box = QSpinBox(minimum=10, maximum=20_000, singleStep=250, value=DEFAULT_SERVICE_LIMIT)
        self.limit_spin_box.setGroupSeparatorShown(True)
        self.submit_button = create_button("Get reference photos for this area", self.submitted.emit, "primary")
        self._estimate_label = create_label(role="muted")
        if area.is_supported:
            height, width = format_distance(area.height_km), format_distance(area.width_km)
            description = (
                f"Wikimedia Commons has openly licensed photos of many places. Those in the map's {width} by {height} "
                "help to place and tag yours. Wikimedia learns this area, and nothing about your photos."
            )
        else:
            description = (
                f"The map shows more than {area.max_side_km:g} km. "
                "To get reference photos, close this and zoom the map in."
            )
        self.description_label = create_label(description, "muted", wrap=True)

        form = QGridLayout()
        form.setContentsMargins(0, 0, 0, 0)
        for row, (text, field, trailing_widgets) in enumerate(
            (
                ("&Name", self.name_edit, ()),
                ("Your &contact", self.contact_edit, ()),
                ("&Photos", self.limit_spin_box, (self._estimate_label, None, self.submit_button)),
            )
        ):
            caption = create_label(text)
            caption.setBuddy(field)
            form.addWidget(caption, row, 0)
            form.addLayout(create_row(field, *trailing_widgets), row, 1)
        self.setLayout(
            create_column(create_label("This area", "section"), self.description_label, fields := wrap_layout(form))
        )
        fields.setVisible(self._area.is_supported)
        for signal in (self.name_edit.textChanged, self.contact_edit.textChanged, self.limit_spin_box.valueChanged):
            signal.connect(self._update_controls)
        self._update_controls()

    def suggest_name(self, name: str) -> None:
        """Fill in `name`, unless the user has typed one."""
        if not self.name_edit.text():
            self.name_edit.setText(name)

    def _update_controls(self) -> None:
        photo_count = self.limit_spin_box.value()
        minutes = math.ceil(photo_count * self._area.request_interval_seconds / 60)
        self._estimate_label.setText(
            f"about {math.ceil(photo_count * MEGABYTES_PER_PHOTO):,} MB, {minutes} min or more"
        )
        self.submit_button.setEnabled(
            self._area.is_supported and all(field.text().strip() for field in (self.name_edit, self.contact_edit))
        )
