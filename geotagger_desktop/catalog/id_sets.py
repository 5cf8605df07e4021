"""Sets of photo ids, each selected by an SQL statement and combined as bit masks.

SQLite combines sets through temporary B-trees, which takes several times as long as reading their ids from an index.
"""

from dataclasses import dataclass
from functools import reduce
from sqlite3 import Connection

import numpy as np

from geotagger_desktop.model.arrays import BoolArray, IntArray

PENDING_VERSIONS = "id < 0"


@dataclass(frozen=True, slots=True)
class Selection:
    """The photos whose ids the statement `sql` returns in a column named `id`."""

    sql: str
    parameters: tuple[object, ...] = ()
    overriding_versions: str | None = PENDING_VERSIONS
    """A condition on `photos`: the pending versions whose row in the statement's table replaces the saved version's.

    None if the statement returns photo ids and not version ids.
    """


@dataclass(frozen=True, slots=True)
class Intersection:
    """The photos in all of `operands`; every photo if there is none."""

    operands: tuple[IdSet, ...]


@dataclass(frozen=True, slots=True)
class Union:
    operands: tuple[IdSet, ...]


type IdSet = Selection | Intersection | Union


class IdSetEvaluator:
    """Evaluates id sets inside one transaction."""

    def __init__(self, connection: Connection, includes_pending: bool) -> None:
        self._connection = connection
        self._includes_pending = includes_pending
        self._mask_size = connection.execute("SELECT max(ifnull(max(id), 0), 0) + 1 FROM photos").fetchone()[0]
        self._overridden_ids: dict[str, IntArray] = {}

    def evaluate(self, id_set: IdSet) -> BoolArray:
        """Return a mask that is indexed by photo id."""
        match id_set:
            case Selection():
                return self._evaluate_selection(id_set)
            case Union():
                return reduce(np.logical_or, map(self.evaluate, id_set.operands))
            case Intersection():
                first, *others = id_set.operands or (Selection("SELECT id FROM photos"),)
                mask = self.evaluate(first)
                for operand in others:
                    if mask.any():
                        mask &= self.evaluate(operand)
                return mask

    def _evaluate_selection(self, selection: Selection) -> BoolArray:
        ids, mask = self._fetch_ids(selection.sql, selection.parameters), np.zeros(self._mask_size, bool)
        mask[ids[(ids > 0) & (ids < self._mask_size)]] = True
        if self._includes_pending and (condition := selection.overriding_versions):
            if condition not in self._overridden_ids:
                self._overridden_ids[condition] = -self._fetch_ids(f"SELECT id FROM photos WHERE {condition}")
            mask[self._overridden_ids[condition]] = False
            mask[-ids[ids < 0]] = True
        return mask

    def _fetch_ids(self, sql: str, parameters: tuple[object, ...] = ()) -> IntArray:
        # One string is several times faster to fetch than one row per id.
        (text,) = self._connection.execute(f"SELECT group_concat(id) FROM ({sql})", parameters).fetchone()
        return np.fromstring(text, np.int64, sep=",") if text else np.zeros(0, np.int64)
