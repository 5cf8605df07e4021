"""The plan and the results of evaluating a pack."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

LOCATOR_METHOD = "locator"
"""The product's whole locator. It is evaluated once on images and once on tags."""
SCORER_METHOD = "scorer"
"""The product's whole tag scorer."""
METHOD_NAMES = (
    *("siglip2", "gist", "ehd", "htd", "cld", "sift", "sum", "borda"),
    *("spread", "distance-spread", "vouched", LOCATOR_METHOD),
    *("geographic", "reverse", "visual", "dual", "smart", "blend", SCORER_METHOD),
)
SEARCH_NAMES = ("exact", "kmeans", "annoy")
REGION_NAMES = ("quadtree", "radius", "reach")

type Curve = tuple[Sequence[float], Sequence[float]]
"""The x values and the y values."""


@dataclass(frozen=True, slots=True)
class EvaluationPlan:
    methods: Collection[str] = METHOD_NAMES
    searches: Collection[str] = SEARCH_NAMES
    regions: Collection[str] = REGION_NAMES
    fold_count: int = 5
    """The number of groups of owners, which are held out in turn."""
    max_query_count: int = 1000


@dataclass(frozen=True, slots=True)
class LinePlot:
    x_label: str
    y_label: str
    curves: Mapping[str, Curve]
    """By legend label."""
    has_log_x_axis: bool = False
    has_markers: bool = True


@dataclass(frozen=True, slots=True)
class ReportSection:
    """One table of results, with its plot."""

    name: str
    """The stem of its files."""
    title: str
    column_names: Sequence[str]
    rows: Sequence[Sequence[str]]
    plot: LinePlot
