"""The world pack's hierarchy of content labels."""

from functools import cache, cached_property

import numpy as np

from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.tagging.candidates import Concept

DOCUMENTS_HEADING = "Documents"
PEOPLE_HEADING = "People"
GENERIC_LABELS = ("building", "architecture", "people")
"""Labels that are redundant with any other label under their heading."""
REDUNDANCY_COSINE = 0.39
CROSS_HEADING_REDUNDANCY_COSINE = 0.62
"""Higher, because similar labels under different headings ("harbour", "boat") usually only co-occur."""


class Vocabulary:
    """One row per label, parents before children. A label's name is its id, so a former spelling stays a synonym.

    Attributes:
        frequency_classes: How common each label is, from 0 to 5.
        is_ambiguous: Whether appearance alone cannot confirm the label.
        logit_offsets: Each label's fitted bias, in log odds.
        concepts: The concept of each row.
        all_concepts: The concepts of the labels and of their headings.
        parent_rows: The row of each label's parent label, or -1 below a heading.
    """

    def __init__(self, directory: PackDirectory) -> None:
        self._directory = directory
        self.are_redundant = cache(self._are_redundant)
        self.paths = [tuple(path.split("|")) for path in directory.get_strings("paths")]
        self.frequency_classes: IntArray = directory["rates"]
        self.is_ambiguous: BoolArray = directory["doubtful"]
        self.logit_offsets: FloatArray = directory["offsets"].astype(np.float32)
        concept_by_path: dict[TagPath, Concept] = {}
        for path, synonyms in zip(self.paths, directory.get_strings("synonyms"), strict=True):
            for length in range(1, len(path)):
                if path[:length] not in concept_by_path:
                    concept_by_path[path[:length]] = Concept(path[length - 1], concept_by_path.get(path[: length - 1]))
            parent = concept_by_path[path[:-1]]
            concept_by_path[path] = Concept(path[-1], parent, tuple(filter(None, synonyms.split("|"))))
        self.concepts = [concept_by_path[path] for path in self.paths]
        self.all_concepts = list(concept_by_path.values())
        row_by_path = {path: row for row, path in enumerate(self.paths)}
        self.parent_rows: IntArray = np.array([row_by_path.get(path[:-1], -1) for path in self.paths])

    def __len__(self) -> int:
        return len(self.paths)

    @cached_property
    def row_by_name(self) -> dict[str, int]:
        """The row of each folded name and synonym."""
        return {
            fold_name(name): row
            for row, concept in enumerate(self.concepts)
            for name in (concept.name, *concept.synonyms)
        }

    @cached_property
    def child_rows(self) -> dict[int, IntArray]:
        """The rows of the children of each label that has any."""
        return {row: np.flatnonzero(self.parent_rows == row) for row in set(self.parent_rows.tolist()) - {-1}}

    @cached_property
    def embeddings(self) -> FloatArray:
        """The unit text embeddings, with shape (labels, dimension)."""
        return normalize_vectors(self._directory["embeddings"].astype(np.float32))

    @cached_property
    def contrast_vectors(self) -> FloatArray:
        """The unit directions that discriminate each label from the others, with shape (labels, dimension)."""
        return normalize_vectors(self._directory["contrasts"].astype(np.float32))

    @cached_property
    def typical_regions(self) -> dict[int, frozenset[str]]:
        """The country codes and place names where a label is typical, for the rows that have any."""
        regions_by_row = enumerate(self._directory.get_strings("homes"))
        return {row: frozenset(regions.split("|")) for row, regions in regions_by_row if regions}

    @cached_property
    def is_document(self) -> BoolArray:
        """Whether each label is under `DOCUMENTS_HEADING`."""
        return np.array([path[0] == DOCUMENTS_HEADING for path in self.paths])

    @cached_property
    def people_concept(self) -> Concept:
        return self.concepts[self.row_by_name[fold_name(PEOPLE_HEADING)]]

    def _are_redundant(self, row: int, other_row: int) -> bool:
        """Return True if one label only repeats the other, as "tree" and "palm tree" or "skiing" and "skis" do."""
        path, other_path = self.paths[row], self.paths[other_row]
        has_same_heading = path[0] == other_path[0]
        if has_same_heading and (path[-1] in GENERIC_LABELS or other_path[-1] in GENERIC_LABELS):
            return True
        is_parent_and_child = row == self.parent_rows[other_row] or other_row == self.parent_rows[row]
        if is_parent_and_child and split_words(path[-1])[-1] == split_words(other_path[-1])[-1]:
            return True
        cosine = self.contrast_vectors[row] @ self.contrast_vectors[other_row]
        return bool(cosine > (REDUNDANCY_COSINE if has_same_heading else CROSS_HEADING_REDUNDANCY_COSINE))


def normalize_vectors(vectors: FloatArray) -> FloatArray:
    """Return `vectors` scaled to unit L2 norm along the last axis."""
    normalized: FloatArray = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return normalized
