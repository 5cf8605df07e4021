"""Widening of an estimate where a photo's place fields contradict its neighbors in time."""

from collections.abc import Sequence
from copy import replace

import numpy as np

from geotagger_desktop.geolocation.estimates import round_up_km
from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.geolocation.mixture import MAX_ALTERNATIVE_COUNT
from geotagger_desktop.model.arrays import BoolArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.estimates import LocationCandidate, LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin, Point

MIN_ODDS = 3.0
RADIUS_FACTOR, MARGIN_KM = 1.5, 10.0
"""A point agrees with a place within this multiple of its radius plus the margin."""
ALTERNATIVE_PROBABILITY = 0.2


def cover_place_conflict(
    estimate: LocationEstimate, place_evidence: Sequence[LocationEvidence], neighbor: Location | None
) -> LocationEstimate:
    """Return `estimate` with its 95% radius and alternatives extended to the interpretation that it rejected.

    `place_evidence` comes from the photo's place fields. `neighbor` is where fixes close in time put the photo, if any.
    """
    sorted_evidence = sorted(
        (evidence for evidence in place_evidence if evidence.odds.sum() >= MIN_ODDS),
        key=lambda evidence: evidence.radii_km[0],
    )
    alternative = _find_contradicting_place(sorted_evidence, estimate.location.point)
    if not alternative and neighbor and _find_contradicting_place(sorted_evidence, neighbor.point):
        alternative = neighbor
    if not alternative:
        return estimate
    required_km = compute_distance_km(*estimate.location.point, *alternative.point) + alternative.radius_km
    if required_km <= estimate.radius_95_km:
        return estimate
    alternatives = (LocationCandidate(alternative, ALTERNATIVE_PROBABILITY), *estimate.alternatives)[
        :MAX_ALTERNATIVE_COUNT
    ]
    return replace(estimate, radius_95_km=round_up_km(np.atleast_1d(required_km))[0], alternatives=alternatives)


def _find_contradicting_place(sorted_evidence: Sequence[LocationEvidence], point: Point) -> Location | None:
    """Return the smallest named place that excludes `point`. `sorted_evidence` is in ascending order of size."""
    for index, evidence in enumerate(sorted_evidence):
        if _match_places(evidence, point).any():
            continue
        for lat, lon, radius_km in np.column_stack([evidence.lats, evidence.lons, evidence.radii_km]).tolist():
            # A namesake outside the stated region or country is not what the field means.
            if all(_match_places(area, Point(lat, lon)).any() for area in sorted_evidence[index + 1 :]):
                return Location(lat, lon, LocationOrigin.ESTIMATED, radius_km, evidence.reason)
    return None


def _match_places(evidence: LocationEvidence, point: Point) -> BoolArray:
    return compute_distance_km(evidence.lats, evidence.lons, *point) <= RADIUS_FACTOR * evidence.radii_km + MARGIN_KM
