"""The `photos` table with its keyword, text and spatial indexes, and the change log."""

__lazy_modules__ = ["geotagger_desktop.metadata.pairing"]

import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import groupby
from operator import attrgetter, itemgetter
from sqlite3 import Connection

import msgspec

from geotagger_desktop.catalog.files import decode_file, get_file_key
from geotagger_desktop.catalog.places import intern_places
from geotagger_desktop.catalog.sql import (
    IN_LIST,
    build_search_text,
    encode_list,
    get_search_key,
    increment_revision,
    intern_row,
)
from geotagger_desktop.catalog.tagging_inputs import delete_tagging_inputs, put_tagging_inputs
from geotagger_desktop.catalog.volumes import intern_directory
from geotagger_desktop.metadata.pairing import merge_file_metadata
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.metadata import Metadata, TagPath
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import needs_estimate

EPOCH = datetime(1970, 1, 1)
_get_texts = attrgetter("caption", "title")
_get_column_inputs = attrgetter(
    "location", "capture_time", "place", "provenance.place", "provenance.location_cleared", "rating", "label"
)
_encode = msgspec.msgpack.Encoder().encode
_decode_metadata = msgspec.msgpack.Decoder(Metadata).decode
_METADATA_COLUMNS = "place_id, origin, rating, label, needs_estimate, day, wall_seconds, layout_hash"
_FILE_COLUMNS = "directory_id, camera_id, stem, fingerprint"


def load_saved_photos(connection: Connection, photo_ids: Iterable[PhotoId]) -> dict[PhotoId, Photo]:
    """Return the saved versions of those of `photo_ids` that exist."""
    statement = f"""SELECT photo_id, path, name, info FROM files CROSS JOIN directories ON directory_id = directories.id
        WHERE photo_id {IN_LIST} ORDER BY photo_id, rank"""
    photos = {}
    for photo_id, rows in groupby(connection.execute(statement, (encode_list(photo_ids),)), itemgetter(0)):
        files = tuple([decode_file(directory, name, info) for _, directory, name, info in rows])
        photos[photo_id] = Photo(photo_id, files, merge_file_metadata(files))
    return photos


def load_pending_metadata(connection: Connection, photo_ids: Iterable[PhotoId]) -> dict[PhotoId, Metadata]:
    rows = connection.execute(f"SELECT * FROM pending_metadata WHERE photo_id {IN_LIST}", (encode_list(photo_ids),))
    return {photo_id: _decode_metadata(metadata) for photo_id, metadata in rows}


def put_saved_photos(connection: Connection, photos: Sequence[Photo], places: Mapping[PhotoId, Place]) -> None:
    """Insert or replace the saved versions of `photos`, whose files must be in the catalog. Drop pending versions."""
    delete_photos(connection, [photo.id for photo in photos])
    get_directory_id = cache(partial(intern_directory, connection))
    get_camera_id = cache(partial(_intern_camera, connection))
    place_ids = intern_places(connection, places.values())
    photo_rows, file_rows = [], []
    for photo in photos:
        keys = [get_file_key(bytes(file.path)) for file in photo.files]
        directory_id = get_directory_id(keys[0].directory)
        file_rows += [(photo.id, rank, directory_id, key.stem, key.name) for rank, key in enumerate(keys)]
        file_values = directory_id, get_camera_id(photo.camera or ""), keys[0].stem, photo.fingerprint
        metadata_values = _build_metadata_values(photo, place_ids[places[photo.id]])
        photo_rows.append((photo.id, True, True, *metadata_values, *file_values))
    connection.executemany(
        "UPDATE files SET photo_id = ?, rank = ? WHERE directory_id = ? AND stem = ? AND name = ?", file_rows
    )
    columns = f"id, has_own_text, has_own_point, {_METADATA_COLUMNS}, {_FILE_COLUMNS}"
    connection.executemany(f"INSERT INTO photos ({columns}) VALUES (?{', ?' * columns.count(',')})", photo_rows)
    versions: dict[int, Photo] = {photo.id: photo for photo in photos}
    _index_versions(connection, versions, versions.keys(), versions.keys())


def put_pending_versions(
    connection: Connection,
    changes: Sequence[tuple[Photo, Metadata]],
    resolve_places: Callable[[Mapping[PhotoId, tuple[Metadata, None]]], Mapping[PhotoId, Place]],
) -> None:
    """Insert or replace pending versions. Each of `changes` is a saved photo and its metadata after the edits.

    Columns and index rows that the edits leave unchanged are taken from the saved version.
    """
    photo_ids = [photo.id for photo, _ in changes]
    delete_pending_versions(connection, photo_ids)
    connection.execute(
        f"""INSERT INTO photos (id, has_own_text, has_own_point, {_METADATA_COLUMNS}, {_FILE_COLUMNS})
        SELECT -id, FALSE, FALSE, {_METADATA_COLUMNS}, {_FILE_COLUMNS} FROM photos WHERE id {IN_LIST}""",
        (encode_list(photo_ids),),
    )
    versions, own_text_ids, own_point_ids, relocated = {}, [], [], {}
    for saved, metadata in changes:
        versions[-saved.id] = Photo(saved.id, saved.files, metadata)
        if _get_texts(metadata) != _get_texts(saved.metadata):
            own_text_ids.append(-saved.id)
        if metadata.location != saved.metadata.location:
            own_point_ids.append(-saved.id)
        if _get_column_inputs(metadata) != _get_column_inputs(saved.metadata):
            relocated[saved.id] = metadata, None
    places = resolve_places(relocated)
    place_ids = intern_places(connection, places.values())
    connection.executemany(
        f"UPDATE photos SET ({_METADATA_COLUMNS}) = (?{', ?' * _METADATA_COLUMNS.count(',')}) WHERE id = ?",
        [(*_build_metadata_values(versions[-id_], place_ids[place]), -id_) for id_, place in places.items()],
    )
    for column, version_ids in (("has_own_text", own_text_ids), ("has_own_point", own_point_ids)):
        connection.execute(f"UPDATE photos SET {column} = TRUE WHERE id {IN_LIST}", (encode_list(version_ids),))
    connection.executemany(
        "INSERT INTO pending_metadata VALUES (?, ?)", [(photo.id, _encode(metadata)) for photo, metadata in changes]
    )
    connection.execute(f"UPDATE photos SET is_superseded = TRUE WHERE id {IN_LIST}", (encode_list(photo_ids),))
    _index_versions(connection, versions, own_text_ids, own_point_ids)
    log_changes(connection, photo_ids)


def delete_pending_versions(connection: Connection, photo_ids: Iterable[PhotoId]) -> None:
    statement = f"DELETE FROM pending_metadata WHERE photo_id {IN_LIST} RETURNING photo_id"
    if deleted_ids := [photo_id for (photo_id,) in connection.execute(statement, (encode_list(photo_ids),))]:
        _delete_versions(connection, [-photo_id for photo_id in deleted_ids])
        connection.execute(f"UPDATE photos SET is_superseded = FALSE WHERE id {IN_LIST}", (encode_list(deleted_ids),))
        log_changes(connection, deleted_ids)


def delete_photos(connection: Connection, photo_ids: Collection[PhotoId]) -> None:
    """Delete both versions of each photo, and detach its files."""
    delete_pending_versions(connection, photo_ids)
    _delete_versions(connection, photo_ids)
    connection.execute(f"UPDATE files SET photo_id = NULL WHERE photo_id {IN_LIST}", (encode_list(photo_ids),))
    log_changes(connection, photo_ids)


def log_changes(connection: Connection, photo_ids: Collection[PhotoId]) -> None:
    """Record that these photos, or the evidence about them, have changed."""
    if photo_ids:
        parameters = increment_revision(connection), encode_list(photo_ids)
        connection.execute("REPLACE INTO photo_changes SELECT value, ? FROM json_each(?)", parameters)


def _delete_versions(connection: Connection, version_ids: Collection[int]) -> None:
    statement = f"DELETE FROM photos WHERE id {IN_LIST} RETURNING id, has_own_text, has_own_point"
    rows = connection.execute(statement, (encode_list(version_ids),)).fetchall()
    connection.execute(f"DELETE FROM photo_keywords WHERE version_id {IN_LIST}", (encode_list(row[0] for row in rows),))
    delete_tagging_inputs(connection, (row[0] for row in rows))
    connection.executemany("DELETE FROM photo_texts WHERE rowid = ?", [row[:1] for row in rows if row[1]])
    connection.executemany("DELETE FROM photo_points WHERE id = ?", [row[:1] for row in rows if row[2]])


def _index_versions(
    connection: Connection, versions: Mapping[int, Photo], text_ids: Iterable[int], point_ids: Iterable[int]
) -> None:
    """Insert the keywords of all `versions`, the texts of `text_ids` and the points of `point_ids`."""
    get_keyword_id = cache(partial(_intern_keyword, connection))
    keyword_rows = []
    for version_id, photo in versions.items():
        provenance = photo.metadata.provenance
        automatic_paths = provenance.place_tags + provenance.content_tags
        keyword_rows += [
            (version_id, get_keyword_id(path), path in automatic_paths) for path in photo.metadata.keywords
        ]
    connection.executemany("INSERT OR IGNORE INTO photo_keywords VALUES (?, ?, ?)", keyword_rows)
    put_tagging_inputs(connection, versions)
    connection.executemany(
        "INSERT INTO photo_texts (rowid, search_text) VALUES (?, ?)",
        [(version_id, _build_photo_text(versions[version_id])) for version_id in sorted(text_ids)],
    )
    locations = ((version_id, versions[version_id].metadata.location) for version_id in point_ids)
    connection.executemany(
        "INSERT INTO photo_points VALUES (?, ?, ?, ?, ?)",
        [(version_id, at.lat, at.lat, at.lon, at.lon) for version_id, at in locations if at],
    )


def _build_metadata_values(photo: Photo, place_id: int) -> tuple[object, ...]:
    """Return the values of `_METADATA_COLUMNS`."""
    metadata = photo.metadata
    location, capture_time, is_open = metadata.location, metadata.capture_time, needs_estimate(metadata)
    return (
        place_id,
        location and location.origin.value,
        metadata.rating,
        metadata.label and get_search_key(metadata.label),
        is_open,
        capture_time.iso_text[: TimePrecision.DAY].replace("-", "") if capture_time else "",
        capture_time and (capture_time.wall_time - EPOCH).total_seconds(),
        zlib.crc32(_encode((location, capture_time, place_id, is_open, photo.camera))),
    )


def _build_photo_text(photo: Photo) -> str:
    """Return the searchable text. An ASCII file name keeps its punctuation, which separates its numbers."""
    name, texts = photo.path.name, _get_texts(photo.metadata)
    return f"\n{name.lower()}{build_search_text(texts)}" if name.isascii() else build_search_text((name, *texts))


def _intern_camera(connection: Connection, name: str) -> int:
    return intern_row(connection, "cameras", {"name": name}, search_text=build_search_text([name]))


def _intern_keyword(connection: Connection, path: TagPath) -> int:
    return intern_row(connection, "keywords", {"path": _encode(path)}, search_text=build_search_text(path))
