"""Aggregates over the photos of a view."""

import os
from collections import Counter
from collections.abc import Collection
from sqlite3 import Connection

import msgspec

from geotagger_desktop.catalog.places import load_places
from geotagger_desktop.catalog.search import CatalogView, Condition, compile_versions, compile_view, count_photos
from geotagger_desktop.catalog.sql import IN_LIST, encode_list
from geotagger_desktop.model.facets import FacetCounts, KeywordCount
from geotagger_desktop.model.location import LocationOrigin, Place
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.query import PhotoStatus, Query

_decode_path = msgspec.msgpack.Decoder(TagPath).decode


def load_facets(connection: Connection, view: CatalogView) -> FacetCounts:
    """Return what the photos of `view` can be filtered by."""
    sql, parameters = compile_view(view)
    rows = connection.execute(
        f"SELECT directory_id, camera_id, place_id, origin, count(*) FROM photos WHERE {sql} GROUP BY 1, 2, 3, 4",
        parameters,
    ).fetchall()
    origins, directory_counts = Counter[LocationOrigin | None](), Counter[int]()
    for directory_id, _, _, origin, photo_count in rows:
        origins[origin and LocationOrigin(origin)] += photo_count
        directory_counts[directory_id] += photo_count
    statuses = Counter({PhotoStatus.NO_POSITION: origins[None], PhotoStatus.LOCATED: origins.total() - origins[None]})
    for status in (PhotoStatus.ESTIMATED, PhotoStatus.UNSAVED):
        statuses[status] = count_photos(connection, view, Query(status=status))
    origins[LocationOrigin.ESTIMATED] = statuses[PhotoStatus.ESTIMATED]
    origins[None] -= statuses[PhotoStatus.ESTIMATED]

    place_counts = Counter[int]()
    for _, _, place_id, _, photo_count in rows:
        place_counts[place_id] += photo_count
    estimate_counts = connection.execute(
        """SELECT estimates.place_id, photos.place_id, count(*)
        FROM photos CROSS JOIN estimates ON scope_id = ? AND photo_id = abs(id)
        WHERE needs_estimate AND iif(?, NOT is_superseded, id > 0) GROUP BY 1, 2""",
        (view.scope_id, view.includes_pending),
    ).fetchall()
    places = load_places(connection, [*place_counts, *(id_ for row in estimate_counts for id_ in row[:2])])
    directories = connection.execute(
        f"SELECT id, path FROM directories WHERE id {IN_LIST}", (encode_list(directory_counts),)
    )
    cameras = connection.execute(
        f"SELECT name FROM cameras WHERE name != '' AND id {IN_LIST} ORDER BY name",
        (encode_list({row[1] for row in rows}),),
    )
    keywords = connection.execute(
        f"""SELECT path FROM keywords WHERE EXISTS (
            SELECT 1 FROM photo_keywords CROSS JOIN (SELECT id FROM photos WHERE {sql}) AS photo
            WHERE photo.id = version_id AND keyword_id = keywords.id)""",
        parameters,
    )
    return FacetCounts(
        +statuses,
        +origins,
        Counter({os.path.dirname(os.fsdecode(path)): directory_counts[id_] for id_, path in directories}),
        tuple(name for (name,) in cameras),
        tuple(sorted(_decode_path(path) for (path,) in keywords)),
        tuple(sorted({name for place in places.values() for name in place.names})),
        place_paths=_count_place_paths(places, place_counts, estimate_counts),
    )


def _count_place_paths(
    places: dict[int, Place], stored_counts: Counter[int], estimate_counts: list[tuple[int, int, int]]
) -> Counter[tuple[str, ...]]:
    """Count each photo once per prefix of its stored or estimated place.

    A row of `estimate_counts` is the estimated place's id, the stored place's id and the photo count.
    """
    prefixes = {}
    for place_id, place in places.items():
        names = tuple(name or "" for name in (place.country, place.region, place.city, place.sublocation))
        prefixes[place_id] = {names[: index + 1] for index, name in enumerate(names) if name}
    counts = Counter[tuple[str, ...]]()
    for place_id, photo_count in stored_counts.items():
        counts.update(dict.fromkeys(prefixes[place_id], photo_count))
    for estimated_id, stored_id, photo_count in estimate_counts:
        counts.update(dict.fromkeys(prefixes[estimated_id] - prefixes[stored_id], photo_count))
    return counts


def count_keywords(
    connection: Connection, view: CatalogView, photo_ids: Collection[PhotoId] | None = None
) -> Counter[TagPath]:
    """Return how many photos have each keyword, among `photo_ids` or else all photos of `view`."""
    sql, parameters = _select_versions(view, photo_ids)
    statement = f"""SELECT path, photo_count FROM keywords JOIN (
        SELECT keyword_id, count(*) AS photo_count FROM photo_keywords WHERE version_id IN ({sql}) GROUP BY 1
    ) ON keyword_id = keywords.id ORDER BY keywords.id"""
    return Counter({_decode_path(path): count for path, count in connection.execute(statement, parameters)})


def count_keyword_tree(connection: Connection, view: CatalogView) -> dict[TagPath, KeywordCount]:
    """Return the counts of every keyword and every ancestor of one, in depth-first order."""
    paths = {id_: _decode_path(path) for id_, path in connection.execute("SELECT id, path FROM keywords")}
    prefixes = list({path[:end]: None for path in paths.values() for end in range(1, len(path) + 1)})
    indexes = {prefix: index for index, prefix in enumerate(prefixes)}
    pairs = [(id_, indexes[path[:end]]) for id_, path in paths.items() for end in range(1, len(path) + 1)]
    sql, parameters = _select_versions(view, None)
    rows = connection.execute(
        f"""SELECT prefix_index, count(*), sum(is_automatic) FROM (
            SELECT value ->> 1 AS prefix_index, min(is_automatic) AS is_automatic
            FROM json_each(?) CROSS JOIN photo_keywords ON keyword_id = value ->> 0
            WHERE +version_id IN ({sql}) GROUP BY 1, version_id
        ) GROUP BY 1""",
        (msgspec.json.encode(pairs).decode(), *parameters),
    )
    counts = {prefixes[index]: KeywordCount(*values) for index, *values in rows}
    return dict(sorted(counts.items(), key=lambda item: [(name.casefold(), name) for name in item[0]]))


def _select_versions(view: CatalogView, photo_ids: Collection[PhotoId] | None) -> Condition:
    sql, parameters = compile_view(view) if photo_ids is None else compile_versions(view, photo_ids)
    return Condition(f"SELECT id FROM photos WHERE {sql}", parameters)
