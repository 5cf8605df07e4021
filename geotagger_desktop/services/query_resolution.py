"""Rewriting the criteria of a query that the catalog cannot evaluate by itself."""

__lazy_modules__ = ["geotagger_desktop.services.place_queries", "geotagger_desktop.services.trips"]

from copy import replace

from geotagger_desktop.model.query import Query
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.place_queries import resolve_place_query
from geotagger_desktop.services.trips import TripService


def resolve_query(context: ServiceContext, query: Query) -> Query:
    """Return `query` with its trip replaced by photo ids, and its place in the spelling that the catalog has."""
    if query.trip:
        trip_ids = frozenset(TripService(context).find_trip(query.trip).photo_ids.tolist())
        query = replace(query, trip="", photo_ids=trip_ids if query.photo_ids is None else trip_ids & query.photo_ids)
    return resolve_place_query(context, query) if query.place else query
