"""Precision and recall of suggested tags against the owners' tags (Kleban et al., figures 6 to 12)."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from geotagger_desktop.evaluation.holdout import QueryPhoto
from geotagger_desktop.evaluation.product_methods import ProductMethods
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.model.arrays import Descriptors, FloatArray, IntArray
from geotagger_desktop.model.evaluation import SCORER_METHOD, LinePlot, ReportSection
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.neighborhood import find_fixed_radius_rows, find_neighborhood_rows, find_quadtree_rows
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.tagging.tag_propagation import (
    TagScores,
    score_blend,
    score_dual,
    score_geographic,
    score_smart,
    score_visual,
)

MAX_RANK = 20
VISUAL_TAGS = frozenset(
    "nature outdoors mountain sky tree water sea bridge beach jungle park animals tower flower river trees boats ship "  # noqa: SIM905
    "architecture wildlife clouds palm overcast door desert highway house street city building skyline ocean snow "
    "steam forest sunset tropical church".split()
)
"""The paper's table 2."""

REGION_SELECTORS: Mapping[str, Callable[[ReferencePack, Point], IntArray]] = {
    "quadtree": find_quadtree_rows,
    "radius": find_fixed_radius_rows,
    "reach": find_neighborhood_rows,
}
REVERSE_GEOCODING_METHOD = "reverse"
"""The names of the city, the region and the country, followed by the geographic baseline."""
PAPER_METHODS: Mapping[str, Callable[[ReferencePack, IntArray, Descriptors], TagScores]] = {
    "geographic": lambda pack, region_rows, _: score_geographic(pack, region_rows),
    REVERSE_GEOCODING_METHOD: lambda pack, region_rows, _: score_geographic(pack, region_rows),
    "visual": lambda pack, _, descriptors: score_visual(pack, descriptors),
    "dual": score_dual,
    "smart": score_smart,
    "blend": score_blend,
}
DENSITY_METHODS = ("geographic", "visual", "dual")
"""The methods in the paper's figure 11."""
DESCRIPTOR_FREE_METHODS = ("geographic", REVERSE_GEOCODING_METHOD, SCORER_METHOD)


@dataclass(frozen=True, slots=True)
class TaggingOutcome:
    """The result of one method on one query."""

    hits: Sequence[bool]
    """Whether each of the first `MAX_RANK` suggestions is one of the owner's tags."""
    true_tag_count: int
    leaf_depth: int
    """The depth of the query's quadtree leaf, which grows with the density of reference photos."""


def compute_precision_recall(outcomes: Sequence[TaggingOutcome]) -> tuple[FloatArray, FloatArray]:
    """Return precision and recall at ranks 1 to `MAX_RANK`.

    Precision is pooled over the suggestions that were made, and recall is averaged over the queries.
    """
    padded_hits = np.array([[*outcome.hits, *[False] * (MAX_RANK - len(outcome.hits))] for outcome in outcomes])
    hit_counts = padded_hits.cumsum(axis=1)
    suggestion_counts = np.minimum(np.arange(1, MAX_RANK + 1), [[len(outcome.hits)] for outcome in outcomes])
    precision = hit_counts.sum(axis=0) / np.maximum(suggestion_counts.sum(axis=0), 1)
    return precision, (hit_counts / [[outcome.true_tag_count] for outcome in outcomes]).mean(axis=0)


class TagSuggestionExperiment:
    """Compares all methods in the first region, and all regions by the first method. The scorer has its own region."""

    def __init__(
        self, methods: Collection[str], regions: Collection[str], gazetteer: Gazetteer, product: ProductMethods
    ) -> None:
        self._methods = [name for name in (*PAPER_METHODS, SCORER_METHOD) if name in methods]
        self._region_names = [name for name in REGION_SELECTORS if name in regions]
        self._gazetteer, self._product = gazetteer, product
        self._outcomes: dict[str, list[TaggingOutcome]] = defaultdict(list)
        self._visual_tag_outcomes: dict[str, list[TaggingOutcome]] = defaultdict(list)
        self._region_outcomes: dict[str, list[TaggingOutcome]] = defaultdict(list)

    def create_evaluator(self, pack: ReferencePack) -> Callable[[QueryPhoto], None]:
        tag_keys = list(pack.tag_keys)
        methods = [name for name in self._methods if pack.descriptor_names or name in DESCRIPTOR_FREE_METHODS]

        def suggest_tag_keys(method: str, region_rows: IntArray, query: QueryPhoto) -> list[str]:
            if method == SCORER_METHOD:
                return self._product.suggest_tag_keys(pack, query)
            address_keys = self._find_address_keys(query.point) if method == REVERSE_GEOCODING_METHOD else []
            tag_ids = PAPER_METHODS[method](pack, region_rows, query.descriptors).tag_ids.tolist()
            return list(dict.fromkeys([*address_keys, *(tag_keys[tag_id] for tag_id in tag_ids)]))

        def evaluate_query(query: QueryPhoto) -> None:
            if not query.tag_keys or not methods:
                return
            depth = int(pack.quadtree.depths[pack.quadtree.find_leaves(*query.point)])
            rows_by_region = {name: REGION_SELECTORS[name](pack, query.point) for name in self._region_names}
            for method in methods:
                keys = suggest_tag_keys(method, rows_by_region[self._region_names[0]], query)
                self._outcomes[method].append(_compare_tags(keys, query.tag_keys, depth))
                if true_visual_keys := query.tag_keys & VISUAL_TAGS:
                    visual_keys = [key for key in keys if key in VISUAL_TAGS]
                    self._visual_tag_outcomes[method].append(_compare_tags(visual_keys, true_visual_keys, depth))
            if len(rows_by_region) > 1 and methods[0] != SCORER_METHOD:
                for region_name, region_rows in rows_by_region.items():
                    outcome = _compare_tags(suggest_tag_keys(methods[0], region_rows, query), query.tag_keys, depth)
                    self._region_outcomes[f"{methods[0]}, {region_name}"].append(outcome)

        return evaluate_query

    def build_sections(self) -> Iterator[ReportSection]:
        for name, title, outcomes_by_label in (
            ("tagging", "Suggested tags", self._outcomes),
            ("visual-tags", "Suggested tags: only the paper's visual ones", self._visual_tag_outcomes),
            ("density", "Suggested tags: dense against sparse regions", self._split_by_density()),
            ("regions", "Suggested tags: quadtree against radius", self._region_outcomes),
        ):
            if outcomes_by_label:
                yield _build_section(name, title, outcomes_by_label)

    def _find_address_keys(self, point: Point) -> list[str]:
        (place,) = self._gazetteer.reverse_geocode([Location(*point, LocationOrigin.MEASURED)])
        return [fold_name(name) for name in (place.city, place.region, place.country) if name]

    def _split_by_density(self) -> dict[str, list[TaggingOutcome]]:
        """Split the outcomes of `DENSITY_METHODS`, or of all methods if none of those ran, at the median leaf depth."""
        halves = {}
        for method in [name for name in self._outcomes if name in DENSITY_METHODS] or self._outcomes:
            outcomes = sorted(self._outcomes[method], key=lambda outcome: -outcome.leaf_depth)
            if middle := len(outcomes) // 2:
                halves[f"{method}, dense"], halves[f"{method}, sparse"] = outcomes[:middle], outcomes[middle:]
        return halves


def _compare_tags(suggested_keys: Sequence[str], true_keys: frozenset[str], leaf_depth: int) -> TaggingOutcome:
    return TaggingOutcome([key in true_keys for key in suggested_keys[:MAX_RANK]], len(true_keys), leaf_depth)


def _build_section(name: str, title: str, outcomes_by_label: Mapping[str, Sequence[TaggingOutcome]]) -> ReportSection:
    rows, curves = [], {}
    for label, outcomes in outcomes_by_label.items():
        precision, recall = compute_precision_recall(outcomes)
        metrics = (precision[0], precision[4], recall[4], recall[9])
        rows.append([label, str(len(outcomes)), *(f"{metric:.3f}" for metric in metrics)])
        curves[label] = (recall.tolist(), precision.tolist())
    column_names = ["method", "photos", "precision at 1", "precision at 5", "recall at 5", "recall at 10"]
    plot = LinePlot(f"Recall, from 1 to {MAX_RANK} suggestions", "Precision", curves)
    return ReportSection(name, title, column_names, rows, plot)
