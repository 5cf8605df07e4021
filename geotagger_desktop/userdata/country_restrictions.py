"""The `country_restrictions` table: the countries to which the user has restricted a photo's estimate."""

import json
from collections.abc import Collection, Mapping
from functools import cache

from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.userdata.database import UserStore


def load_country_restrictions(store: UserStore, photo_ids: Collection[PhotoId]) -> dict[PhotoId, frozenset[str]]:
    """Return the allowed country codes of those of `photo_ids` that are restricted."""
    statement = "SELECT photo, country_codes FROM country_restrictions WHERE photo IN (SELECT value FROM json_each(?))"
    with store.transaction() as connection:
        rows = connection.execute(statement, (json.dumps(list(photo_ids)),)).fetchall()
    return {photo_id: _parse_codes(text) for photo_id, text in rows}


def save_country_restrictions(store: UserStore, codes_by_id: Mapping[PhotoId, frozenset[str]]) -> None:
    """Replace the allowed country codes of each photo. An empty set removes its restriction."""
    with store.transaction() as connection:
        connection.executemany(
            "DELETE FROM country_restrictions WHERE photo = ?", [(photo_id,) for photo_id in codes_by_id]
        )
        connection.executemany(
            "INSERT INTO country_restrictions VALUES (?, ?)",
            [(photo_id, " ".join(sorted(codes))) for photo_id, codes in codes_by_id.items() if codes],
        )


@cache
def _parse_codes(text: str) -> frozenset[str]:
    return frozenset(text.split())
