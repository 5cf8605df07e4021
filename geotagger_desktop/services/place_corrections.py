"""Applies the user's corrections of city and sublocation to other positions nearby."""

from collections.abc import Sequence
from copy import replace

import numpy as np

from geotagger_desktop.geo.band_index import BandIndex
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Location, NamedPlace, Place
from geotagger_desktop.userdata.place_corrections import RADII_KM, PlaceCorrection

NO_CORRECTION = -1


class PlaceCorrector:
    """The newest correction in range applies. One made in a private zone applies only within that zone."""

    def __init__(
        self, gazetteer: Gazetteer, corrections: Sequence[PlaceCorrection], zones: Sequence[NamedPlace]
    ) -> None:
        self._gazetteer, self._corrections, self._zones = gazetteer, corrections, zones
        self._lats, self._lons = np.array([(each.lat, each.lon) for each in corrections]).T
        field_names = np.array([each.field_name for each in corrections])
        self._indexes = {
            field_name: BandIndex.from_rows(np.flatnonzero(field_names == field_name), self._lats, self._lons)
            for field_name in RADII_KM
        }

    def correct_places(self, locations: Sequence[Location], places: Sequence[Place]) -> list[Place]:
        """Return `places`, which are the gazetteer's for `locations`, with the corrected names."""
        corrected = list(places)
        circles = np.array([(each.lat, each.lon, each.radius_km) for each in locations]).reshape(-1, 3)
        for field_name in RADII_KM:
            rows = self._find_corrections(field_name, *circles.T)
            for index in np.flatnonzero(rows != NO_CORRECTION).tolist():
                if name := self._corrections[rows[index]].name:
                    corrected[index] = replace(corrected[index], **{field_name: name})
        return corrected

    def _find_corrections(self, field_name: str, lats: FloatArray, lons: FloatArray, radii_km: FloatArray) -> IntArray:
        """Return the index of each position's correction, or `NO_CORRECTION`."""
        indices, rows = self._indexes[field_name].query_radius(lats, lons, RADII_KM[field_name])
        distances_km = compute_distance_km(lats[indices], lons[indices], self._lats[rows], self._lons[rows])
        is_valid = np.maximum(distances_km, radii_km[indices]) <= RADII_KM[field_name]
        for zone in self._zones:
            is_private = compute_distance_km(zone.lat, zone.lon, self._lats, self._lons) <= zone.radius_km
            is_in_zone = compute_distance_km(zone.lat, zone.lon, lats, lons) <= zone.radius_km
            is_valid &= is_in_zone[indices] | ~is_private[rows]
        indices, rows = indices[is_valid], rows[is_valid]
        if field_name == "city":  # A renamed town does not extend into its neighbor.
            is_valid = self._find_towns(lats, lons, indices) == self._find_towns(self._lats, self._lons, rows)
            indices, rows = indices[is_valid], rows[is_valid]
        newest_rows = np.full(len(lats), NO_CORRECTION)
        np.maximum.at(newest_rows, indices, rows)
        return newest_rows

    def _find_towns(self, lats: FloatArray, lons: FloatArray, indices: IntArray) -> IntArray:
        distinct, inverse = np.unique(indices, return_inverse=True)
        return np.asarray(self._gazetteer.reverse_geocode_rows(lats[distinct], lons[distinct]).towns[inverse])
