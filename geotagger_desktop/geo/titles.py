"""Formats short display titles for positions."""

from collections.abc import Sequence
from copy import replace
from functools import lru_cache

import numpy as np

from geotagger_desktop.geo.band_index import BandIndex
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Location, LocationOrigin, NamedPlace, Place
from geotagger_desktop.model.names import split_words

MIN_RADIUS_RATIO, MIN_ESTIMATE_RADIUS_KM = 4, 10
DISTRICT_KM = 2.0
LANDMARK_KM = 0.4
"""A position within this distance of a landmark is titled by it, if its radius is at most `DISTRICT_KM`."""
MAX_AROUND_RADIUS_KM = 1500
"""The country at the center of a wider position says little about where the photo was taken."""


def format_titles(gazetteer: Gazetteer, places: Sequence[Place], locations: Sequence[Location | None]) -> list[str]:
    """Return a title for each pair of `places` and `locations`.

    A landmark or district is prefixed to distinguish positions in one town. A position that is too imprecise for a town
    is titled by the place at its center.
    """
    located = [(place, location) for place, location in zip(places, locations, strict=True) if location]
    towns = {
        location: place.names[0] for place, location in located if place.names and location.radius_km <= DISTRICT_KM
    }
    titles = {}
    for location, row in _find_nearest_rows(gazetteer, PlaceKind.DISTRICT, list(towns), DISTRICT_KM):
        name = gazetteer.names[row]
        if gazetteer.names[int(gazetteer.town_rows[row])] == towns[location] != name and not any(
            map(str.isdigit, name)
        ):
            titles[location] = _append_town(name, towns[location])
    for location, row in _find_nearest_rows(
        gazetteer,
        PlaceKind.LANDMARK,
        [location for location in towns if location.radius_km <= 2 * LANDMARK_KM],
        LANDMARK_KM,
    ):
        if (name := gazetteer.names[row]) != towns[location]:
            titles[location] = _append_town(name, towns[location])
    imprecise_places = {
        location: place
        for place, location in located
        if not place.names or (location.origin is LocationOrigin.ESTIMATED and not place.city)
    }
    center_places = gazetteer.reverse_geocode(
        [replace(location, radius_km=0) for location in imprecise_places], includes_sights=False
    )
    for (location, place), center_place in zip(imprecise_places.items(), center_places, strict=True):
        if not place.names:
            titles[location] = _format_unnamed_position(location, center_place.country)
        elif location not in titles and (nearby_name := center_place.sublocation or center_place.city):
            titles[location] = f"Near {', '.join(dict.fromkeys((nearby_name, place.names[0])))}"
    return [
        (location and not place.sublocation and titles.get(location)) or _format_place(place) or "No position"
        for place, location in zip(places, locations, strict=True)
    ]


def format_title(gazetteer: Gazetteer, location: Location) -> str:
    return format_titles(gazetteer, gazetteer.reverse_geocode([location]), [location])[0]


def find_central_place(gazetteer: Gazetteer, estimate: Location) -> NamedPlace | None:
    """Return the landmark or town at the center of `estimate`, or None unless the estimate is much wider."""
    rows = gazetteer.reverse_geocode_rows(*estimate.point)
    row = next((int(level_rows[0]) for level_rows in (rows.landmarks, rows.towns) if level_rows[0] != NO_ROW), None)
    place = None if row is None else gazetteer.get_named_place(row)
    return (
        place
        if place and estimate.radius_km > max(MIN_RADIUS_RATIO * place.radius_km, MIN_ESTIMATE_RADIUS_KM)
        else None
    )


def _append_town(name: str, town: str) -> str:
    """Return "NAME, TOWN", or `name` alone if it contains the words of `town`, as "Luna Park Sydney" does."""
    town_words = " ".join(split_words(town))
    return name if town_words and f" {town_words} " in f" {' '.join(split_words(name))} " else f"{name}, {town}"


def _format_place(place: Place) -> str:
    """Return the two finest names of `place`."""
    if place.sublocation and place.city:
        return _append_town(place.sublocation, place.city)
    return ", ".join(place.names[:2])


def _format_unnamed_position(location: Location, center_country: str | None) -> str:
    """Return the title of a position that is at sea or wider than any country."""
    if location.radius_km > MAX_AROUND_RADIUS_KM:
        return f"Perhaps {center_country}" if center_country else "Unknown place"
    return f"Around {center_country}" if center_country else _format_degrees(location)


def _format_degrees(location: Location) -> str:
    return f"{abs(location.lat):.2f}° {'NS'[location.lat < 0]}  {abs(location.lon):.2f}° {'EW'[location.lon < 0]}"


def _find_nearest_rows(
    gazetteer: Gazetteer, kind: PlaceKind, locations: list[Location], radius_km: float
) -> list[tuple[Location, int]]:
    """Return each of `locations` that has a place of `kind` within `radius_km`, with the nearest such row."""
    if not locations:
        return []
    lats, lons = np.transpose([location.point for location in locations])
    query_indices, rows = _build_index(gazetteer, kind).query_radius(lats, lons, radius_km)
    distances_km = compute_distance_km(
        lats[query_indices], lons[query_indices], gazetteer.lats[rows], gazetteer.lons[rows]
    )
    descending_order = np.argsort(-distances_km)[np.count_nonzero(distances_km > radius_km) :]
    nearest = dict(zip(query_indices[descending_order].tolist(), rows[descending_order].tolist(), strict=True))
    return [(locations[index], row) for index, row in nearest.items()]


@lru_cache(maxsize=2)
def _build_index(gazetteer: Gazetteer, kind: PlaceKind) -> BandIndex:
    mask = gazetteer.kinds == kind
    if kind is PlaceKind.LANDMARK:
        mask &= gazetteer.radii_km <= DISTRICT_KM
    return BandIndex.from_rows(np.flatnonzero(mask), gazetteer.lats, gazetteer.lons)
