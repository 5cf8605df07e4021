"""The tags that are common at a position, from the world pack and the community packs (Kleban et al., section 5.4).

For a vocabulary label the prior only shifts the content classifier's logit. Any other tag becomes a candidate.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.density import MIN_NODE_PHOTOS, PhotoDensity
from geotagger_desktop.geo.place_table import NO_ROW
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.packs.neighborhood import LocalTags, count_local_tags
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.tagging.candidates import Concept, TagCandidate, TaggingInput
from geotagger_desktop.tagging.place_concepts import EMPTY_ADDRESS, AddressRows, PlaceConcepts
from geotagger_desktop.tagging.tag_propagation import suggest_tags
from geotagger_desktop.tagging.vocabulary import Vocabulary

COORDINATE_DECIMALS = 3
"""Positions are rounded to about 100 m, so that nearby photos share a cache entry."""
PLACEHOLDER_POINT = Point(0, 0)
"""The cache key's point if there are no packs, in which case the prior depends only on the quadtree node."""
CACHE_CAPACITY = 4096
MAX_TAGS_PER_PACK = 40
MAX_CANDIDATE_COUNT = 10
MIN_OWNER_COUNT = 2
"""A tag with fewer owners in a neighborhood is treated as private to its owner."""
SMOOTHING_OWNER_COUNT = 2
"""A pseudo-count of owners who do not use the tag, so that a few owners cannot make it certain."""
WORLD_PACK_WEIGHT = 0.5
"""Discounts the world pack's typical tags, which come from lists and not from photographers."""
LOGIT_SHIFT_SCALE = 1.2
TYPICAL_REGION_SHIFT = 1.0
ATYPICAL_REGION_SHIFT = -2.0
RANK_WEIGHT = 0.5


class GeoPriorResult(NamedTuple):
    logit_shifts: dict[int, float]
    """By vocabulary row."""
    candidates: list[TagCandidate]
    """The tags that are not vocabulary labels."""
    label_candidates: list[TagCandidate]
    """The vocabulary labels, which replace the content candidates of a photo without an embedding."""


EMPTY_PRIOR = GeoPriorResult({}, [], [])


class _Neighborhood(NamedTuple):
    result: GeoPriorResult
    probabilities: dict[str, float]
    """By tag name."""
    visual_packs: list[tuple[ReferencePack, LocalTags]]
    """The packs that have both tags here and descriptors."""


class GeoTagPrior:
    """Computes and caches the prior for one list of community packs."""

    def __init__(
        self, vocabulary: Vocabulary, places: PlaceConcepts, density: PhotoDensity, packs: Sequence[ReferencePack]
    ) -> None:
        self._vocabulary, self._places, self._density, self._packs = vocabulary, places, density, packs
        self._region_names = frozenset[str]().union(*vocabulary.typical_regions.values())
        self._world_probabilities: dict[tuple[int, float], dict[str, float]] = {}
        self._get_concept = cache(Concept)
        self._fold_name = cache(fold_name)
        self._get_region_shifts = cache(self._compute_region_shifts)
        self._get_neighborhood = lru_cache(CACHE_CAPACITY)(self._load_neighborhood)

    def compute_priors(self, inputs: Sequence[TaggingInput], addresses: Sequence[AddressRows]) -> list[GeoPriorResult]:
        """Return the prior at each input's position, and `EMPTY_PRIOR` for an input without one."""
        points = [location.point if (location := tagging_input.location) else (0, 0) for tagging_input in inputs]
        lats, lons = np.array(points).reshape(-1, 2).T
        nodes = self._density.tree.find_enclosing_nodes(lats, lons, MIN_NODE_PHOTOS)
        return list(map(self._compute_prior, inputs, addresses, nodes.tolist(), strict=True))

    def _compute_prior(self, tagging_input: TaggingInput, address: AddressRows, node: int) -> GeoPriorResult:
        photo, location, descriptors, *_ = tagging_input
        if not location:
            return EMPTY_PRIOR
        point = Point(round(location.lat, COORDINATE_DECIMALS), round(location.lon, COORDINATE_DECIMALS))
        radius_km = float(f"{location.radius_km:.1g}")
        if (node, radius_km) not in self._world_probabilities:
            weights = self._density.get_typical_tags(location.point, radius_km).items()
            self._world_probabilities[node, radius_km] = {tag: WORLD_PACK_WEIGHT * weight for tag, weight in weights}
        neighborhood = self._get_neighborhood(point if self._packs else PLACEHOLDER_POINT, node, radius_km, address)
        if not neighborhood.visual_packs or not descriptors:
            return neighborhood.result
        probabilities = dict(neighborhood.probabilities)
        for pack, local_tags in neighborhood.visual_packs:
            scores = suggest_tags(pack, point, descriptors, photo.duplicate_keys, radius_km)
            fractions = dict(zip(scores.tag_ids.tolist(), scores.scores.tolist(), strict=True))
            probabilities |= _compute_tag_probabilities(pack, local_tags, fractions)
        return self._build_result(probabilities, address)

    def _load_neighborhood(self, point: Point, node: int, radius_km: float, address: AddressRows) -> _Neighborhood:
        probabilities, visual_packs = dict(self._world_probabilities[node, radius_km]), []
        for pack in self._packs:
            local_tags = count_local_tags(pack, point, radius_km)
            if not len(local_tags.tags):
                continue
            for tag, probability in _compute_tag_probabilities(pack, local_tags).items():
                probabilities[tag] = max(probability, probabilities.get(tag, 0))
            if pack.descriptor_names:
                visual_packs.append((pack, local_tags))
        return _Neighborhood(self._build_result(probabilities, address), probabilities, visual_packs)

    def _build_result(self, probabilities: Mapping[str, float], address: AddressRows) -> GeoPriorResult:
        """Divide tags into labels and others, dropping repeated spellings and the names in `address`."""
        shifts = {} if address == EMPTY_ADDRESS else dict(self._get_region_shifts(self._find_region_names(address)))
        candidates: list[TagCandidate] = []
        label_candidates: list[TagCandidate] = []
        visited_keys = set()
        for tag, probability in sorted(probabilities.items(), key=lambda item: -item[1]):
            row = self._vocabulary.row_by_name.get(self._fold_name(tag))
            if (key := self._fold_name(tag) if row is None else row) in visited_keys:
                continue
            visited_keys.add(key)
            if row is not None:
                shifts[row] = max(shifts.get(row, 0), LOGIT_SHIFT_SCALE * math.sqrt(probability))
                concept = self._vocabulary.concepts[row]
                label_candidates.append(TagCandidate(concept, TagKind.COMMUNITY, probability, RANK_WEIGHT / 2, 0.0))
            elif len(candidates) < MAX_CANDIDATE_COUNT and self._places.find_rows(tag).isdisjoint(address):
                concept = self._get_concept(tag)
                candidates.append(TagCandidate(concept, TagKind.COMMUNITY, probability, RANK_WEIGHT, probability))
        return GeoPriorResult(shifts, candidates, label_candidates[:MAX_CANDIDATE_COUNT])

    def _find_region_names(self, address: AddressRows) -> frozenset[str]:
        """Return the country code and the names in `address` that are a typical region of any label."""
        gazetteer, rows = self._places.gazetteer, [row for row in address if row != NO_ROW]
        names = [gazetteer.get_country_code(rows[-1]), *(gazetteer.names[row] for row in rows)]
        return self._region_names.intersection(names)

    def _compute_region_shifts(self, region_names: frozenset[str]) -> dict[int, float]:
        """Return the logit shift of each label that has typical regions, as "fjord" has Norway."""
        return {
            row: ATYPICAL_REGION_SHIFT if typical_regions.isdisjoint(region_names) else TYPICAL_REGION_SHIFT
            for row, typical_regions in self._vocabulary.typical_regions.items()
        }


def _compute_tag_probabilities(
    pack: ReferencePack, local_tags: LocalTags, fractions: Mapping[int, float] | None = None
) -> dict[str, float]:
    """Return each tag's smoothed fraction of owners, by name. `fractions`, by tag id, replace the counted ones."""
    total_count = local_tags.total_owner_count
    tag_ids, owner_counts = local_tags.tags[:MAX_TAGS_PER_PACK], local_tags.owner_counts[:MAX_TAGS_PER_PACK]
    probabilities = {}
    for tag_id, owner_count in zip(tag_ids.tolist(), owner_counts.tolist(), strict=True):
        if owner_count >= MIN_OWNER_COUNT or total_count <= MIN_OWNER_COUNT:
            effective_count = owner_count if fractions is None else fractions.get(tag_id, 0) * total_count
            probabilities[pack.get_tag_path(tag_id)[-1]] = effective_count / (total_count + SMOOTHING_OWNER_COUNT)
    return probabilities
