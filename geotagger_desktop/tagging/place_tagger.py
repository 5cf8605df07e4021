"""Place tags: a photo's address, and the places that are nearby or in view."""

from collections.abc import Sequence
from functools import cache
from itertools import chain

from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.keywords import PlaceDepth
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.names import split_words
from geotagger_desktop.model.suggestion import TagKind
from geotagger_desktop.packs.format import PackDirectory
from geotagger_desktop.tagging.candidates import Concept, TagCandidate, TaggingInput
from geotagger_desktop.tagging.content_classifier import LabelScores
from geotagger_desktop.tagging.landmark_recognizer import LandmarkRecognizer
from geotagger_desktop.tagging.nearby_places import MIN_AREA_RADIUS_KM, NearbyPlaceFinder, PlaceMatch
from geotagger_desktop.tagging.place_concepts import AddressRows, PlaceConcepts

ADDRESS_PROBABILITY = 0.99
ESTIMATE_COVERAGE = 0.8
"""The probability that the true position is within an estimate's radius. No place tag is finer than that radius."""
AREA_PROBABILITY = 0.95
SMALL_LANDMARK_PROBABILITY = 0.5
DISTRICT_PROBABILITY = 0.6
ADJACENT_CITY_PROBABILITY = 0.4
TOWN_RANK_WEIGHT = 1.0
LANDMARK_RANK_WEIGHT = 0.3
DEFAULT_AREA_RANK_WEIGHTS = (0.6, 0.25)
"""The rank weights of the country and of the region."""
AREA_RANK_WEIGHTS_BY_COUNTRY = {"US": (0.2, 0.55), "GB": (0.3, 0.4)}
"""The same, where users tag the state or nation instead of the country."""
MULTIWORD_REGION_RANK_WEIGHT = 0.06
"""Elsewhere, a region name of several words ("Central Jutland") is usually only administrative."""
FULL_WEIGHT_IMPORTANCE = 6.4
"""The importance from which a district or an adjacent city has `TOWN_RANK_WEIGHT`."""


class PlaceTagger:
    def __init__(self, places: PlaceConcepts, place_prompts: PackDirectory) -> None:
        self._places, self._gazetteer = places, places.gazetteer
        self._nearby_finder = NearbyPlaceFinder(places.gazetteer)
        self._landmark_recognizer = LandmarkRecognizer(places.gazetteer, place_prompts)
        self._get_address_candidates = cache(self._build_address_candidates)
        self._get_concept = cache(self._find_concept)

    def build_candidates(
        self,
        inputs: Sequence[TaggingInput],
        addresses: Sequence[AddressRows],
        label_scores: Sequence[LabelScores | None],
        depth: PlaceDepth,
    ) -> list[list[TagCandidate]]:
        """Return each input's place candidates, none of them finer than `depth`."""
        is_estimated = [tagging_input.has_estimated_location for tagging_input in inputs]
        candidates = [
            list(self._get_address_candidates(address, is_estimated[index], depth))
            for index, address in enumerate(addresses)
        ]
        if not depth.includes_level(PlaceDepth.LANDMARK):
            return candidates
        containing_landmarks = (
            PlaceMatch(index, row, self._get_containment_probability(inputs[index].location, row))
            for index, address in enumerate(addresses)
            if (row := address.landmark_row) != NO_ROW
        )
        for index, row, probability in chain(
            containing_landmarks,
            self._landmark_recognizer.recognize_landmarks(inputs, addresses, label_scores),
            self._nearby_finder.find_enclosing_areas(inputs),
        ):
            concept = self._get_concept(row)
            candidates[index] += _create_candidates(concept, probability, LANDMARK_RANK_WEIGHT, is_estimated[index])
        for index, row, importance in chain(
            self._nearby_finder.find_settlements(inputs, addresses), self._nearby_finder.find_suburbs(inputs, addresses)
        ):
            is_district = self._gazetteer.kinds[row] == PlaceKind.DISTRICT
            probability = DISTRICT_PROBABILITY if is_district else ADJACENT_CITY_PROBABILITY
            rank_weight = TOWN_RANK_WEIGHT * min(1.0, 10 ** (importance - FULL_WEIGHT_IMPORTANCE))
            candidates[index] += _create_candidates(
                self._get_concept(row), probability, rank_weight, is_estimated[index]
            )
        return candidates

    def _get_containment_probability(self, location: Location | None, landmark_row: int) -> float:
        """Return the probability of a landmark that contains `location`.

        It is low for a small landmark, unless the user chose the position by name: the photo may show a shop beside it.
        """
        is_chosen_by_name = location and location.origin is LocationOrigin.USER and location.radius_km
        is_area = self._gazetteer.radii_km[landmark_row] >= MIN_AREA_RADIUS_KM
        return AREA_PROBABILITY if is_area or is_chosen_by_name else SMALL_LANDMARK_PROBABILITY

    def _find_concept(self, row: int) -> Concept | None:
        """Return a place's concept under its own ancestors, which may differ from the photo's address."""
        return self._places.get_concept(row, *self._gazetteer.get_parent_rows(row))

    def _build_address_candidates(
        self, address: AddressRows, is_estimated: bool, depth: PlaceDepth
    ) -> tuple[TagCandidate, ...]:
        candidates: list[TagCandidate] = []
        country_weight, region_weight = self._get_area_rank_weights(address)
        for level, rows, rank_weight in (
            (PlaceDepth.CITY, address[1:], TOWN_RANK_WEIGHT),
            (PlaceDepth.COUNTRY, address[3:], country_weight),
            (PlaceDepth.REGION, address[2:], region_weight),
        ):
            if depth.includes_level(level) and rows[0] != NO_ROW:
                # The state of New York ranks last after New York City.
                name = self._gazetteer.names[rows[0]]
                is_repeated = any(self._places.has_name(candidate.concept, name) for candidate in candidates)
                candidates += _create_candidates(
                    self._places.get_concept(*rows),
                    ADDRESS_PROBABILITY,
                    0.0 if is_repeated else rank_weight,
                    is_estimated,
                )
        return tuple(candidates)

    def _get_area_rank_weights(self, address: AddressRows) -> tuple[float, float]:
        """Return the rank weights of the country and of the region."""
        if address.region_row == NO_ROW:
            return DEFAULT_AREA_RANK_WEIGHTS
        if weights := AREA_RANK_WEIGHTS_BY_COUNTRY.get(self._gazetteer.get_area_code(address.country_row)):
            return weights
        if len(split_words(self._gazetteer.names[address.region_row])) > 1:
            return DEFAULT_AREA_RANK_WEIGHTS[0], MULTIWORD_REGION_RANK_WEIGHT
        return DEFAULT_AREA_RANK_WEIGHTS


def _create_candidates(
    concept: Concept | None, probability: float, rank_weight: float, is_estimated: bool
) -> list[TagCandidate]:
    """Return the candidate for `concept` as a list, which is empty for None."""
    if not concept:
        return []
    if is_estimated:
        return [TagCandidate(concept, TagKind.PLACE, ESTIMATE_COVERAGE * probability, rank_weight, 0.0)]
    return [TagCandidate(concept, TagKind.PLACE, probability, rank_weight, probability)]
