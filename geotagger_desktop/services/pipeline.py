"""The slow stages of a scope (scan, analyze, locate, refine), behind an interface that can run in another process."""

__lazy_modules__ = ["geotagger_desktop.services.refinement"]

import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from geotagger_desktop.catalog.database import retry_after_reset
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.services.analysis import AnalysisService
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.geolocation import GeolocationService
from geotagger_desktop.services.refinement import RefinementService
from geotagger_desktop.services.scope import Scope, ScopeOptions
from geotagger_desktop.services.tracks import TrackCache
from geotagger_desktop.util.app_directories import AppDirectories


class Pipeline:
    """Results go to the catalog. Arguments and return values are picklable, and `progress` is the first parameter."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.tracks = TrackCache(scope)
        self.analysis = AnalysisService(scope)
        self.geolocation = GeolocationService(scope, self.tracks, self.analysis)

    @retry_after_reset
    def scan(self, progress: ProgressCallback) -> list[FileFailure]:
        """Index new and changed files. Return the directories and tracks that cannot be read."""
        scope = self._scope
        roots, indexing = scope.get_roots(), scope.context.indexing
        # A single directory that cannot be read is an error. In the library, it stays browsable.
        offline_roots = set() if scope.options.directory else indexing.find_offline_directories(roots)
        scans = [indexing.index_directory(root, progress) for root in roots if root not in offline_roots]
        self.tracks.set_found_paths([path for scan in scans for path in scan.track_paths], offline_roots)
        if scope.options.includes_pending:
            scope.update_stops()
        return [*(failure for scan in scans for failure in scan.failures), *self.tracks.load().failures]

    @retry_after_reset
    def analyze(self, progress: ProgressCallback) -> list[FileFailure]:
        return self.analysis.analyze(progress)

    @retry_after_reset
    def locate(self, progress: ProgressCallback, max_seconds: float | None) -> bool:
        return self.geolocation.locate(progress, max_seconds)

    @retry_after_reset
    def refine(self, progress: ProgressCallback) -> int:
        return self._refinement.refine(progress) if self.analysis.extractor.optional_names else 0

    def prioritize(self, progress: ProgressCallback, photo_ids: Collection[PhotoId]) -> None:
        self.analysis.prioritize(photo_ids)

    @cached_property
    def _refinement(self) -> RefinementService:
        return RefinementService(self._scope, self.analysis)


@dataclass(frozen=True, slots=True)
class PipelineFactory:
    """Creates a `Pipeline` in a background process."""

    directories: AppDirectories
    offline: bool
    options: ScopeOptions

    def __call__(self) -> Pipeline:
        if hasattr(os, "nice"):
            os.nice(5)
        return Pipeline(Scope(ServiceContext(self.directories, offline=self.offline), self.options))
