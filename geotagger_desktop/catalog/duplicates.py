"""The `images`, `image_pairs` and `content_hashes` tables."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from sqlite3 import Connection
from typing import Any

import numpy as np

from geotagger_desktop.catalog.files import decode_info
from geotagger_desktop.catalog.photos import EPOCH
from geotagger_desktop.catalog.search import CatalogView, compile_view
from geotagger_desktop.catalog.sql import IN_LIST, IN_ROOTS, encode_list, encode_roots
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.duplicates import GroupKind
from geotagger_desktop.model.photo import FileInfo, Photo, PhotoId
from geotagger_desktop.model.stacks import RecordArray

MEMBER_DTYPE = np.dtype(
    [
        *((name, np.int64) for name in ("photo_id", "image_id", "rating", "pixel_count", "byte_count")),
        ("has_camera", bool),
        ("sharpness", float),
    ]
)
PAIR_DTYPE = np.dtype([("first_id", np.int64), ("second_id", np.int64), ("is_copy", bool)])
_PAIRED_IMAGE_IDS = """SELECT first_id FROM image_pairs WHERE kind NOT NULL
    UNION ALL SELECT second_id FROM image_pairs WHERE kind NOT NULL"""


def find_unhashed_ids(connection: Connection, view: CatalogView) -> list[PhotoId]:
    """Return the photos of `view` that have no row in `images`."""
    statement = f"""SELECT id FROM photos WHERE id > 0 AND directory_id {IN_ROOTS}
        AND fingerprint NOT IN (SELECT fingerprint FROM images) ORDER BY id"""
    return [photo_id for (photo_id,) in connection.execute(statement, (encode_roots(view.roots),))]


def put_images(connection: Connection, signatures: Iterable[tuple[Photo, bytes]]) -> None:
    """Insert the image of each photo with its signature, unless the photo has changed or the image exists."""
    statement = """INSERT OR IGNORE INTO images (fingerprint, camera_id, seconds, pixel_count, byte_count, signature)
        SELECT fingerprint, camera_id, ?, ?, ?, ? FROM photos WHERE id = ? AND fingerprint = ?"""
    for photo, signature in signatures:
        info = photo.files[0].info
        width, height = info.pixel_size or (0, 0)
        values = _get_camera_seconds(info), width * height, info.byte_count or 0, signature
        connection.execute(statement, (*values, photo.id, photo.fingerprint))


def load_search_inputs(connection: Connection, signature_bytes: int) -> RecordArray | None:
    """Return the id, camera_id, seconds, is_new and signature of every image, or None if no image is new."""
    if not connection.execute("SELECT 1 FROM images WHERE NOT is_searched").fetchone():
        return None
    fields = [
        ("id", "i8"),
        ("camera_id", "i8"),
        ("seconds", "f8"),
        ("is_new", "?"),
        ("signature", f"V{signature_bytes}"),
    ]
    (count,) = connection.execute("SELECT count(*) FROM images").fetchone()
    rows = connection.execute("SELECT id, camera_id, seconds, NOT is_searched, signature FROM images ORDER BY id")
    return np.fromiter(rows, np.dtype(fields), count)


def put_candidates(connection: Connection, pairs: IntArray, last_image_id: int) -> None:
    """Insert `pairs` of image ids, and record that the images up to `last_image_id` have been searched."""
    connection.executemany("INSERT OR IGNORE INTO image_pairs VALUES (?, ?, NULL)", pairs.tolist())
    connection.execute("UPDATE images SET is_searched = TRUE WHERE NOT is_searched AND id <= ?", (last_image_id,))


def find_candidates(connection: Connection, view: CatalogView) -> list[tuple[int, int]]:
    """Return the pairs that have not been compared and whose images are both in `view`."""
    is_in_view = f"""EXISTS (SELECT 1 FROM images CROSS JOIN photos USING (fingerprint)
        WHERE images.id = {{}} AND +directory_id {IN_ROOTS})"""
    statement = f"""SELECT first_id, second_id FROM image_pairs
        WHERE kind IS NULL AND {is_in_view.format("first_id")} AND {is_in_view.format("second_id")}"""
    return connection.execute(statement, [encode_roots(view.roots)] * 2).fetchall()


def load_frames(connection: Connection, image_ids: Iterable[int]) -> list[Any]:
    """Return the id, fingerprint, camera_id, seconds and pixel_count of each image."""
    statement = f"SELECT id, fingerprint, camera_id, seconds, pixel_count FROM images WHERE id {IN_LIST}"
    return connection.execute(statement, (encode_list(image_ids),)).fetchall()


def set_pair_kinds(connection: Connection, kinds: Mapping[tuple[int, int], GroupKind | None]) -> None:
    """Store the results of comparing pairs. None deletes the pair."""
    for image_ids, kind in kinds.items():
        action = "UPDATE image_pairs SET kind = ?3" if kind else "DELETE FROM image_pairs"
        connection.execute(
            f"{action} WHERE first_id = ?1 AND second_id = ?2", (*image_ids, kind) if kind else image_ids
        )


def find_unmeasured_ids(connection: Connection, view: CatalogView) -> list[PhotoId]:
    """Return the photos of `view` whose image is in a similar pair and has no sharpness."""
    statement = f"""SELECT photos.id FROM images CROSS JOIN photos USING (fingerprint)
        WHERE images.id IN ({_PAIRED_IMAGE_IDS}) AND sharpness IS NULL
        AND +photos.id > 0 AND +directory_id {IN_ROOTS}"""
    return [photo_id for (photo_id,) in connection.execute(statement, (encode_roots(view.roots),))]


def set_sharpness(connection: Connection, values: Iterable[tuple[Photo, float]]) -> None:
    rows = [(sharpness, photo.fingerprint) for photo, sharpness in values]
    connection.executemany("UPDATE images SET sharpness = ? WHERE fingerprint = ?", rows)


def load_stack_inputs(connection: Connection, view: CatalogView) -> tuple[RecordArray, RecordArray]:
    """Return the photos of `view` that may be in a stack, as `MEMBER_DTYPE`, and the similar pairs, as `PAIR_DTYPE`."""
    condition, parameters = compile_view(view)
    statement = f"""SELECT abs(version.id), images.id, rating, pixel_count, byte_count, name != '', ifnull(sharpness, 0)
        FROM images
        CROSS JOIN (SELECT id, fingerprint, rating FROM photos INDEXED BY photos_by_fingerprint WHERE {condition})
            AS version USING (fingerprint)
        CROSS JOIN cameras ON cameras.id = camera_id
        WHERE images.id IN ({_PAIRED_IMAGE_IDS} UNION ALL SELECT id FROM images WHERE fingerprint IN
            (SELECT fingerprint FROM photos GROUP BY fingerprint HAVING count(*) > 1))"""
    pairs = "SELECT first_id, second_id, kind = ? FROM image_pairs WHERE kind NOT NULL", (GroupKind.COPIES,)
    members = np.fromiter(connection.execute(statement, parameters), MEMBER_DTYPE)
    return members, np.fromiter(connection.execute(*pairs), PAIR_DTYPE)


def find_repeated_files(connection: Connection, view: CatalogView) -> dict[str, list[tuple[PhotoId, int]]]:
    """Return, for each fingerprint that several files of `view` have, their photo ids and indexes in `Photo.files`."""
    connection.create_function("get_fingerprint", 1, lambda info: decode_info(info).fingerprint, deterministic=True)
    statement = f"""SELECT fingerprint, group_concat(id), group_concat(rank) FROM (
            SELECT fingerprint, id, 0 AS rank FROM photos WHERE id > 0 AND directory_id {IN_ROOTS}
            UNION ALL SELECT get_fingerprint(info), photo_id, rank FROM files
            WHERE photo_id NOT NULL AND rank > 0 AND +directory_id {IN_ROOTS}
        ) WHERE fingerprint != '' GROUP BY fingerprint HAVING count(*) > 1"""
    return {
        fingerprint: [
            (PhotoId(int(id_)), int(rank)) for id_, rank in zip(ids.split(","), ranks.split(","), strict=True)
        ]
        for fingerprint, ids, ranks in connection.execute(statement, [encode_roots(view.roots)] * 2)
    }


def find_content_hash(connection: Connection, path: bytes, stat_signature: str) -> bytes | None:
    statement = "SELECT sha256 FROM content_hashes WHERE path = ? AND stat_signature = ?"
    row = connection.execute(statement, (path, stat_signature)).fetchone()
    return row[0] if row else None


def put_content_hash(connection: Connection, path: bytes, stat_signature: str, sha256: bytes) -> None:
    connection.execute("REPLACE INTO content_hashes VALUES (?, ?, ?)", (path, stat_signature, sha256))


def _get_camera_seconds(info: FileInfo) -> float | None:
    """Return the time that the camera wrote, without the sidecars' shift. Exactly midnight stands for a bare date."""
    capture_time = info.metadata.capture_time
    if not (info.camera and capture_time and capture_time.precision is TimePrecision.SECOND):
        return None
    elapsed = capture_time.wall_time - datetime.min - timedelta(seconds=info.date_shift)
    return (elapsed - (EPOCH - datetime.min)).total_seconds() if elapsed % timedelta(days=1) else None
