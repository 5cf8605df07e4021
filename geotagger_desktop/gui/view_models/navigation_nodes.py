"""Builds the sidebar's trees from photo counts. The cost is proportional to the node count, not the photo count."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from geotagger_desktop.model.names import fold_name

type NodePath = tuple[str, ...]

_DIGITS_PATTERN = re.compile(r"\d+")


class NodeKind(StrEnum):
    ALL = "all"
    DIRECTORY = "directory"
    PLACE = "place"
    TAG = "tag"
    COLLECTION = "collection"
    TRIP = "trip"


class NodeKey(NamedTuple):
    """Identifies a node across reloads. An empty `path` is the heading of a section."""

    kind: NodeKind
    path: NodePath = ()
    """For a directory it is the absolute root followed by names, and for a trip its start time in ISO format."""


ALL_PHOTOS_KEY = NodeKey(NodeKind.ALL)


class Node(NamedTuple):
    key: NodeKey
    label: str
    photo_count: int | None
    """The photos of the whole subtree, or None for a heading."""
    children: tuple[Node, ...] = ()
    is_offline: bool = False


def build_nodes(
    kind: NodeKind, counts: Mapping[NodePath, int], offline_paths: Collection[NodePath] = ()
) -> tuple[Node, ...]:
    """Return the top-level nodes for the subtree `counts`. A node's parent is its longest prefix in `counts`."""
    child_paths: defaultdict[NodePath, list[NodePath]] = defaultdict(list)
    for path in counts:
        parent = path[:-1]
        while parent and parent not in counts:
            parent = parent[:-1]
        child_paths[parent].append(path)

    def build_children(parent: NodePath, is_parent_offline: bool) -> tuple[Node, ...]:
        nodes = []
        for path in child_paths.get(parent, ()):
            is_offline = is_parent_offline or path in offline_paths
            label = (os.path.basename(path[-1]) if kind is NodeKind.DIRECTORY else "") or path[-1]
            nodes.append(Node(NodeKey(kind, path), label, counts[path], build_children(path, is_offline), is_offline))
        return tuple(sorted(nodes, key=_get_sort_key))

    return build_children((), False)


def build_directory_nodes(
    roots: Iterable[Path], directory_counts: Mapping[str, int], offline_directories: Iterable[Path]
) -> tuple[Node, ...]:
    """Return one node per root, even an empty one. `directory_counts` excludes subdirectories."""
    prefixes = {os.path.join(root, ""): str(root) for root in roots}

    def get_node_path(directory: str) -> NodePath:
        directory = os.path.join(directory, "")
        for prefix, root in prefixes.items():
            if directory.startswith(prefix):
                return root, *directory.removeprefix(prefix).split(os.sep)[:-1]
        return ()

    counts = Counter[NodePath]({(root,): 0 for root in prefixes.values()})
    for directory, photo_count in directory_counts.items():
        path = get_node_path(directory)
        for length in range(1, len(path) + 1):
            counts[path[:length]] += photo_count
    return build_nodes(NodeKind.DIRECTORY, counts, {get_node_path(str(path)) for path in offline_directories})


def find_lineage(nodes: Iterable[Node], key: NodeKey) -> list[Node]:
    """Return the ancestors of the node with `key`, top first, followed by that node. Return [] if there is none."""
    for node in nodes:
        if node.key == key:
            return [node]
        is_ancestor = node.key.kind is key.kind and key.path[: len(node.key.path)] == node.key.path
        if is_ancestor and (lineage := find_lineage(node.children, key)):
            return [node, *lineage]
    return []


def _get_sort_key(node: Node) -> tuple[str, NodePath]:
    """Ignore case and accents, and compare numbers by value, so that "Day 2" precedes "Day 10"."""
    return _DIGITS_PATTERN.sub(lambda match: match[0].zfill(20), fold_name(node.label)), node.key.path
