"""The dialog that lists and accepts all estimates whose 95% radius is within a distance."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QSlider, QWidget

from geotagger_desktop.gui.dialogs.base import BaseDialog
from geotagger_desktop.gui.jobs import SerialJobQueue
from geotagger_desktop.gui.panels.review.analysis_warning import AnalysisWarning
from geotagger_desktop.gui.view_models.formatting import format_radius_95
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import create_label
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import MAX_ESTIMATE_RADIUS_KM, LocationOrigin, format_distance
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import get_max_radius_95_km
from geotagger_desktop.model.reducers.location import get_region_fields
from geotagger_desktop.model.text import format_count

DISTANCES_KM = (0.1, 0.25, 0.5, 1, 2, 5, 10, 25, 50, 100, 250, 500)
DEFAULT_DISTANCE_KM = 5
MAX_LISTED_GROUPS = 200


class _AcceptancePreview(NamedTuple):
    max_radius_km: float
    photo_ids: list[PhotoId]
    lines: list[str]
    remaining_count: int


class AcceptWithinDialog(BaseDialog):
    def __init__(self, session: DirectorySession, parent: QWidget) -> None:
        super().__init__(parent, "Accept guesses", "Accept")
        self._session = session
        self._photo_ids: list[PhotoId] = []
        self._preview_queue = SerialJobQueue(self, self.show_error)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(len(DISTANCES_KM) - 1)
        self._slider.setPageStep(1)
        self._slider.setAccessibleName("Distance")
        self._slider.setValue(DISTANCES_KM.index(DEFAULT_DISTANCE_KM))
        self._distance_label, self._result_label = create_label(wrap=True), create_label(role="muted", wrap=True)
        self.place_list = QListWidget()
        self.place_list.setAccessibleName("Guesses that will be accepted")
        warning = AnalysisWarning(session, self)
        self.add_items(self._distance_label, self._slider, self.place_list, self._result_label, warning)
        self._slider.valueChanged.connect(self._request_preview)
        session.filter_model.listing_changed.connect(self._request_preview)
        self._request_preview()

    def submit(self) -> None:
        photo_ids = self._photo_ids
        self._session.model.submit_change(lambda workspace: workspace.accept_estimates(photo_ids))

    def _request_preview(self) -> None:
        radius_km, listing = DISTANCES_KM[self._slider.value()], self._session.filter_model.matching_listing
        self._distance_label.setText(f"Take every guess that is 95% sure to lie within {format_distance(radius_km)}.")
        self.ok_button.setEnabled(False)
        self._preview_queue.replace_pending(lambda _: self._build_preview(listing, radius_km), self._show_preview)

    def _build_preview(self, listing: PhotoListing, max_radius_km: float) -> _AcceptancePreview:
        """Group the acceptable photos of `listing` by stop, and wide estimates also by the region that they store."""
        workspace = self._session.workspace
        matches = listing.select(workspace.find_acceptable(max_radius_km))
        is_wide = matches.photos["radius_km"] > MAX_ESTIMATE_RADIUS_KM
        wide_states = workspace.get_photos(matches.photo_ids[is_wide].tolist()).values()
        wide_locations = {state.id: state.estimate.location for state in wide_states if state.estimate}
        places = self._session.library.maps.gazetteer.reverse_geocode(list(wide_locations.values()))
        regions = dict(zip(wide_locations, map(get_region_fields, places), strict=True))
        groups: dict[tuple[int, str], list[PhotoId]] = {}
        for stop_index, stop in enumerate(matches.iterate_stops()):
            for photo_id in stop.photo_ids:
                if (region := regions.get(photo_id)) is None:
                    groups.setdefault((stop_index, stop.title), []).append(photo_id)
                elif region:
                    groups.setdefault((stop_index, f"{region} (no coordinates)"), []).append(photo_id)
        lines = []
        for (_, title), group_ids in sorted(groups.items())[:MAX_LISTED_GROUPS]:
            radius_text = format_radius_95(get_max_radius_95_km(workspace.get_photos(group_ids).values()))
            lines.append(f"{title} · ± {radius_text} · {format_count(len(group_ids), 'photo')}")
        if len(groups) > MAX_LISTED_GROUPS:
            lines.append(f"and {len(groups) - MAX_LISTED_GROUPS:,} more")
        photo_ids = list(chain.from_iterable(groups.values()))
        estimate_count = int(np.count_nonzero(listing.photos["origin"] == ORIGINS.index(LocationOrigin.ESTIMATED)))
        return _AcceptancePreview(max_radius_km, photo_ids, lines, max(0, estimate_count - len(photo_ids)))

    def _show_preview(self, preview: _AcceptancePreview) -> None:
        if preview.max_radius_km != DISTANCES_KM[self._slider.value()]:
            return
        self._photo_ids = preview.photo_ids
        self.place_list.clear()
        self.place_list.addItems(preview.lines)
        remaining_text = format_count(preview.remaining_count, "guess", "guesses")
        result_text = f"{remaining_text} left for you to review. Nothing is written until you save."
        self._result_label.setText(result_text if preview.photo_ids else "No guess is that sure.")
        self.ok_button.setText(f"Accept {format_count(len(preview.photo_ids), 'photo')}")
        self.ok_button.setEnabled(bool(preview.photo_ids))
