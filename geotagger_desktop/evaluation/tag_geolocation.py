"""Geolocation by a photo's tags (Subramanian et al., table 3)."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

import numpy as np

from geotagger_desktop.evaluation.holdout import QueryPhoto
from geotagger_desktop.evaluation.metrics import build_accuracy_plot, compute_accuracies, compute_error_km
from geotagger_desktop.evaluation.product_methods import ProductMethods
from geotagger_desktop.geolocation.tag_geolocation import find_tag_ids, locate_by_tags, predict_position
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.evaluation import LOCATOR_METHOD, ReportSection
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.reference_pack import ReferencePack

THRESHOLDS_KM = (1, 10, 100, 500, 1000)

TAG_GEOLOCATORS: Mapping[str, Callable[[ReferencePack, QueryPhoto], Point | None]] = {
    "spread": lambda pack, query: predict_position(pack, find_tag_ids(pack, query.tag_keys), pack.grid.plain_spreads),
    "distance-spread": lambda pack, query: predict_position(
        pack, find_tag_ids(pack, query.tag_keys), pack.grid.distance_spreads
    ),
    "vouched": lambda pack, query: estimate.point if (estimate := locate_by_tags(pack, query.tag_keys)) else None,
}


class TagGeolocationExperiment:
    """Measures the error and the answer rate of each method on the queries that have tags."""

    def __init__(self, methods: Collection[str], product: ProductMethods) -> None:
        self._methods, self._product = methods, product
        self._errors_km: dict[str, list[float]] = defaultdict(list)

    def create_evaluator(self, pack: ReferencePack) -> Callable[[QueryPhoto], None]:
        geolocators: dict[str, Callable[[QueryPhoto], Point | None]] = {
            method: partial(geolocator, pack)
            for method, geolocator in TAG_GEOLOCATORS.items()
            if method in self._methods
        }
        if LOCATOR_METHOD in self._methods:
            geolocators[LOCATOR_METHOD] = self._product.create_locator(pack, EvidenceKind.TEXT)

        def evaluate_query(query: QueryPhoto) -> None:
            if query.tag_keys:
                for method, locate_query in geolocators.items():
                    self._errors_km[method].append(compute_error_km(locate_query(query), query.point))

        return evaluate_query

    def build_sections(self) -> Iterator[ReportSection]:
        rows = []
        for method, errors_km in self._errors_km.items():
            finite_errors_km = [error_km for error_km in errors_km if error_km < np.inf]
            percentages = (*compute_accuracies(errors_km, THRESHOLDS_KM), 100 * len(finite_errors_km) / len(errors_km))
            median_text = f"{np.median(finite_errors_km):.1f}" if finite_errors_km else ""
            rows.append([method, *(f"{percentage:.1f}" for percentage in percentages), median_text])
        if rows:
            column_names = ["method", *(f"{km} km, %" for km in THRESHOLDS_KM), "answered, %", "their median, km"]
            yield ReportSection("placing", "Placing by tags", column_names, rows, build_accuracy_plot(self._errors_km))
