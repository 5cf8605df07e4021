"""Reducers for the position. The automatic place fields and place tags follow it.

A library has few distinct places, so the functions of names alone are memoised.
"""

from collections.abc import Sequence
from copy import replace
from functools import lru_cache
from typing import Protocol

from geotagger_desktop.model.coordinate_precision import COORDINATE_DECIMALS, is_same_point
from geotagger_desktop.model.edits import ApplySuggestions
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Location, LocationOrigin, Place, Point
from geotagger_desktop.model.metadata import EMPTY_PLACE, Metadata, TagPath
from geotagger_desktop.model.photo_state import get_accepted_region
from geotagger_desktop.model.reducers import keywords

_CACHE_SIZE = 4096


class PlaceLookup(Protocol):
    def reverse_geocode(self, locations: Sequence[Location]) -> list[Place]: ...


class ReverseGeocoder(PlaceLookup, Protocol):
    def filter_valid_names(self, place: Place, point: Point, moved_from: Point | None = None) -> Place: ...


def set_location(metadata: Metadata, location: Location, geocoder: ReverseGeocoder) -> Metadata:
    """Set the position, and update the place fields and place tags.

    An accepted estimate only fills a missing position. A move removes the altitude.
    """
    old_location, new_location = metadata.location, normalize_location(location)
    is_by_user = new_location.origin is LocationOrigin.USER
    if not is_by_user and (old_location or metadata.provenance.location_cleared):
        return metadata
    if new_location.is_wide_estimate:
        return _accept_region(metadata, new_location, geocoder)
    is_same_position = old_location is not None and new_location.point == tuple(
        round(value, COORDINATE_DECIMALS) for value in old_location.point
    )
    if is_same_position and old_location and old_location.origin is LocationOrigin.MEASURED:
        return metadata
    if old_location and not is_same_position and metadata.altitude_m is not None:
        metadata = replace(metadata, altitude_m=None)
    user_place = get_user_place(metadata)
    if user_place and is_by_user and not is_same_position:
        user_place = geocoder.filter_valid_names(
            user_place, new_location.point, old_location.point if old_location else None
        )
    return _update_place(metadata, new_location, user_place, geocoder)


def get_supported_region(location: Location, geocoder: PlaceLookup) -> Place:
    """Return the region and country that contain `location` with its radius. The result may be empty."""
    return get_region_fields(geocoder.reverse_geocode([location])[0])


def get_region_fields(place: Place) -> Place:
    """Return `place` without the fields that are finer than a region."""
    return replace(place, sublocation=None, city=None)


def _accept_region(metadata: Metadata, estimate: Location, geocoder: ReverseGeocoder) -> Metadata:
    """Fill the empty region and country fields from a wide estimate, without storing its coordinates."""
    region = get_supported_region(estimate, geocoder)
    if not region or get_accepted_region(metadata):
        return metadata
    return replace(_update_place(metadata, estimate, get_user_place(metadata), geocoder, region), location=None)


def get_current_place_tags(
    metadata: Metadata, edit: ApplySuggestions, geocoder: ReverseGeocoder
) -> tuple[TagPath, ...]:
    """Return `edit.place_tags`, renamed for the position in `metadata` if that is no longer `edit.location`."""
    source, current = edit.location, metadata.location
    if not source or (current and is_same_point(source.point, current.point) and source.radius_km == current.radius_km):
        return edit.place_tags
    (old_place,) = geocoder.reverse_geocode([source])
    if current:
        (new_place,) = geocoder.reverse_geocode([current])
    else:
        new_place = metadata.place if get_accepted_region(metadata) else EMPTY_PLACE
        if (
            new_place
            and new_place.merge_missing(old_place) == old_place.merge_missing(new_place)
            and not old_place.city
        ):
            return edit.place_tags
    _, renamed = _translate_place_tags(edit.place_tags, old_place, new_place)
    # A landmark or community tag does not survive a move within one town.
    return renamed or tuple(path for path in edit.place_tags if path[-1] in new_place.names)


def set_place_name(metadata: Metadata, field_name: str, name: str | None, geocoder: ReverseGeocoder) -> Metadata:
    """Make `name` the user's value of one place field. If it is None, the field is filled from the position again."""
    place = replace(metadata.place, **{field_name: name})
    automatic_place = replace(metadata.provenance.place, **{field_name: None})
    renamed = replace(metadata, place=place, provenance=replace(metadata.provenance, place=automatic_place))
    return renamed if name else fill_place_fields(renamed, geocoder)


def clear_location(metadata: Metadata) -> Metadata:
    """Remove the position with its altitude and automatic names, and record that it was cleared."""
    stripped = remove_automatic_place(metadata)
    return replace(
        stripped, location=None, altitude_m=None, provenance=replace(stripped.provenance, location_cleared=True)
    )


def fill_place_fields(metadata: Metadata, geocoder: ReverseGeocoder) -> Metadata:
    """Fill the empty and automatic place fields from the position, which another program may have changed."""
    return (
        _update_place(metadata, metadata.location, get_user_place(metadata), geocoder)
        if metadata.location
        else metadata
    )


def remove_automatic_place(metadata: Metadata) -> Metadata:
    """Remove the automatic place fields and place tags."""
    stripped = keywords.remove_automatic(metadata, metadata.provenance.place_tags)
    return replace(stripped, place=get_user_place(metadata), provenance=replace(stripped.provenance, place=EMPTY_PLACE))


@lru_cache(_CACHE_SIZE)
def normalize_location(location: Location) -> Location:
    """Return `location` as a sidecar stores it: rounded, with a stored origin, and with its reason as text."""
    if not (abs(location.lat) <= 90 and abs(location.lon) <= 180):
        raise InvalidValueError("position", f"{location.lat}, {location.lon}", "it is not a position on Earth")
    lat, lon = round(location.lat, COORDINATE_DECIMALS), round(location.lon, COORDINATE_DECIMALS)
    if lat == lon == 0:
        raise InvalidValueError("position", "0, 0", "photo programs read it as no position")
    return Location(
        lat,
        lon,
        LocationOrigin.USER if location.is_evidence else LocationOrigin.ACCEPTED,
        location.radius_km,
        format_explanation(location.reason) or None,
    )


def _update_place(
    metadata: Metadata, location: Location, user_place: Place, geocoder: ReverseGeocoder, geocoded: Place | None = None
) -> Metadata:
    """Return `metadata` at `location`, with `user_place` completed by `geocoded` or else by reverse geocoding."""
    geocoded = geocoded or geocoder.reverse_geocode([location])[0]
    place = automatic_place = geocoded
    if user_place:
        is_other_country = user_place.country not in (None, geocoded.country) and not geocoder.filter_valid_names(
            Place(country=user_place.country), location.point
        )
        place = user_place if is_other_country else user_place.merge_missing(geocoded)  # Never Rome, France.
        automatic_place = _subtract_place(place, user_place)
    old_provenance = metadata.provenance
    provenance = replace(old_provenance, place=automatic_place, location_cleared=False)
    updated = replace(metadata, location=location, place=place, provenance=provenance)
    if old_provenance.place_tags and (
        location != metadata.location or _subtract_place(old_provenance.place, automatic_place)
    ):
        stale_tags, new_tags = _translate_place_tags(
            old_provenance.place_tags, _get_tagged_place(metadata, geocoder), geocoded
        )
        return keywords.add_automatic(keywords.remove_automatic(updated, stale_tags), new_tags)
    return updated


def _get_tagged_place(metadata: Metadata, geocoder: ReverseGeocoder) -> Place:
    """Return the place that the automatic tags name. They say Venice even where the user typed Venezia."""
    if not metadata.location or not get_user_place(metadata):
        return metadata.place
    return metadata.provenance.place.merge_missing(geocoder.reverse_geocode([metadata.location])[0])


@lru_cache(_CACHE_SIZE)
def _translate_place_tags(
    place_tags: tuple[TagPath, ...], old_place: Place, new_place: Place
) -> tuple[frozenset[TagPath], tuple[TagPath, ...]]:
    """Return the tags to remove and to add, so that those for `old_place` name `new_place` in the same branch.

    A tag that is not a place name has no counterpart. Neither has one whose parents may name the old place in the
    user's language, which avoids Orte|Italien|Paris.
    """
    if old_place.names == new_place.names:
        return frozenset(), ()
    is_nested_by_branch: dict[TagPath, bool] = {}
    for tag in place_tags:
        if tag[-1] in old_place.names:
            branch = tag[: min(tag.index(name) for name in old_place.names if name in tag)]
            if old_place.country not in tag and (len(branch) > 1 or branch in place_tags):
                continue
            is_under_country = len(tag) - len(branch) > 1 or (bool(branch) and len(old_place.names) == 1)
            is_nested_by_branch[branch] = is_nested_by_branch.get(branch, False) or is_under_country
    names = new_place.names[::-1]
    if old_place.city and not {old_place.city, old_place.sublocation}.intersection(tag[-1] for tag in place_tags):
        # The user has chosen tags no finer than the region or the country.
        region = new_place.region if any(tag[-1] == old_place.region for tag in place_tags) else None
        names = Place(region=region, country=new_place.country).names[::-1]
    new_tags = tuple(
        (*branch, *(names[:depth] if is_nested else ()), name)
        for branch, is_nested in is_nested_by_branch.items()
        for depth, name in enumerate(names)
    )
    return frozenset(tag for tag in place_tags if tag[-1] in old_place.names or tag[-1] not in names).difference(
        new_tags
    ), new_tags


def get_user_place(metadata: Metadata) -> Place:
    """Return the place fields that are not automatic."""
    automatic_place = metadata.provenance.place
    return EMPTY_PLACE if metadata.place == automatic_place else _subtract_place(metadata.place, automatic_place)


@lru_cache(_CACHE_SIZE)
def _subtract_place(place: Place, other: Place) -> Place:
    """Return `place` without the fields that equal those of `other`."""
    return place.remove_matching(other) or EMPTY_PLACE
