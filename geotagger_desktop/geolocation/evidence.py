"""The common representation of the evidence from texts and from reference photos."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geotagger_desktop.geo.place_table import NO_ROW
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.explanations import Explanation
from geotagger_desktop.model.location import Point


@dataclass(frozen=True, slots=True, eq=False)
class LocationEvidence:
    """One observation with the candidate places that it may refer to, as parallel arrays.

    Instances are interned: photos with the same observation share one instance, so that it is counted once.
    """

    reason: Explanation
    lats: FloatArray
    lons: FloatArray
    radii_km: FloatArray
    odds: FloatArray
    """The prior odds that the observation refers to each place, against its referring to none."""
    gazetteer_rows: IntArray
    """Each place's row in the gazetteer, or `NO_ROW`."""
    nearby_probability: float = 0.1
    """The probability that a photo with this observation was taken around the place and not in it."""
    is_visual: bool = False
    """Whether it comes from image features, whose errors are correlated between photos that are close in time."""

    @classmethod
    def from_circle(
        cls, reason: Explanation, point: Point, radius_km: float, odds: float, is_visual: bool = False
    ) -> Self:
        lats, lons, radii, all_odds = np.array([[*point, radius_km, odds]]).T
        return cls.from_circles(reason, lats, lons, radii, all_odds, is_visual)

    @classmethod
    def from_circles(
        cls,
        reason: Explanation,
        lats: FloatArray,
        lons: FloatArray,
        radii_km: FloatArray,
        odds: FloatArray,
        is_visual: bool = False,
    ) -> Self:
        return cls(reason, lats, lons, radii_km, odds, np.full(len(lats), NO_ROW), 0.03, is_visual)
