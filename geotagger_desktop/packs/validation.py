"""Validates that a pack's arrays are consistent. Checksums prove only that the files are unchanged."""

from collections.abc import Iterator

import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.geo.quadtree import KEY_DEPTH, NO_NODE, Quadtree
from geotagger_desktop.packs.columns import Array, RaggedArray
from geotagger_desktop.packs.errors import CorruptPackError
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.vector_index import iterate_chunks


def validate_pack(pack: ReferencePack) -> None:
    """Raise `CorruptPackError` if an array has the wrong shape or type, or an index is out of range."""
    try:
        invalid_component = next((component for component, is_valid in _run_checks(pack) if not is_valid), None)
    except ValueError, TypeError, IndexError, OverflowError:
        invalid_component = "arrays"
    if invalid_component:
        raise CorruptPackError("the pack", f"its {invalid_component} are inconsistent with the other arrays")


def _run_checks(pack: ReferencePack) -> Iterator[tuple[str, bool]]:
    """Yield the name of each component, and whether it is valid."""
    directory, row_count, tag_count, grid = pack.directory, len(pack), len(pack.tag_keys), pack.grid
    yield "positions", _is_float_vector(pack.lats, row_count, 90) and _is_float_vector(pack.lons, row_count, 180)
    yield (
        "positions",
        _is_float_vector(directory["sorted_lats"], row_count, 90)
        and _is_index_vector(directory["sorted_lat_rows"], row_count, row_count),
    )
    yield (
        "owners",
        _is_index_vector(pack.owners, row_count, row_count)
        and _is_index_vector(pack.tag_owner_counts, row_count + 1, tag_count),
    )
    yield "credits", _is_valid_ragged(pack.credits.utf8, row_count, 256)
    yield (
        "tags",
        _is_valid_ragged(pack.tags, row_count, tag_count) and _is_valid_ragged(pack.tag_rows, tag_count, row_count),
    )
    yield (
        "tags",
        _is_valid_ragged(pack.tag_keys.utf8, tag_count, 256) and _is_valid_ragged(pack.tag_names.utf8, tag_count, 256),
    )
    yield "tags", _is_index_vector(pack.visual_tags, tag_count)
    yield (
        "shots",
        directory["shots"].dtype == np.int64
        and _is_index_vector(directory["shot_rows"], row_count, len(directory["shots"])),
    )
    yield "quadtrees", _is_valid_quadtree(pack.quadtree, row_count) and _is_valid_quadtree(grid.tree, row_count)
    yield (
        "spreads",
        _is_valid_ragged(grid.cells, tag_count, len(grid.tree)) and bool(grid.tree.counts[grid.cells.values].all()),
    )
    for spreads in (grid.plain_spreads, grid.distance_spreads):
        yield "spreads", _is_float_vector(spreads, len(grid.cells.values)) and bool((spreads >= 1).all())
    for name, index in pack.indexes.items():
        segment, size = index.largest_segment, DESCRIPTORS[name].dimension
        yield (
            f"{name} vectors",
            _is_index_vector(index.rows, row_count) and segment.vectors.shape == (len(index.rows), size),
        )
        yield (
            f"{name} vectors",
            len(index.rows) > 0 and all(np.isfinite(chunk).all() for chunk in iterate_chunks(segment.vectors)),
        )
        yield (
            f"{name} vectors",
            _is_float_vector(segment.distance_statistics, 2) and _is_float_vector(segment.deviations, size),
        )
        if (basis := directory.get(f"{name}.basis")) is not None:
            yield f"{name} trees", len(basis) == size and _is_float_vector(basis.ravel(), basis.size)
            yield (
                f"{name} trees",
                _is_valid_annoy_index(
                    np.memmap(directory.path / f"{name}.ann", mode="r"), basis.shape[1], len(index.rows)
                ),
            )


def _is_float_vector(values: Array, count: int, limit: float = 1e30) -> bool:
    return values.shape == (count,) and values.dtype.kind == "f" and bool((np.abs(values) <= limit).all())


def _is_index_vector(values: Array, upper_bound: int, count: int | None = None) -> bool:
    if values.shape != (len(values) if count is None else count,) or values.dtype.kind not in "iu":
        return False
    return not len(values) or bool(values.min() >= 0 and values.max() < upper_bound)


def _is_valid_ragged(table: RaggedArray, row_count: int, upper_bound: int) -> bool:
    size = len(table.values)
    has_valid_starts = (
        _is_index_vector(table.starts, size + 1, row_count + 1) and table.starts[0] == 0 and table.starts[-1] == size
    )
    return bool(has_valid_starts and (table.lengths >= 0).all() and _is_index_vector(table.values, upper_bound))


def _is_valid_quadtree(tree: Quadtree, row_count: int) -> bool:
    node_count = len(tree)
    return (
        _is_index_vector(tree.order, row_count, row_count)
        and _is_index_vector(tree.starts, row_count + 1, node_count)
        and _is_index_vector(tree.counts, row_count + 1, node_count)
        and bool((tree.starts + tree.counts <= row_count).all())
        and _is_index_vector(tree.depths, KEY_DEPTH + 1, node_count)
        and _is_index_vector(tree.leaves, node_count)
        and _is_index_vector(tree.leaf_keys, 4**KEY_DEPTH, len(tree.leaves))
        and bool(tree.leaf_keys[0] == 0 and tree.parents[0] == NO_NODE)
        and _is_index_vector(tree.parents[1:], node_count)
        and bool((tree.parents < np.arange(node_count)).all())
    )


def _is_valid_annoy_index(data: Array, dimension: int, item_count: int) -> bool:
    """Return True if every reference in an Annoy file is in range. Annoy does not check them.

    A Euclidean node is a count, an offset, two children and a vector. The items come first. After them, a node with few
    enough descendants lists them from its third word on, and any other node is written after its two children.
    """
    nodes = data.view("<i4").reshape(-1, dimension + 4)
    inner_nodes, node_indices = nodes[item_count:], np.arange(item_count, len(nodes))
    counts = np.array(inner_nodes[:, 0])
    is_list = counts <= dimension + 2
    listed_items = inner_nodes[is_list, 2:][np.arange(dimension + 2) < counts[is_list, None]]
    children = inner_nodes[~is_list, 2:4]
    return bool(
        (nodes[:item_count, 0] == 1).all()
        and counts[-1] == item_count
        and (counts >= 0).all()
        and _is_index_vector(listed_items, item_count)
        and ((children >= 0) & (children < node_indices[~is_list, None])).all()
    )
