"""Geolocation by the nearest reference image, and the cost of the search (Kleban et al., figures 2 and 5)."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache

import numpy as np

from geotagger_desktop.evaluation.cluster_index import ClusterIndex
from geotagger_desktop.evaluation.holdout import QueryPhoto
from geotagger_desktop.evaluation.metrics import build_accuracy_plot, compute_accuracies, compute_error_km
from geotagger_desktop.evaluation.product_methods import ProductMethods
from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.geolocation.nearest_neighbors import (
    BORDA_DEPTH,
    FUSION_METHODS,
    NeighborSearch,
    fuse_by_linear_sum,
)
from geotagger_desktop.model.arrays import GIST, FloatArray, IntArray
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.evaluation import LOCATOR_METHOD, LinePlot, ReportSection
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.visual_tags import scale_paper_count

THRESHOLDS_KM = (1, 25, 200, 750, 2500)
PAPER_THRESHOLD_KM = 200
PAPER_CLUSTER_COUNT = 200
CLUSTER_COUNTS = (2, 5, 10, 25, 50, 100, 200, 400, 950)
MIN_MEAN_CLUSTER_SIZE = 5
PRODUCT_SEARCH_LABEL = "default"
"""The search of `LOCATOR_METHOD`, which is exact or approximate depending on the pack's size."""

_NO_EXCLUDED_ROWS = np.zeros(0, np.int32)


def _create_exact_search(pack: ReferencePack) -> NeighborSearch:
    return lambda name, vector, count: pack.indexes[name].find_nearest(vector, count, _NO_EXCLUDED_ROWS, "exact")


def _create_annoy_search(pack: ReferencePack) -> NeighborSearch:
    return lambda name, vector, count: pack.indexes[name].find_nearest(vector, count, _NO_EXCLUDED_ROWS, "annoy")


def _create_cluster_search(pack: ReferencePack, cluster_count: int = 0) -> NeighborSearch:
    """Return a search that clusters on first use. The default count is scaled from the paper's."""
    cluster_count = cluster_count or scale_paper_count(PAPER_CLUSTER_COUNT, len(pack))
    get_index = cache(lambda name: ClusterIndex(pack.indexes[name], cluster_count))
    return lambda name, vector, count: get_index(name).find_nearest(vector, count)


SEARCH_FACTORIES: Mapping[str, Callable[[ReferencePack], NeighborSearch]] = {
    "exact": _create_exact_search,
    "kmeans": _create_cluster_search,
    "annoy": _create_annoy_search,
}


class ImageGeolocationExperiment:
    """Measures the error of each descriptor and fusion with each search, and of the product's locator."""

    def __init__(self, methods: Collection[str], searches: Collection[str], product: ProductMethods) -> None:
        self._methods = [name for name in (*DESCRIPTORS, *FUSION_METHODS) if name in methods]
        self._search_names = [name for name in SEARCH_FACTORIES if name in searches]
        self._product = product if LOCATOR_METHOD in methods else None
        self._errors_km: dict[tuple[str, str], list[float]] = defaultdict(list)

    def create_evaluator(self, pack: ReferencePack) -> Callable[[QueryPhoto], None]:
        searches = {name: SEARCH_FACTORIES[name](pack) for name in self._search_names}
        locate_query = self._product.create_locator(pack, EvidenceKind.PIXELS) if self._product else None

        def evaluate_query(query: QueryPhoto) -> None:
            for search_name, search in searches.items():
                cached_search = _cache_by_descriptor(search)
                for method in self._methods:
                    if method in query.descriptors:
                        neighbors = fuse_by_linear_sum(pack, {method: query.descriptors[method]}, 1, cached_search)
                    elif method in FUSION_METHODS and len(query.descriptors) > 1:
                        neighbors = FUSION_METHODS[method](pack, query.descriptors, 1, cached_search)
                    else:
                        continue
                    error_km = compute_error_km(pack.get_point(neighbors.rows[0]), query.point)
                    self._errors_km[method, search_name].append(error_km)
            if locate_query and query.descriptors:
                error_km = compute_error_km(locate_query(query), query.point)
                self._errors_km[LOCATOR_METHOD, PRODUCT_SEARCH_LABEL].append(error_km)

        return evaluate_query

    def build_sections(self) -> Iterator[ReportSection]:
        rows, plotted_errors = [], {}
        for (method, search_name), errors_km in self._errors_km.items():
            accuracies = [f"{accuracy:.1f}" for accuracy in compute_accuracies(errors_km, THRESHOLDS_KM)]
            median_km = np.median(errors_km)
            rows.append([method, search_name, *accuracies, f"{median_km:.0f}" if np.isfinite(median_km) else ""])
            if search_name in (*self._search_names[:1], PRODUCT_SEARCH_LABEL):
                plotted_errors[method] = errors_km
        if rows:
            column_names = ["method", "search", *(f"{km} km, %" for km in THRESHOLDS_KM), "median, km"]
            plot = build_accuracy_plot(plotted_errors)
            yield ReportSection("locating", "Locating by the nearest photo", column_names, rows, plot)


class SearchCostExperiment:
    """Measures the CPU time, the recall and the accuracy of each search for one descriptor, preferably GIST."""

    def __init__(self, descriptor_names: Collection[str], searches: Collection[str]) -> None:
        self._descriptor_name = GIST if GIST in descriptor_names else next(iter(descriptor_names), "")
        self._search_names = searches if self._descriptor_name else ()
        self._samples: dict[tuple[str, int], list[tuple[float, float, float]]] = defaultdict(list)
        """By search and cluster count: milliseconds, and 100 or 0 for finding the nearest and for being accurate."""

    def create_evaluator(self, pack: ReferencePack) -> Callable[[QueryPhoto], None]:
        descriptor_name, exact_search = self._descriptor_name, _create_exact_search(pack)
        searches = {
            (name, 0): SEARCH_FACTORIES[name](pack) for name in ("exact", "annoy") if name in self._search_names
        }
        if "kmeans" in self._search_names and descriptor_name in pack.indexes:
            rows = pack.indexes[descriptor_name].rows
            for cluster_count in CLUSTER_COUNTS:
                if cluster_count * MIN_MEAN_CLUSTER_SIZE <= len(rows):
                    searches["kmeans", cluster_count] = search = _create_cluster_search(pack, cluster_count)
                    search(descriptor_name, pack.get_vectors(descriptor_name, rows[:1])[0], 1)  # Cluster before timing.

        def evaluate_query(query: QueryPhoto) -> None:
            if not searches or (vector := query.descriptors.get(descriptor_name)) is None:
                return
            _, (min_distance,) = exact_search(descriptor_name, vector, 1)
            for key, search in searches.items():
                start_time = time.thread_time()
                (row,), (distance,) = search(descriptor_name, vector, 1)
                duration_ms = 1000 * (time.thread_time() - start_time)
                is_accurate = compute_error_km(pack.get_point(row), query.point) <= PAPER_THRESHOLD_KM
                self._samples[key].append((duration_ms, 100 * (distance <= min_distance + 1e-6), 100 * is_accurate))

        return evaluate_query

    def build_sections(self) -> Iterator[ReportSection]:
        cluster_counts = [cluster_count for _, cluster_count in self._samples if cluster_count]
        x_range = [min(cluster_counts, default=1), max(cluster_counts, default=2)]
        rows = []
        curves: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
        for (search_name, cluster_count), samples in self._samples.items():
            duration_ms, recall, accuracy = np.mean(samples, axis=0)
            rows.append(
                [search_name, str(cluster_count or ""), f"{duration_ms:.2f}", f"{recall:.1f}", f"{accuracy:.1f}"]
            )
            for x_value in [cluster_count] if cluster_count else x_range:
                curves[search_name][0].append(x_value)
                curves[search_name][1].append(duration_ms)
        if rows:
            column_names = [
                "search",
                "clusters",
                "CPU ms a query",
                "finds the nearest, %",
                f"{PAPER_THRESHOLD_KM} km, %",
            ]
            plot = LinePlot("Clusters", "CPU time for a query, ms", curves, has_log_x_axis=True)
            yield ReportSection(
                "searching", f"Clusters against time ({self._descriptor_name})", column_names, rows, plot
            )


def _cache_by_descriptor(search: NeighborSearch) -> NeighborSearch:
    """Return `search` with one cached result per descriptor name. It is valid for only one query photo."""
    results: dict[str, tuple[IntArray, FloatArray]] = {}

    def search_cached(name: str, vector: FloatArray, neighbor_count: int) -> tuple[IntArray, FloatArray]:
        if name not in results:
            results[name] = search(name, vector, BORDA_DEPTH)
        rows, distances = results[name]
        return rows[:neighbor_count], distances[:neighbor_count]

    return search_cached
