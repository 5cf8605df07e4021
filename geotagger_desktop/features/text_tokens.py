"""The tokenizer's vocabulary and the 8-bit token embeddings, in SQLite.

Loading the whole tokenizer takes 2 s and 340 MB. Byte-pair encoding forms only substrings of its input, so a tokenizer
that has just those tokens gives the same result.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
from tokenizers import Tokenizer, models

from geotagger_desktop.model.arrays import FloatArray, IntArray

END_TOKEN, PADDING_TOKEN = "<eos>", "<pad>"
SPACE_SYMBOL = "▁"
MAX_TOKEN_LENGTH = 32
_BATCH_SIZE = 8_192
_SCHEMA = """
PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF;
CREATE TABLE tokens (text TEXT PRIMARY KEY, id INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE merges (text TEXT, rank INTEGER, left_length INTEGER NOT NULL, PRIMARY KEY (text, rank)) WITHOUT ROWID;
CREATE TABLE embeddings (id INTEGER PRIMARY KEY, scale REAL NOT NULL, levels BLOB NOT NULL);
"""
_HAS_TEXT = "text IN (SELECT value FROM json_each(?))"


class _BytePairModel(msgspec.Struct):
    vocab: dict[str, int]
    merges: list[tuple[str, str]]


class _TokenizerFile(msgspec.Struct):
    model: _BytePairModel


def quantize_rows(matrix: FloatArray) -> tuple[IntArray, FloatArray]:
    """Return int8 levels and one scale per row, shape (row_count, 1), whose product approximates `matrix`."""
    scales = np.maximum(np.abs(matrix).max(axis=1, keepdims=True), 1e-12) / 127
    return np.rint(matrix / scales).astype(np.int8), scales


def write_token_table(path: Path, tokenizer_path: Path, embeddings: FloatArray) -> None:
    """Create the database from a `tokenizer.json` and the embeddings, shape (token_count, dimension)."""
    model = msgspec.json.decode(tokenizer_path.read_bytes(), type=_TokenizerFile).model
    merges = sorted((left + right, rank, len(left)) for rank, (left, right) in enumerate(model.merges))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(_SCHEMA)
        connection.executemany("INSERT INTO tokens VALUES (?, ?)", sorted(model.vocab.items()))
        connection.executemany("INSERT INTO merges VALUES (?, ?, ?)", merges)
        for first_id in range(0, len(embeddings), _BATCH_SIZE):
            levels, scales = quantize_rows(embeddings[first_id : first_id + _BATCH_SIZE])
            token_ids = range(first_id, first_id + len(levels))
            rows = zip(token_ids, scales.ravel().tolist(), map(np.ndarray.tobytes, levels), strict=True)
            connection.executemany("INSERT INTO embeddings VALUES (?, ?, ?)", rows)


class TokenTable:
    def __init__(self, path: Path) -> None:
        self._uri = f"{path.absolute().as_uri()}?mode=ro"

    def tokenize_text(self, text: str, length: int) -> list[int]:
        """Return `length` token ids: those of `text`, truncated if necessary, then the end token and padding."""
        text = text.replace(" ", SPACE_SYMBOL)
        sizes = range(1, MAX_TOKEN_LENGTH + 1)
        substrings = list({text[start : start + size] for start in range(len(text)) for size in sizes})
        byte_tokens = ["\t", *(f"<0x{byte:02X}>" for byte in range(256))]  # The vocabulary has no <0x09>.
        with closing(sqlite3.connect(self._uri, uri=True)) as connection:
            requested = json.dumps([*substrings, *byte_tokens, END_TOKEN, PADDING_TOKEN])
            token_ids = dict(connection.execute(f"SELECT text, id FROM tokens WHERE {_HAS_TEXT}", (requested,)))
            statement = f"SELECT text, left_length FROM merges WHERE {_HAS_TEXT} ORDER BY rank"
            rows = connection.execute(statement, (json.dumps(substrings),))
            merges = [(merged[:left_length], merged[left_length:]) for merged, left_length in rows]
        model = models.BPE({token: index for index, token in enumerate(token_ids)}, merges, byte_fallback=True)
        ids_by_index = list(token_ids.values())
        ids = [ids_by_index[index] for index in Tokenizer(model).compile().encode(text).ids[: length - 1]]
        return [*ids, token_ids[END_TOKEN], *[token_ids[PADDING_TOKEN]] * (length - 1 - len(ids))]

    def load_embeddings(self, token_ids: list[int]) -> FloatArray:
        """Return the embeddings of `token_ids`, shape (token_count, dimension)."""
        statement = "SELECT scale, levels FROM json_each(?) CROSS JOIN embeddings ON embeddings.id = value ORDER BY key"
        with closing(sqlite3.connect(self._uri, uri=True)) as connection:
            rows = connection.execute(statement, (json.dumps(token_ids),))
            return np.array([scale * np.frombuffer(levels, np.int8) for scale, levels in rows], np.float32)
