"""Cross-validation folds that hold out whole owners, because one owner's photos are not independent of each other."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from geotagger_desktop.model.arrays import Descriptors, IntArray
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Point
from geotagger_desktop.packs.builder import DescriptorMatrix, write_reference_pack
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.references import ReferencePhoto


@dataclass(eq=False)
class SingleOwnerError(GeotaggerError):
    """A pack cannot be cross-validated by owner."""

    template = 'pack "{pack_name}" has only one owner\'s photos; evaluation holds out whole owners and needs at least 2'
    pack_name: str


@dataclass(frozen=True, slots=True)
class QueryPhoto:
    """A held-out photo with its ground truth."""

    point: Point
    tag_keys: frozenset[str]
    tag_names: tuple[str, ...]
    descriptors: Descriptors


@dataclass(frozen=True, slots=True)
class EvaluationFold:
    pack: ReferencePack
    queries: list[QueryPhoto]


def generate_folds(
    pack: ReferencePack, fold_count: int, max_query_count: int, work_directory: Path
) -> Iterator[EvaluationFold]:
    """Yield the folds that have any query. Each fold's pack is built in `work_directory`, and deleted after use."""
    if pack.owner_count < 2:
        raise SingleOwnerError(pack.name)
    generator = np.random.default_rng(0)
    fold_indexes = generator.permutation(pack.owner_count)[pack.owners] % fold_count
    query_rows = _interleave_owners(pack.owners, generator)[:max_query_count]
    tag_names = list(pack.tag_names)
    references = [
        ReferencePhoto(str(owner), *pack.get_point(row), tuple(tag_names[tag_id] for tag_id in pack.tags[row].tolist()))
        for row, owner in enumerate(pack.owners.tolist())
    ]
    for fold_index in np.unique(fold_indexes[query_rows]):
        training_rows, directory = np.flatnonzero(fold_indexes != fold_index), work_directory / f"fold-{fold_index}"
        matrices = {}
        for name, index in pack.indexes.items():
            if len(rows := np.flatnonzero(index.has_vectors(training_rows))):
                matrices[name] = DescriptorMatrix(rows, index.largest_segment.vectors[index.items[training_rows[rows]]])
        training_references = [references[row] for row in training_rows.tolist()]
        write_reference_pack(directory, pack.directory.metadata, training_references, matrices)
        training_pack = ReferencePack(PackDirectory(directory))
        test_rows = query_rows[fold_indexes[query_rows] == fold_index]
        yield EvaluationFold(
            training_pack, [_load_query(pack, row, training_pack.descriptor_names) for row in test_rows]
        )
        shutil.rmtree(directory, ignore_errors=True)


def create_test_fold(pack: ReferencePack, test_pack: ReferencePack, max_query_count: int) -> EvaluationFold:
    """Return all of `pack`, with queries from `test_pack`. Like a user's photos, they may be outside its coverage."""
    query_rows = _interleave_owners(test_pack.owners, np.random.default_rng(0))[:max_query_count]
    descriptor_names = tuple(name for name in pack.descriptor_names if name in test_pack.indexes)
    return EvaluationFold(pack, [_load_query(test_pack, row, descriptor_names) for row in query_rows])


def _interleave_owners(owner_ids: IntArray, generator: np.random.Generator) -> IntArray:
    """Return all rows in random order, with every owner's first row before any owner's second."""
    rows = np.lexsort((generator.random(len(owner_ids)), owner_ids))
    ranks = np.arange(len(rows)) - np.searchsorted(owner_ids[rows], owner_ids[rows])
    return rows[np.lexsort((generator.random(len(rows)), ranks))]


def _load_query(pack: ReferencePack, row: int, descriptor_names: tuple[str, ...]) -> QueryPhoto:
    rows, tag_ids = np.array([row]), pack.tags[row]
    return QueryPhoto(
        pack.get_point(row),
        frozenset(pack.tag_keys[tag_id] for tag_id in tag_ids),
        tuple(pack.tag_names[tag_id] for tag_id in tag_ids),
        {name: pack.get_vectors(name, rows)[0] for name in descriptor_names if pack.indexes[name].has_vectors(rows)[0]},
    )
