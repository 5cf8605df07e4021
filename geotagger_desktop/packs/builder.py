"""Writes reference photos and their vectors as a pack directory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from geotagger_desktop.geo.quadtree import Quadtree
from geotagger_desktop.model.arrays import EMBEDDING, GIST, BoolArray, FloatArray, IntArray
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.packs.columns import RaggedArray, StringTable
from geotagger_desktop.packs.format import Column, PackMetadata, write_columns, write_manifest
from geotagger_desktop.packs.references import ReferencePhoto
from geotagger_desktop.packs.tag_grid import TagGrid, compute_cell_capacity
from geotagger_desktop.packs.tags import TagTable, count_owners
from geotagger_desktop.packs.vector_index import iterate_chunks
from geotagger_desktop.packs.vector_writer import write_vector_chunks
from geotagger_desktop.packs.visual_tags import select_visual_tags

SPLIT_THRESHOLD = 100
"""A quadtree node with this many distinct (owner, lat, lon) is split."""


@dataclass(frozen=True, slots=True)
class DescriptorMatrix:
    """One descriptor's vectors, shape (count, dimension), and the reference row of each."""

    rows: IntArray
    vectors: FloatArray


def write_reference_pack(
    directory: Path,
    metadata: PackMetadata,
    references: Sequence[ReferencePhoto],
    matrices: Mapping[str, DescriptorMatrix],
    progress: ProgressCallback = null_progress,
) -> None:
    """Write a complete pack, including its indexes and manifest, to `directory`."""
    progress("Counting tags", 0, 0)
    tags, tag_owner_counts = write_references(directory, references)
    for name, matrix in matrices.items():
        write_columns(directory, {f"{name}.rows": matrix.rows.astype(np.int32)})
        write_vector_chunks(directory, name, len(matrix.rows), iterate_chunks(matrix.vectors), progress)
    if visual_matrix := matrices.get(GIST) or matrices.get(EMBEDDING):
        progress("Finding visual tags", 0, 0)
        visual_tags = select_visual_tags(tags.take_rows(visual_matrix.rows), visual_matrix.vectors, tag_owner_counts)
        write_columns(directory, {"visual_tags": visual_tags})
    progress("Taking checksums", 0, 0)
    write_manifest(directory, metadata)


def write_references(directory: Path, references: Sequence[ReferencePhoto]) -> tuple[RaggedArray, IntArray]:
    """Write every column except the vectors. Return each row's tag ids and each tag's owner count."""
    lats = np.array([reference.lat for reference in references], np.float64)
    lons = np.array([reference.lon for reference in references], np.float64)
    owner_ids: dict[str, int] = {}  # Owners are stored as integers; required attribution is in the credit.
    owners = np.array([owner_ids.setdefault(reference.owner, len(owner_ids)) for reference in references], np.int32)
    table = TagTable.from_tag_lists([reference.tags for reference in references])
    tags, tag_count = table.row_tags, len(table.keys)
    _, tag_owner_counts = count_owners(tags, owners)
    hashes = RaggedArray.from_rows((reference.duplicate_hashes for reference in references), np.int64)
    hash_order, latitude_order = np.argsort(hashes.values), np.argsort(lats)
    columns: dict[str, Column] = {
        "lats": lats,
        "lons": lons,
        "owners": owners,
        "credits": StringTable.from_strings(reference.credit for reference in references),
        "tags": tags,
        "tag_keys": table.keys,
        "tag_names": table.names,
        "tag_owners": tag_owner_counts.astype(np.int32),
        "tag_rows": _invert_rows(tags, tag_count),
        "shots": hashes.values[hash_order],
        "shot_rows": hashes.value_rows[hash_order].astype(np.int32),
        "sorted_lats": lats[latitude_order],
        "sorted_lat_rows": latitude_order.astype(np.int32),
        **Quadtree.build(
            lats, lons, SPLIT_THRESHOLD - 1, count_mask=_mark_first_occurrences(lats, lons, owners)
        ).to_arrays(),
        **TagGrid.build(lats, lons, owners, tags, tag_count, compute_cell_capacity(len(lats))).to_columns(),
    }
    write_columns(directory, columns)
    return tags, tag_owner_counts


def _invert_rows(table: RaggedArray, value_count: int) -> RaggedArray:
    """Return, for each value below `value_count`, the rows of `table` that contain it."""
    rows = table.value_rows[np.argsort(table.values, kind="stable")].astype(np.int32)
    return RaggedArray.from_lengths(rows, np.bincount(table.values, minlength=value_count))


def _mark_first_occurrences(lats: FloatArray, lons: FloatArray, owners: IntArray) -> BoolArray:
    """Return True for the first row of each distinct (owner, lat, lon), so that bulk uploads count once."""
    order = np.lexsort((lats, lons, owners))
    is_first = np.empty(len(order), bool)
    is_first[order] = np.any([np.diff(column[order], prepend=-1000) != 0 for column in (lats, lons, owners)], axis=0)
    return is_first
