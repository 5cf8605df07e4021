"""Listing the library's trips, and storing the user's corrections of them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from copy import replace
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from geotagger_desktop.geolocation.trip_detection import MAX_RADIUS_KM, build_trip_name, group_stops
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.errors import GeotaggerError, InvalidValueError, NotFoundError
from geotagger_desktop.model.listing import ORIGINS, PhotoListing
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.model.trip import Trip, TripSettings
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.scope import Scope, ScopeOptions
from geotagger_desktop.userdata.settings import load_settings, save_settings

MAX_NAMING_STOPS = 40
"""A trip is named after at most this many of its largest stops."""


@dataclass(eq=False)
class AmbiguousTripError(GeotaggerError):
    name: str
    matching_names: Sequence[str]

    def __str__(self) -> str:
        return f'trip "{self.name}" is ambiguous; it matches: {"; ".join(self.matching_names)}'


class TripService:
    """Trips are derived from the stops of a listing each time, so they follow every edit."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def list_trips(self, listing: PhotoListing | None = None) -> list[Trip]:
        """Return the trips in `listing`, or else among the library's saved photos, oldest first. Names are distinct."""
        if listing is None:
            self._context.indexing.index_outdated_files()
            listing = Scope(self._context, ScopeOptions(None, includes_pending=False)).load_listing()
        settings = load_settings(self._context.store, TripSettings)
        groups = group_stops(listing.stops, settings)
        naming_groups = [_select_naming_stops(listing, stop_indexes) for stop_indexes in groups]
        positions = listing.stops[["lat", "lon", "radius_km"]]
        locations = [
            Location(lat, lon, LocationOrigin.ESTIMATED, radius_km)
            for stop_indexes in naming_groups
            for lat, lon, radius_km in positions[stop_indexes].tolist()
        ]
        places = iter(self._context.geocode_cache.reverse_geocode(locations))
        trips, name_counts = [], Counter[str]()
        for stop_indexes, naming_indexes in zip(groups, naming_groups, strict=True):
            weighted_places = [(next(places), count) for count in listing.stops["photo_count"][naming_indexes].tolist()]
            trip = _build_trip(listing, stop_indexes, naming_indexes, weighted_places, settings)
            name_counts[trip.name] += 1
            trips.append(
                replace(trip, name=f"{trip.name} ({count})") if (count := name_counts[trip.name]) > 1 else trip
            )
        return trips

    def find_trip(self, name: str) -> Trip:
        """Return the library's trip with this name, or else the only one whose name has all its words."""
        trips, words = self.list_trips(), set(split_words(name))
        matches = [trip for trip in trips if trip.name == name or (words and fold_name(trip.name) == fold_name(name))]
        matches = matches or [trip for trip in trips if words and words.issubset(split_words(trip.name))]
        if not matches:
            raise NotFoundError("trip", name)
        if len(matches) > 1:
            raise AmbiguousTripError(name, [trip.name for trip in matches])
        return matches[0]

    def rename_trip(self, trip: Trip, name: str) -> None:
        """Store `name` for `trip`. An empty name restores the automatic one."""
        name = " ".join(strip_invalid_xml_characters(name).split())

        def update(settings: TripSettings) -> TripSettings:
            others = tuple(entry for entry in settings.names if not trip.start_time <= entry[0] <= trip.end_time)
            return replace(settings, names=(*others, (trip.start_time, name)) if name else others)

        self._update_settings(update)

    def merge_trips(self, trips: Collection[Trip]) -> None:
        """Make one trip of `trips` and of those between them. It keeps the earliest name that the user gave."""
        if len(trips) < 2:
            raise InvalidValueError("trip count", len(trips), "merging needs at least two trips")
        first, last = min(trip.start_time for trip in trips), max(trip.end_time for trip in trips)
        self._update_settings(
            lambda settings: replace(
                settings,
                split_times=tuple(time for time in settings.split_times if not first < time <= last),
                merged_intervals=(*settings.merged_intervals, (first, last)),
            )
        )

    def split_trip(self, trip: Trip, time: datetime) -> None:
        """Begin a new trip with the first stop of `trip` that starts at or after the local `time`."""
        if not trip.start_time < time <= trip.end_time:
            raise InvalidValueError("split time", time, f"it must be after {trip.start_time} and until {trip.end_time}")
        self._update_settings(lambda settings: replace(settings, split_times=(*settings.split_times, time)))

    def _update_settings(self, update: Callable[[TripSettings], TripSettings]) -> None:
        with self._context.store.transaction():
            save_settings(self._context.store, update(load_settings(self._context.store, TripSettings)))


def _select_naming_stops(listing: PhotoListing, stop_indexes: IntArray) -> IntArray:
    """Return the largest of these stops that have a usable position, in chronological order."""
    located = stop_indexes[listing.stops["radius_km"][stop_indexes] <= MAX_RADIUS_KM]
    return np.sort(located[np.argsort(-listing.stops["photo_count"][located], kind="stable")[:MAX_NAMING_STOPS]])


def _build_trip(
    listing: PhotoListing,
    stop_indexes: IntArray,
    naming_indexes: IntArray,
    weighted_places: Sequence[tuple[Place, int]],
    settings: TripSettings,
) -> Trip:
    first_stop, last_stop = (listing.get_stop(int(index)) for index in stop_indexes[[0, -1]])
    assert first_stop.start_time
    assert last_stop.end_time
    start_time, end_time = first_stop.start_time, last_stop.end_time
    photos, stops = listing.take_stop_photos(stop_indexes), listing.stops[stop_indexes]
    is_unreviewed = np.isin(photos["origin"], (ORIGINS.index(None), ORIGINS.index(LocationOrigin.ESTIMATED)))
    user_names = [name for time, name in sorted(settings.names) if start_time <= time <= end_time]
    center = None
    if len(naming_indexes):
        location = listing.get_stop(int(naming_indexes[listing.stops["photo_count"][naming_indexes].argmax()])).location
        center = location.point if location else None
    return Trip(
        user_names[0] if user_names else build_trip_name(weighted_places, start_time, end_time),
        start_time,
        end_time,
        photos["id"].copy(),
        int(np.count_nonzero(is_unreviewed & np.repeat(~stops["is_settled"], stops["photo_count"]))),
        tuple(dict.fromkeys(place.country for place, _ in weighted_places if place.country)),
        center,
    )
