"""Builds resources/world/vocabulary from the model-written list and the words' fitted offsets."""

from collections.abc import Sequence

import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.model.arrays import EMBEDDING, FloatArray
from geotagger_desktop.packs.columns import StringTable
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.tagging.vocabulary import normalize_vectors
from scripts.world.sources import RESOURCES, Sources, read_list
from scripts.world.text_encoder import embed_texts
from scripts.world.vocabulary_list import Word, read_words

OUTPUT_DIRECTORY = RESOURCES / "world" / "vocabulary"
PROMPT = "a photo of {}."
EXTRA_PROMPTS = ("{}", "a holiday snapshot that has {} somewhere in it.")
COMMON_RATE = 2
SHRINKAGE = 3.0


def embed_words(words: Sequence[Word]) -> FloatArray:
    """Return one unit embedding per word.

    Common words average several templates, with each template's mean effect subtracted.
    """
    descriptions = [description for word in words for description in word.looks]
    common_rows = np.flatnonzero([word.rate >= COMMON_RATE for word in words for _ in word.looks])
    vectors = embed_texts([PROMPT.format(description) for description in descriptions])
    deltas = sum(
        embed_texts([template.format(descriptions[row]) for row in common_rows]) - vectors[common_rows]
        for template in EXTRA_PROMPTS
    )
    vectors[common_rows] += (deltas - np.mean(deltas, axis=0)) / (1 + len(EXTRA_PROMPTS))
    return normalize_vectors(
        np.add.reduceat(normalize_vectors(vectors), np.cumsum([0] + [len(word.looks) for word in words[:-1]]))
    )


def compute_contrasts(embeddings: FloatArray) -> FloatArray:
    """Return the centered and partly whitened `embeddings`, which attenuates directions that many words share."""
    centered = embeddings - embeddings.mean(axis=0)
    variances, directions = np.linalg.eigh(np.cov(centered.T))
    return normalize_vectors(centered @ directions / (variances / variances.mean() + SHRINKAGE) @ directions.T)


def build_part(_: Sources) -> None:
    words = read_words()
    embeddings = embed_words(words)
    offsets = {row["word"]: float(row["offset"]) for row in read_list("word_offsets.csv")}
    metadata = PackMetadata(
        kind="world",
        name="vocabulary",
        licence="MIT",
        credits=("Model-written words, embedded by SigLIP 2 (Google, Apache-2.0)",),
        descriptors={EMBEDDING: DESCRIPTORS[EMBEDDING].version},
    )
    columns = {
        "paths": StringTable.from_strings("|".join((*word.parents, word.name)) for word in words),
        "synonyms": StringTable.from_strings("|".join(word.synonyms) for word in words),
        "homes": StringTable.from_strings("|".join(dict.fromkeys(word.homes)) for word in words),
        "rates": np.array([word.rate for word in words], np.int8),
        "doubtful": np.array([word.doubtful for word in words]),
        "offsets": np.array([offsets.get(word.name, 0) for word in words], np.float16),
        "embeddings": _quantize_int8(embeddings),
        "contrasts": _quantize_int8(compute_contrasts(embeddings)),
    }
    write_pack(OUTPUT_DIRECTORY, metadata, columns)


def _quantize_int8(vectors: FloatArray) -> FloatArray:
    """Quantize each row of `vectors` to int8 with its own scale, which preserves only its direction."""
    return np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
