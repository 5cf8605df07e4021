"""Cached reverse geocoding for edits, which opens the gazetteer only when needed and queries it in batches."""

__lazy_modules__ = ["geotagger_desktop.services.place_corrections"]

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from geotagger_desktop.model.edits import ApplySuggestions, Edit, SetLocation
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Location, Place, Point
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.reducers.location import get_user_place, normalize_location
from geotagger_desktop.services.place_corrections import PlaceCorrector
from geotagger_desktop.userdata.errors import PrivateZonesLostError
from geotagger_desktop.userdata.place_corrections import PlaceCorrection, PlaceCorrections
from geotagger_desktop.userdata.private_zones import PrivateZones
from geotagger_desktop.userdata.settings import load_settings

if TYPE_CHECKING:
    from geotagger_desktop.services.context import ServiceContext

MAX_CACHED_PLACES = 20_000
_ContainmentKey = tuple[Place, Point, Point | None]


class ReverseGeocodeCache:
    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._places: dict[tuple[float, float, float], Place] = {}
        self._valid_names: dict[_ContainmentKey, Place] = {}
        self._corrector: PlaceCorrector | None = None
        self._corrector_inputs: tuple[tuple[PlaceCorrection, ...], PrivateZones] | None = None

    def prefetch(self, changes: Iterable[tuple[Metadata, Sequence[Edit]]]) -> None:
        """Look up in one batch everything that applying these edits will request individually."""
        self._reload_corrections()
        locations: list[Location] = []
        containment_keys: list[_ContainmentKey] = []
        for metadata, edits in changes:
            location, user_place = metadata.location, get_user_place(metadata)
            for edit in edits:
                if isinstance(edit, SetLocation):
                    with suppress(GeotaggerError):  # Applying the edit names the cause.
                        new_location = normalize_location(edit.location)
                        if user_place and new_location.is_evidence:
                            containment_keys.append(
                                (user_place, new_location.point, location.point if location else None)
                            )
                        if user_place and location:
                            locations.append(location)
                        location = new_location
                if isinstance(edit, SetLocation | ApplySuggestions) and location:
                    locations.append(location)
                    if user_place.country:
                        containment_keys.append((Place(country=user_place.country), location.point, None))
        self.reverse_geocode(locations)
        self._load_valid_names(containment_keys)

    def reverse_geocode(self, locations: Sequence[Location]) -> list[Place]:
        """Return the place of each location, with the user's corrections as of the last batch."""
        if self._corrector_inputs is None:
            self._reload_corrections()
        # Rounding by 10 cm changes no name, and lets a position that was rounded for a sidecar find its entry.
        keys = [(round(location.lat, 6), round(location.lon, 6), location.radius_km) for location in locations]
        if len(self._places) > MAX_CACHED_PLACES:
            self._places, self._valid_names = {}, {}
        places = self._places
        if missing := {key: location for key, location in zip(keys, locations, strict=True) if key not in places}:
            geocoded = self._context.world.gazetteer.reverse_geocode(list(missing.values()))
            if self._corrector:
                geocoded = self._corrector.correct_places(list(missing.values()), geocoded)
            places.update(zip(missing, geocoded, strict=True))
        return [places[key] for key in keys]

    def correct_places(self, locations: Sequence[Location], places: Sequence[Place]) -> list[Place]:
        """Return `places`, which are the gazetteer's for `locations`, with the user's current corrections."""
        self._reload_corrections()
        return self._corrector.correct_places(locations, places) if self._corrector else list(places)

    def resolve_places(self, photos: Mapping[PhotoId, tuple[Metadata, Location | None]]) -> dict[PhotoId, Place]:
        """Return each photo's place, given its metadata and its estimated location.

        The names that the user typed are completed from the position, or else from the estimate.
        """
        self._reload_corrections()
        locations = {
            photo_id: location
            for photo_id, (metadata, estimated) in photos.items()
            if (location := metadata.location or estimated)
        }
        geocoded = dict(zip(locations, self.reverse_geocode(list(locations.values())), strict=True))
        return {
            photo_id: get_user_place(metadata).merge_missing(geocoded[photo_id])
            if photo_id in geocoded
            else metadata.place
            for photo_id, (metadata, _) in photos.items()
        }

    def filter_valid_names(self, place: Place, point: Point, moved_from: Point | None = None) -> Place:
        key = (place, point, moved_from)
        return self._load_valid_names([key])[key]

    def _reload_corrections(self) -> None:
        """Clear the cached places if the corrections or the private zones have changed, in any process."""
        store = self._context.store
        corrections = load_settings(store, PlaceCorrections).corrections
        try:
            zones = load_settings(store, PrivateZones) if corrections else PrivateZones()
        except PrivateZonesLostError:  # Any correction may be private.
            corrections, zones = (), PrivateZones()
        if (corrections, zones) != self._corrector_inputs:
            self._corrector = (
                PlaceCorrector(self._context.world.gazetteer, corrections, zones.zones) if corrections else None
            )
            self._corrector_inputs, self._places = (corrections, zones), {}

    def _load_valid_names(self, containment_keys: Iterable[_ContainmentKey]) -> Mapping[_ContainmentKey, Place]:
        valid_names = self._valid_names
        if missing := list({key for key in containment_keys if key not in valid_names}):
            geocoded = self._context.world.gazetteer.filter_valid_names_batch(missing)
            valid_names.update(zip(missing, geocoded, strict=True))
        return valid_names
