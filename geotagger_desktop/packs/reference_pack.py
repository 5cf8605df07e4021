"""An open pack of reference photos: a community pack, or the user's own."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.geo.quadtree import Quadtree
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import KM_PER_DEGREE, compute_distance_km
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.errors import CorruptPackError
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.packs.references import hash_duplicate_keys
from geotagger_desktop.packs.tag_grid import TagGrid
from geotagger_desktop.packs.tags import PATH_SEPARATOR
from geotagger_desktop.packs.vector_index import IndexSegment, VectorIndex

COMMUNITY_KIND = "community"
PERSONAL_KIND = "personal"


class ReferencePack:
    """A pack with one row per photo. All files are mapped on opening, so it stays usable after it is replaced."""

    def __init__(self, directory: PackDirectory, base_directory: PackDirectory | None = None) -> None:
        """Open `directory`.

        The vectors of `base_directory` precede its own; those of an outdated version are ignored.
        """
        self.directory = directory
        self.name = directory.metadata.name
        self.is_personal = directory.metadata.kind == PERSONAL_KIND
        try:
            self.lats: FloatArray = directory["lats"]
            self.lons: FloatArray = directory["lons"]
            self.owners: IntArray = directory["owners"]
            self.credits = directory.get_strings("credits")
            self.tags = directory.get_ragged("tags")
            self.tag_keys = directory.get_strings("tag_keys")
            self.tag_names = directory.get_strings("tag_names")
            self.tag_owner_counts: IntArray = directory["tag_owners"]
            self.tag_rows = directory.get_ragged("tag_rows")
            self.visual_tags: IntArray = directory.get("visual_tags", np.zeros(0, np.int32))
            self.quadtree = Quadtree.from_arrays(directory)
            self.grid = TagGrid.from_directory(directory)
            self._duplicate_hashes, self._duplicate_hash_rows = directory["shots"], directory["shot_rows"]
            self._sorted_lats, self._sorted_lat_rows = directory["sorted_lats"], directory["sorted_lat_rows"]
            self.indexes = {
                name: VectorIndex(name, segments, directory[f"{name}.rows"], len(self))
                for name, descriptor in DESCRIPTORS.items()
                if directory.metadata.descriptors.get(name) == descriptor.version
                and (
                    segments := [
                        IndexSegment(part, name)
                        for part in (base_directory, directory)
                        if part and f"{name}.vectors" in part
                    ]
                )
            }
        except KeyError as error:
            raise CorruptPackError("the pack", f"the array {error} is missing") from error

    def __len__(self) -> int:
        return len(self.lats)

    @property
    def descriptor_names(self) -> tuple[str, ...]:
        return tuple(self.indexes)

    @cached_property
    def owner_count(self) -> int:
        return int(self.owners.max(initial=-1)) + 1

    def get_point(self, row: int) -> Point:
        return Point(float(self.lats[row]), float(self.lons[row]))

    def get_tag_path(self, tag: int) -> TagPath:
        return tuple(self.tag_names[tag].split(PATH_SEPARATOR))

    def find_tags(self, word: str) -> list[int]:
        """Return the ids of the tags whose leaf is a spelling of `word`, under any parents."""
        key = fold_name(word)
        top_level_tag = self.tag_keys.find_row(key)
        nested_tags = self.tag_keys.find_prefix_rows(key + PATH_SEPARATOR) if self.is_personal else ()
        return [*nested_tags] if top_level_tag is None else [top_level_tag, *nested_tags]

    def find_duplicate_rows(self, duplicate_keys: Collection[str]) -> IntArray:
        """Return the rows of the photo with `duplicate_keys`, of its paired files and of its copies."""
        hashes = np.array(hash_duplicate_keys(duplicate_keys), np.int64)
        ranges = zip(
            self._duplicate_hashes.searchsorted(hashes),
            self._duplicate_hashes.searchsorted(hashes, "right"),
            strict=True,
        )
        return np.concatenate(
            [self._duplicate_hash_rows[:0], *(self._duplicate_hash_rows[first:last] for first, last in ranges)]
        )

    def compute_distances_km(self, point: Point, rows: IntArray) -> FloatArray:
        return compute_distance_km(point.lat, point.lon, self.lats[rows], self.lons[rows])

    def find_rows_within(self, point: Point, radius_km: float) -> IntArray:
        first, last = self._sorted_lats.searchsorted(
            [point.lat - radius_km / KM_PER_DEGREE, point.lat + radius_km / KM_PER_DEGREE]
        )
        band_rows = self._sorted_lat_rows[first:last]
        return band_rows[self.compute_distances_km(point, band_rows) <= radius_km]

    def get_vectors(self, name: str, rows: IntArray) -> FloatArray:
        """Return float32 vectors, shape (len(rows), dimension). A row without the descriptor `name` is NaN."""
        return self.indexes[name].get_vectors(rows)

    def find_nearest(
        self, name: str, vector: FloatArray, k: int, exclude: Collection[str] = ()
    ) -> tuple[IntArray, FloatArray]:
        """Return the `k` nearest rows and their distances, except duplicates of the photo with the keys `exclude`."""
        return self.indexes[name].find_nearest(vector, k, self.find_duplicate_rows(exclude))

    def get_distance_statistics(self, name: str) -> tuple[float, float]:
        """Return the mean and standard deviation of the distance between two random photos."""
        mean, deviation = self.indexes[name].largest_segment.distance_statistics.tolist()
        return max(mean, 1e-6), max(deviation, 1e-6)
