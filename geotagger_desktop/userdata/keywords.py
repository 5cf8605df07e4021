"""The imported keyword list, and the user's tag feedback for each photo."""

from collections.abc import Iterable, Mapping
from functools import cache
from sqlite3 import Connection

from msgspec import json

from geotagger_desktop.model.keywords import EMPTY_FEEDBACK, KeywordEntry, TagFeedback
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.userdata.database import UserStore


def get_keyword_revision(store: UserStore) -> int:
    """Return a counter that every process increases by 1 per changed feedback row, and per change of the list."""
    with store.transaction() as connection:
        return int(connection.execute("SELECT number FROM keyword_revision").fetchone()[0])


def load_imported_keywords(store: UserStore) -> list[KeywordEntry]:
    """Return the imported keywords in the order of their import."""
    decode = json.Decoder(KeywordEntry).decode
    with store.transaction() as connection:
        return [decode(row) for (row,) in connection.execute("SELECT keyword FROM listed_keywords ORDER BY rowid")]


def add_imported_keywords(store: UserStore, entries: Iterable[KeywordEntry]) -> None:
    """Store `entries`, replacing those with the same paths."""
    rows = [(json.encode(entry.path), json.encode(entry)) for entry in entries]
    with store.transaction() as connection:
        connection.executemany("REPLACE INTO listed_keywords VALUES (?, ?)", rows)
        _increase_revision(connection, 1)


def clear_imported_keywords(store: UserStore) -> None:
    with store.transaction() as connection:
        connection.execute("DELETE FROM listed_keywords")
        _increase_revision(connection, 1)


def load_tag_feedback(store: UserStore, photo_ids: Iterable[PhotoId] | None = None) -> dict[PhotoId, TagFeedback]:
    """Return the non-empty feedback of `photo_ids`, or of all photos."""
    decode = cache(json.Decoder(TagFeedback).decode)
    statement, parameters = "SELECT photo, habit FROM keyword_habits", []
    if photo_ids is not None:
        statement += " WHERE photo IN (SELECT value FROM json_each(?))"
        parameters.append(json.encode(list(photo_ids)).decode())
    with store.transaction() as connection:
        return {photo_id: decode(feedback) for photo_id, feedback in connection.execute(statement, parameters)}


def save_tag_feedback(store: UserStore, feedback_by_photo: Mapping[PhotoId, TagFeedback]) -> None:
    """Store the feedback of these photos. Empty feedback deletes the photo's row."""
    items = feedback_by_photo.items()
    upserted_rows = [(photo_id, json.encode(feedback)) for photo_id, feedback in items if feedback != EMPTY_FEEDBACK]
    deleted_rows = [(photo_id,) for photo_id, feedback in items if feedback == EMPTY_FEEDBACK]
    with store.transaction() as connection:
        changed_count = connection.executemany("DELETE FROM keyword_habits WHERE photo = ?", deleted_rows).rowcount
        changed_count += connection.executemany(
            "INSERT INTO keyword_habits VALUES (?, ?) "
            "ON CONFLICT (photo) DO UPDATE SET habit = excluded.habit WHERE habit != excluded.habit",
            upserted_rows,
        ).rowcount
        if changed_count:
            _increase_revision(connection, changed_count)


def _increase_revision(connection: Connection, increment: int) -> None:
    connection.execute("UPDATE keyword_revision SET number = number + ?", (increment,))
