"""Rows of variable length, stored in two flat arrays so that they can be memory-mapped."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from geotagger_desktop.model.arrays import IntArray

type Array = NDArray[Any]


@dataclass(frozen=True, slots=True)
class RaggedArray:
    """Rows of variable length. Row i is `values[starts[i]:starts[i + 1]]`."""

    values: Array
    starts: IntArray

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[Any]], dtype: DTypeLike = np.int32) -> Self:
        lengths: list[int] = []

        def iterate_values() -> Iterator[Any]:
            for row in rows:
                lengths.append(len(row))
                yield from row

        return cls.from_lengths(np.fromiter(iterate_values(), dtype), lengths)

    @classmethod
    def from_lengths(cls, values: Array, lengths: Sequence[int] | IntArray) -> Self:
        starts: IntArray = np.zeros(len(lengths) + 1, np.int32 if len(values) < 2**31 else np.int64)
        np.cumsum(lengths, out=starts[1:])
        return cls(values, starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.starts.item(row) : self.starts.item(row + 1)]

    @property
    def lengths(self) -> IntArray:
        return np.diff(self.starts)

    @property
    def value_rows(self) -> IntArray:
        """The row index of each entry of `values`."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def take_rows(self, rows: IntArray) -> RaggedArray:
        """Return a copy of the given `rows`, in that order."""
        offsets = self.starts[rows].astype(np.int64)
        lengths = self.starts[rows + 1] - offsets
        positions = np.repeat(offsets - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
        return RaggedArray.from_lengths(self.values[positions], lengths)


@dataclass(frozen=True, slots=True)
class StringTable:
    """UTF-8 strings in a ragged array. Each is decoded on access."""

    utf8: RaggedArray

    @classmethod
    def from_strings(cls, texts: Iterable[str]) -> Self:
        buffer = bytearray()
        ends = [0]
        for text in texts:
            buffer += text.encode(errors="replace")
            ends.append(len(buffer))
        return cls(RaggedArray.from_lengths(np.frombuffer(buffer, np.uint8), np.diff(ends)))

    def __len__(self) -> int:
        return len(self.utf8)

    def __getitem__(self, row: int) -> str:
        return self.utf8[row].tobytes().decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        data = self.utf8.values.tobytes()
        return (data[start:end].decode(errors="replace") for start, end in pairwise(self.utf8.starts.tolist()))

    def find_row(self, text: str) -> int | None:
        """Return the first row that equals `text`, or None. The table must be sorted."""
        row = bisect_left(self, text)
        return row if row < len(self) and self[row] == text else None

    def find_prefix_rows(self, prefix: str) -> range:
        """Return the rows that start with `prefix`. The table must be sorted."""
        return range(bisect_left(self, prefix), bisect_left(self, prefix + "\U0010ffff"))
