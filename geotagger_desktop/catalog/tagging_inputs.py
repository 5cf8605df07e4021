"""The `tagging_inputs` table, which answers the tagger's questions about other photos without loading them."""

__lazy_modules__ = ["geotagger_desktop.catalog.search"]

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import cache
from sqlite3 import Connection
from typing import Any

import msgspec

from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.catalog.sql import IN_LIST, IN_ROOTS, encode_list, encode_roots
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.keywords import EMPTY_FEEDBACK, TagFeedback
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import get_accepted_region

_MICROSECOND = timedelta(microseconds=1)
_HAS_PHOTO_ID = "version_id IN (SELECT value * sign FROM json_each(?), (SELECT 1 AS sign UNION ALL SELECT -1))"


def put_tagging_inputs(connection: Connection, versions: Mapping[int, Photo]) -> None:
    """Insert a row for each of `versions`, whose keys are ids of the `photos` table."""
    rows = [(version_id, *_build_values(photo)) for version_id, photo in versions.items()]
    connection.executemany("INSERT INTO tagging_inputs VALUES (?, ?, ?, ?, ?)", rows)


def delete_tagging_inputs(connection: Connection, version_ids: Iterable[int]) -> None:
    connection.execute(f"DELETE FROM tagging_inputs WHERE version_id {IN_LIST}", (encode_list(version_ids),))


def find_modified_ids(connection: Connection, since_revision: int) -> list[PhotoId]:
    """Return the photos, in any directory, that were added, changed or removed after `since_revision`."""
    rows = connection.execute("SELECT photo_id FROM photo_changes WHERE revision > ?", (since_revision,))
    return [photo_id for (photo_id,) in rows]


def load_view_feedback(
    connection: Connection, view: CatalogView, photo_ids: Iterable[PhotoId] | None = None
) -> dict[PhotoId, TagFeedback]:
    """Return the feedback of those of `photo_ids` that are in `view`; without `photo_ids`, all non-empty feedback."""
    decode = cache(msgspec.msgpack.Decoder(TagFeedback).decode)
    if photo_ids is None:
        rows = _select_rows(connection, view, "feedback", "feedback NOT NULL")
    else:
        rows = _select_rows(connection, view, "feedback", _HAS_PHOTO_ID, encode_list(photo_ids))
    return {photo_id: decode(feedback) if feedback else EMPTY_FEEDBACK for photo_id, feedback in rows}


def load_frame_times(
    connection: Connection, view: CatalogView, photo_ids: Iterable[PhotoId]
) -> list[tuple[PhotoId, str, int]]:
    """Return the id, camera and wall time in microseconds of those of `photo_ids` that are timed to the second."""
    condition = f"{_HAS_PHOTO_ID} AND +wall_microseconds NOT NULL"
    return _select_rows(connection, view, "camera, wall_microseconds", condition, encode_list(photo_ids))


def find_frames(
    connection: Connection, view: CatalogView, camera: str, first_microsecond: int, last_microsecond: int
) -> list[tuple[PhotoId, int]]:
    """Return the id and wall time of each photo of `camera` in a closed interval, in no particular order."""
    condition = "camera = ? AND wall_microseconds BETWEEN ? AND ?"
    return _select_rows(connection, view, "wall_microseconds", condition, camera, first_microsecond, last_microsecond)


def find_automatically_tagged(connection: Connection, view: CatalogView) -> list[PhotoId]:
    """Return the photos of `view` that have an automatic tag or an automatic place field."""
    return [photo_id for photo_id, _ in _select_rows(connection, view, "NULL", "has_automatic_values")]


def _select_rows(
    connection: Connection, view: CatalogView, columns: str, condition: str, *parameters: object
) -> list[Any]:
    """Return the photo id and `columns` of the versions in `view` that meet `condition`, which drives the join."""
    statement = f"""SELECT abs(version_id), {columns} FROM tagging_inputs
        CROSS JOIN photos ON photos.id = version_id
        WHERE {condition} AND {"NOT is_superseded" if view.includes_pending else "+version_id > 0"}
        AND +directory_id {IN_ROOTS}"""
    return connection.execute(statement, (*parameters, encode_roots(view.roots))).fetchall()


def _build_values(photo: Photo) -> tuple[str, int | None, bytes | None, bool]:
    metadata = photo.metadata
    capture_time, provenance, feedback = metadata.capture_time, metadata.provenance, TagFeedback.from_metadata(metadata)
    wall_microseconds = None
    if capture_time and capture_time.precision is TimePrecision.SECOND:
        wall_microseconds = (capture_time.wall_time - datetime.min) // _MICROSECOND
    has_automatic_place = bool(provenance.place) and not get_accepted_region(metadata)
    return (
        photo.camera or "",
        wall_microseconds,
        None if feedback == EMPTY_FEEDBACK else msgspec.msgpack.encode(feedback),
        bool(provenance.place_tags or provenance.content_tags or has_automatic_place),
    )
