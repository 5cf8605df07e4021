"""The global density of geotagged photos and their typical tags, available without a community pack."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geotagger_desktop.geo.place_table import StringColumn
from geotagger_desktop.geo.quadtree import ROOT_NODE, Quadtree
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.distance import KM_PER_DEGREE
from geotagger_desktop.model.location import Point

MIN_NODE_PHOTOS = 4
"""A node with fewer photos is represented by its parent."""


def compute_node_height_km(depths: ArrayLike) -> FloatArray:
    """Return the north-south extent in kilometres of quadtree nodes at `depths`."""
    heights: FloatArray = 180 * KM_PER_DEGREE / np.exp2(depths, dtype=np.float64)
    return heights


class PhotoDensity:
    """A quadtree of a sample of geotagged photos, with the tags that are typical of each node."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], tag_names: StringColumn) -> None:
        self.tree = Quadtree.from_arrays(arrays)
        self._arrays = arrays
        self._tag_names = tag_names

    def get_typical_tags(self, point: Point, radius_km: float = 0) -> dict[str, float]:
        """Return the typical tags at `point` with weights from 0 to 1, in descending order.

        They come from the smallest node that is at least `radius_km` high.
        """
        ancestors = self.tree.get_path_to_root(int(self.tree.find_enclosing_nodes(*point, MIN_NODE_PHOTOS)))
        node = next(
            (node for node in ancestors if compute_node_height_km(self.tree.depths[node]) >= radius_km), ROOT_NODE
        )
        entries = slice(*self._arrays["tag_starts"][node : node + 2])
        tags, weights = self._arrays["tags"][entries].tolist(), self._arrays["tag_weights"][entries].tolist()
        return {self._tag_names[tag]: weight / 255 for tag, weight in zip(tags, weights, strict=True)}
