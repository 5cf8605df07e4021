"""Running every experiment of an `EvaluationPlan` on every query."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Protocol

from geotagger_desktop.evaluation.holdout import EvaluationFold, QueryPhoto, create_test_fold, generate_folds
from geotagger_desktop.evaluation.image_geolocation import ImageGeolocationExperiment, SearchCostExperiment
from geotagger_desktop.evaluation.product_methods import ProductMethods
from geotagger_desktop.evaluation.tag_geolocation import TagGeolocationExperiment
from geotagger_desktop.evaluation.tag_suggestion import TagSuggestionExperiment
from geotagger_desktop.model.evaluation import EvaluationPlan, ReportSection
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.world import WorldPack


class Experiment(Protocol):
    def create_evaluator(self, pack: ReferencePack) -> Callable[[QueryPhoto], None]:
        """Return a function that runs one query against `pack` and accumulates the results."""

    def build_sections(self) -> Iterator[ReportSection]:
        """Yield the summaries of the accumulated results, if there are any."""


def evaluate_pack(
    pack: ReferencePack,
    plan: EvaluationPlan,
    world: WorldPack,
    work_directory: Path,
    progress: ProgressCallback = null_progress,
    test_pack: ReferencePack | None = None,
) -> list[ReportSection]:
    """Evaluate `plan` on held-out owners of `pack`, or on the photos of `test_pack`.

    Methods that need descriptors or tags that the pack lacks are skipped.
    """
    product = ProductMethods(world)
    experiments: list[Experiment] = [
        ImageGeolocationExperiment(plan.methods, plan.searches, product),
        SearchCostExperiment([name for name in pack.descriptor_names if name in plan.methods], plan.searches),
        TagGeolocationExperiment(plan.methods, product),
        TagSuggestionExperiment(plan.methods, plan.regions, world.gazetteer, product),
    ]
    folds: Iterable[EvaluationFold]
    if test_pack:
        folds = [create_test_fold(pack, test_pack, plan.max_query_count)]
    else:
        folds = generate_folds(pack, plan.fold_count, plan.max_query_count, work_directory)
    completed_count, total_count = 0, min(plan.max_query_count, len(test_pack or pack))
    for fold in folds:
        evaluators = [experiment.create_evaluator(fold.pack) for experiment in experiments]
        for query in fold.queries:
            progress("Evaluating", completed_count, total_count)
            completed_count += 1
            for evaluate_query in evaluators:
                evaluate_query(query)
    return [section for experiment in experiments for section in experiment.build_sections()]
