"""Compiling a `Query` to SQL. User text reaches SQLite only as bound parameters."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple, cast

import msgspec
import numpy as np

from geotagger_desktop.catalog.id_sets import PENDING_VERSIONS, IdSet, IdSetEvaluator, Intersection, Selection, Union
from geotagger_desktop.catalog.sql import (
    IN_LIST,
    IN_ROOTS,
    encode_list,
    encode_roots,
    get_search_key,
)
from geotagger_desktop.model.arrays import BoolArray, IntArray
from geotagger_desktop.model.date_parsing import parse_typed_date
from geotagger_desktop.model.distance import EARTH_RADIUS_KM
from geotagger_desktop.model.errors import GeotaggerError, LimitExceededError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.names import split_words
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.query import Circle, PhotoStatus, PositionFilter, Query, SortKey

MAX_TERMS = 100
"""The limit on the words of `Query.text`, and on the names of `Query.place`."""
_ORDER_PREFIXES = {
    SortKey.OLDEST: "",
    SortKey.NEWEST: "wall_seconds DESC NULLS LAST,",
    SortKey.NAME: "stem,",
    SortKey.RATING: "rating DESC,",
    SortKey.LABEL: "nullif(instr('red yellow green blue purple', label), 0) NULLS LAST, label NULLS LAST,",
}
_NO_PHOTOS = Selection("SELECT 0 AS id", overriding_versions=None)
_DATE_PATTERN = re.compile(
    r"""(?<!\S)(?:
        \d{4}[-/.:]\d\d?(?:[-/.:]\d\d?)?             # 2006-03-26, 2006-03
        | \d\d?[-/.]\d\d?[-/.]\d{4}                   # 26.3.2006
        | (?:\d\d?\.?\s+)?MONTH\s+(?:\d\d?,?\s+)?\d{4}  # 26 March 2006, March 26, 2006
    )(?![^\s,;])""".replace("MONTH", r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"),
    re.VERBOSE | re.IGNORECASE,
)


class CatalogView(NamedTuple):
    """The photos that a query runs over. The default is the saved version of every photo, without estimates."""

    roots: tuple[Path, ...] | None = None
    includes_pending: bool = False
    scope_id: int | None = None
    """The scope whose estimates count as positions."""


class Condition(NamedTuple):
    """An SQL expression and its positional parameters."""

    sql: str
    parameters: tuple[object, ...] = ()


def compile_view(view: CatalogView) -> Condition:
    """Return the condition on `photos` that selects one version of each photo in `view`."""
    is_visible = "NOT is_superseded" if view.includes_pending else "id > 0"
    return Condition(f"{is_visible} AND directory_id {IN_ROOTS}", (encode_roots(view.roots),))


def find_photo_ids(connection: Connection, view: CatalogView, query: Query) -> list[PhotoId]:
    """Return the ids of all matching photos, in ascending order."""
    return cast(list[PhotoId], find_photo_id_array(connection, view, query).tolist())


def find_photo_id_array(connection: Connection, view: CatalogView, query: Query) -> IntArray:
    return np.flatnonzero(_evaluate_query(connection, view, query))


def find_page(
    connection: Connection,
    view: CatalogView,
    query: Query,
    offset: int,
    limit: int | None,
    sort_key: SortKey = SortKey.OLDEST,
) -> list[PhotoId]:
    """Return the ids of at most `limit` matching photos from `offset` on. Undated photos come after dated ones."""
    sql, parameters = compile_versions(view, find_photo_ids(connection, view, query)) if query else compile_view(view)
    order = f"{_ORDER_PREFIXES[sort_key]} wall_seconds NULLS LAST, abs(id)"
    statement = f"SELECT abs(id) FROM photos WHERE {sql} ORDER BY {order} LIMIT ? OFFSET ?"
    rows = connection.execute(statement, (*parameters, -1 if limit is None else limit, offset))
    return [photo_id for (photo_id,) in rows]


def count_photos(connection: Connection, view: CatalogView, query: Query) -> int:
    return int(np.count_nonzero(_evaluate_query(connection, view, query)))


def compile_versions(view: CatalogView, photo_ids: Iterable[PhotoId]) -> Condition:
    """Return the condition on `photos` that selects the version of each of `photo_ids` that `view` sees."""
    version_id = (
        "iif(value IN (SELECT photo_id FROM pending_metadata), -value, value)" if view.includes_pending else "value"
    )
    return Condition(f"id IN (SELECT {version_id} FROM json_each(?))", (encode_list(photo_ids),))


def _evaluate_query(connection: Connection, view: CatalogView, query: Query) -> BoolArray:
    id_set = _QueryCompiler(connection, view).compile_query(query)
    return IdSetEvaluator(connection, view.includes_pending).evaluate(id_set)


class _QueryCompiler:
    """Builds the id set of a query. A name is looked up in its own table first, which often spares a scan."""

    def __init__(self, connection: Connection, view: CatalogView) -> None:
        self._connection = connection
        self._view = view

    def compile_query(self, query: Query) -> IdSet:
        operands = list(self._compile_text(query.text))
        if key := get_search_key(query.tag):
            operands.append(_select_by_keyword(_match_names([key])))
        if keys := _check_term_count(
            "place", [key for name in query.place.split(",") if (key := get_search_key(name))]
        ):
            operands.append(self._select_by_place(_match_names(keys)))
        if query.bounds:
            operands.append(self._compile_bounds(query.bounds))
        if query.status:
            operands.append(self._compile_status(query.status))
        if query.first_day or query.last_day:
            # A photo dated "1974" matches if any day of that year does.
            days = (
                day.isoformat().replace("-", "") for day in (query.first_day or date.min, query.last_day or date.max)
            )
            operands.append(_select_photos("day != '' AND day >= substr(?, 1, length(day)) AND day <= ?", *days))
        if query.camera:
            camera = query.camera.encode(errors="replace").decode()
            has_name = Condition("name = ?", (camera,))
            is_known = self._find_row_ids("cameras", has_name)
            condition = has_name if is_known else _match_substring(get_search_key(camera))
            operands.append(self._select_by_name("cameras", "camera_id", condition))
        for roots in (self._view.roots, (Path(query.directory),) if query.directory else None):
            statement = f"SELECT 1 FROM directories WHERE id NOT {IN_ROOTS}"
            if roots is not None and self._connection.execute(statement, (encode_roots(roots),)).fetchone():
                operands.append(_select_photos(f"directory_id {IN_ROOTS}", encode_roots(roots)))
        return Intersection((*operands, *self._compile_selection_criteria(query)))

    def _compile_search_criteria(self, query: Query) -> Iterator[IdSet]:
        if query.any_of:
            compiler = _QueryCompiler(self._connection, self._view._replace(roots=None))
            yield Union(tuple(map(compiler.compile_query, query.any_of)))
        if key := get_search_key(query.phrase):
            # Text is stored without separators, except for ASCII file names.
            forms = {key, query.phrase.strip().lower()} if query.phrase.isascii() else {key}
            yield Union(tuple(self._select_by_any_text(_match_substring(form)) for form in forms))
        if query.place_ids is not None:
            yield self._select_by_place(Condition(f"id {IN_LIST}", (encode_list(query.place_ids),)))

    def _compile_selection_criteria(self, query: Query) -> Iterator[IdSet]:
        yield from self._compile_search_criteria(query)
        if names := query.place_path:
            columns = ("country", "region", "city", "sublocation")[: len(names)]
            yield self._select_by_place(Condition(" AND ".join(f"{column} = ?" for column in columns), names))
        if prefix := list(query.tag_path):
            rows = self._connection.execute("SELECT id, path FROM keywords")
            keyword_ids = [id_ for id_, path in rows if msgspec.msgpack.decode(path)[: len(prefix)] == prefix]
            yield _select_by_keyword(Condition(f"id {IN_LIST}", (encode_list(keyword_ids),)))
        if query.photo_ids is not None:
            listed = Selection("SELECT value AS id FROM json_each(?)", (encode_list(query.photo_ids),), None)
            yield Intersection((listed, _select_photos("TRUE")))
        if query.min_rating is not None:
            yield _select_photos("rating >= ?", query.min_rating)
        if query.max_rating is not None:
            yield _select_photos("rating <= ?", query.max_rating)
        if key := get_search_key(query.label):
            yield _select_photos("label = ?", key)
        if query.near:
            yield self._compile_circle(query.near)
        match query.position:
            case PositionFilter.ESTIMATED if self._view.scope_id is None:
                in_any_scope = Selection("SELECT photo_id AS id FROM estimates", overriding_versions=None)
                yield Intersection((in_any_scope, _select_photos("needs_estimate")))
            case PositionFilter.ESTIMATED:
                yield self._compile_status(PhotoStatus.ESTIMATED)
            case PositionFilter.MISSING:
                yield self._compile_status(PhotoStatus.NO_POSITION)
            case PositionFilter():
                yield _select_photos("origin = ?", query.position.value)

    def _compile_circle(self, circle: Circle) -> IdSet:
        """Select by the spherical law of cosines, among the photos in the circle's band of latitude."""
        angle = min(circle.radius_km / EARTH_RADIUS_KM, math.pi)
        band = circle.lat - math.degrees(angle), circle.lat + math.degrees(angle)
        sine, cosine = math.sin(math.radians(circle.lat)), math.cos(math.radians(circle.lat))
        parameters = *band, sine, cosine, circle.lon, math.cos(angle)
        condition = """{lat} BETWEEN ? AND ?
            AND ? * sin(radians({lat})) + ? * cos(radians({lat})) * cos(radians({lon} - ?)) >= ?"""
        sql = f"SELECT id FROM photo_points WHERE {condition.format(lat='south', lon='west')}"
        stored = Selection(sql, parameters, f"{PENDING_VERSIONS} AND has_own_point")
        return Union((stored, self._select_by_estimate(condition.format(lat="lat", lon="lon"), *parameters)))

    def _compile_status(self, status: PhotoStatus) -> IdSet:
        match status:
            case PhotoStatus.LOCATED:
                return _select_photos("origin NOT NULL")
            case PhotoStatus.NO_POSITION:
                return _select_photos("origin IS NULL")
            case PhotoStatus.ESTIMATED:
                return self._select_by_estimate("TRUE")
            case PhotoStatus.UNSAVED:
                return _select_photos(PENDING_VERSIONS)

    def _compile_bounds(self, bounds: Bounds) -> IdSet:
        south, west, north, east = bounds
        operands: list[IdSet] = []
        for first_lon, last_lon in [(west, east)] if west <= east else [(west, 180), (-180, east)]:
            box = (south, north, first_lon, last_lon)
            # The R*Tree rounds outwards to 32-bit floats, by at most two metres.
            sql = "SELECT id FROM photo_points WHERE north >= ? AND south <= ? AND east >= ? AND west <= ?"
            operands.append(Selection(sql, box, f"{PENDING_VERSIONS} AND has_own_point"))
            operands.append(self._select_by_estimate("lat BETWEEN ? AND ? AND lon BETWEEN ? AND ?", *box))
        return Union(tuple(operands))

    def _compile_text(self, text: str) -> Iterator[IdSet]:
        """Yield an id set for each date and each other word of `text`."""
        for literal in _check_term_count("text", _DATE_PATTERN.findall(text)):
            with suppress(GeotaggerError):  # It is not a valid date, so its parts are searched as words.
                yield self._compile_date(literal, parse_typed_date(literal).iso_text)
                text = text.replace(literal, " ", 1).strip(" ,;")
        for word in _check_term_count("text", split_words(text) or [get_search_key(word) for word in text.split()]):
            in_text = self._select_by_any_text(_match_substring(word))
            yield Union((in_text, _select_photos("instr(day, ?)", word))) if word.isdigit() else in_text

    def _compile_date(self, literal: str, iso_date: str) -> IdSet:
        """Select photos captured on `iso_date` (a day or month), or whose text contains it or `literal` as a whole."""
        iso_pattern, literal_pattern = (r"\D?".join(parts) for parts in (iso_date.split("-"), split_words(literal)))
        has_year = _match_substring(iso_date[:4])
        pattern = rf"(?<!\d)(?:{iso_pattern}|{literal_pattern}(?!\d))"
        has_date = Condition(f"{has_year.sql} AND search_text REGEXP ?", (*has_year.parameters, pattern))
        return Union(
            (_select_photos("day GLOB ?", f"{iso_date.replace('-', '')}*"), self._select_by_any_text(has_date))
        )

    def _select_by_any_text(self, condition: Condition) -> IdSet:
        sql = f"SELECT rowid AS id FROM photo_texts WHERE {condition.sql}"
        return Union(
            (
                Selection(sql, condition.parameters, f"{PENDING_VERSIONS} AND has_own_text"),
                self._select_by_name("directories", "directory_id", condition),
                self._select_by_name("cameras", "camera_id", condition),
                self._select_by_place(condition),
                _select_by_keyword(condition),
            )
        )

    def _select_by_name(self, table: str, column: str, condition: Condition) -> IdSet:
        ids = self._find_row_ids(table, condition)
        return _select_photos(f"{column} {IN_LIST}", encode_list(ids)) if ids else _NO_PHOTOS

    def _select_by_place(self, condition: Condition) -> IdSet:
        if not (ids := self._find_row_ids("places", condition)):
            return _NO_PHOTOS
        has_place = f"place_id {IN_LIST}", encode_list(ids)
        return Union((_select_photos(*has_place), self._select_by_estimate(*has_place)))

    def _select_by_estimate(self, condition: str, *parameters: object) -> IdSet:
        """An estimate stays stored until the next `locate` after its photo got a position, and is ignored meanwhile."""
        sql = f"SELECT photo_id AS id FROM estimates WHERE scope_id = ? AND {condition}"
        return Intersection(
            (Selection(sql, (self._view.scope_id, *parameters), None), _select_photos("needs_estimate"))
        )

    def _find_row_ids(self, table: str, condition: Condition) -> list[int]:
        rows = self._connection.execute(f"SELECT id FROM {table} WHERE {condition.sql}", condition.parameters)
        return [row_id for (row_id,) in rows]


def _select_photos(condition: str, *parameters: object) -> Selection:
    return Selection(f"SELECT id FROM photos WHERE {condition}", parameters)


def _select_by_keyword(condition: Condition) -> Selection:
    keyword_ids = f"SELECT id FROM keywords WHERE {condition.sql}"
    sql = f"SELECT version_id AS id FROM photo_keywords WHERE keyword_id IN ({keyword_ids})"
    return Selection(sql, condition.parameters)


def _match_names(keys: Sequence[str]) -> Condition:
    return Condition(" AND ".join(["instr(search_text, ?)"] * len(keys)), tuple(f"\n{key}\n" for key in keys))


def _match_substring(word: str) -> Condition:
    return Condition("search_text GLOB ?", ("*" + re.sub(r"[*?[]", r"[\g<0>]", word[:1000]) + "*",))


def _check_term_count(field_name: str, terms: list[str]) -> list[str]:
    if len(terms) > MAX_TERMS:
        raise LimitExceededError(f"the query's {field_name}", MAX_TERMS, "terms")
    return terms
