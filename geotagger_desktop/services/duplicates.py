"""Exact duplicates, near-duplicates and stacks."""

__lazy_modules__ = ["geotagger_desktop.services.similarity_index", "geotagger_desktop.similarity.ranking"]

from collections.abc import Iterator
from contextlib import suppress
from itertools import batched, chain
from typing import Protocol

from geotagger_desktop.catalog.database import retry_after_reset
from geotagger_desktop.catalog.duplicates import load_stack_inputs
from geotagger_desktop.model.arrays import BoolArray
from geotagger_desktop.model.duplicates import DuplicateGroup, DuplicateReport, GroupKind
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.stacks import PhotoStacks
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.exact_duplicates import (
    ExactDuplicateSearch,
    build_group,
    get_preference_key,
    read_member,
)
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.services.similarity_index import SimilarityIndexUpdate
from geotagger_desktop.similarity.ranking import build_stacks

_BATCH_SIZE = 500


class ScopeOwner(Protocol):
    """A `Workspace`, which this layer cannot import."""

    @property
    def scope(self) -> Scope: ...


class DuplicateService:
    """Finds duplicates among a workspace's photos. It changes no file, and any thread may call it."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    @retry_after_reset
    def find_exact(self, workspace: ScopeOwner, progress: ProgressCallback = null_progress) -> DuplicateReport:
        """Return the groups of files with the same bytes, with the most reclaimable bytes first."""
        workspace.scope.synchronize()
        return ExactDuplicateSearch(workspace.scope, progress).run()

    @retry_after_reset
    def find_similar(self, workspace: ScopeOwner, progress: ProgressCallback = null_progress) -> DuplicateReport:
        """Update the stacks, and return as groups those that have more than exact duplicates."""
        failures = self.update_stacks(workspace, progress)
        groups = sorted(self._build_groups(workspace.scope, progress), key=lambda group: group.files[0].path)
        return DuplicateReport(tuple(groups), tuple(failures))

    def find_all(self, workspace: ScopeOwner, progress: ProgressCallback = null_progress) -> DuplicateReport:
        """Return the groups of `find_exact`, followed by those of `find_similar`."""
        exact, similar = self.find_exact(workspace, progress), self.find_similar(workspace, progress)
        return DuplicateReport(exact.groups + similar.groups, exact.failures + similar.failures)

    @retry_after_reset
    def update_stacks(self, workspace: ScopeOwner, progress: ProgressCallback = null_progress) -> list[FileFailure]:
        """Hash and compare the photos that are new, and return those that cannot be decoded. It is resumable."""
        workspace.scope.synchronize()
        return SimilarityIndexUpdate(workspace.scope, progress).run()

    @retry_after_reset
    def get_stacks(self, workspace: ScopeOwner) -> PhotoStacks:
        """Return the stacks that `update_stacks` has found, ordered by the current ratings. Nothing is decoded."""
        return _load_stacks(workspace.scope)[0]

    def _build_groups(self, scope: Scope, progress: ProgressCallback) -> Iterator[DuplicateGroup]:
        stacks, is_burst = _load_stacks(scope)
        offline_directories = self._context.indexing.find_offline_directories(scope.get_roots())
        for indexes in batched(range(len(stacks)), _BATCH_SIZE, strict=False):
            progress("Listing similar photos", indexes[0], len(stacks))
            id_lists = {index: stacks.get_stack(index).tolist() for index in indexes}
            states = scope.load_states(list(chain.from_iterable(id_lists.values())))
            for index, photo_ids in id_lists.items():
                members = []
                for photo_id in photo_ids:
                    with suppress(KeyError, OSError):  # The photo was removed after the last scan.
                        photo = states[photo_id].photo
                        members.append(read_member(photo, photo.files[0], offline_directories))
                if len({member.photo.fingerprint for member in members}) > 1:
                    # Among the files that are identical to the best one, prefer the same as `find_exact`.
                    identical = [each for each in members if each.photo.fingerprint == members[0].photo.fingerprint]
                    members.insert(0, members.pop(members.index(min(identical, key=get_preference_key))))
                    yield build_group(GroupKind.BURST if is_burst[index] else GroupKind.COPIES, members)


def _load_stacks(scope: Scope) -> tuple[PhotoStacks, BoolArray]:
    scope.synchronize()
    with scope.read() as (connection, view):
        members, pairs = load_stack_inputs(connection, view)
    return build_stacks(members, pairs)
