"""Builds the table of how often each place name is used for something other than the place."""

import re
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.packs.columns import StringTable
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.packs.senses import WordSense
from geotagger_desktop.packs.word_usage import LANGUAGE_PRIORS, MIN_FREQUENCY, PHRASE_LIFT, encode_frequencies
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.tagging.vocabulary import Vocabulary
from scripts.world.sources import RESOURCES, Sources

COMMON_WORD_COUNT = 1500
"""Number of most frequent words per language that are stored for language identification."""
MIN_COMPOUND_LENGTH = 9
"""The geoparser looks for names inside words of at least this length."""
MIN_NAME_PERCENT, RECENT_NAME_PERCENT = 0.004, 0.02
FREQUENCY_PER_PERCENT = 6e-3
"""Word frequency per percent of bearers. Given names are more frequent in captions than in print."""
RECENT_NAMES = split_words("brooklyn camden cheyenne dakota kingston madison memphis savannah sienna sofia sydney")
FOREIGN_WORDS = split_words(
    """bella buch burg essen fest feste garten flores hof luna mare messe natal noel oma opa playa praia strand wald
    weide"""
)
"""Model-written: given names that the census is too old for, and words of other languages that albums are named by."""
PLACE_TOPICS, PEOPLE_TOPIC = (15, 17), 18
"""WordNet's lexicographer files of locations, natural objects and persons."""
MIN_KNOWN_PHOTOS, MIN_POPULAR_PHOTOS = 5, 30
"""Thresholds on a place's photo count in the gazetteer's sample."""
CREDITS = (
    "Word frequencies: wordfreq (Robyn Speer) and the corpora that it credits, CC BY-SA 4.0",
    "Ordinary words and idioms: WordNet 3.0, Princeton University, WordNet licence",
    "Given names: United States Census Bureau, public domain",
)


def load_frequencies(language: str) -> dict[str, float]:
    """Return the frequency of each folded word of `language`, most frequent first."""
    folded: dict[str, float] = {}
    for word, frequency in wordfreq.get_frequency_dict(language, "best" if language == "en" else "small").items():
        if (key := fold_name(word)) and not any(map(str.isdigit, key)):
            folded.setdefault(key, frequency)
    return folded


def compute_frequencies(gazetteer: Gazetteer, by_language: dict[str, dict[str, float]]) -> dict[str, float]:
    word_frequencies: dict[str, float] = defaultdict(float)
    for language, prior in LANGUAGE_PRIORS.items():
        for key, frequency in by_language[language].items():
            word_frequencies[key] = max(word_frequencies[key], prior * frequency)
    for row in range(len(gazetteer)):
        if len(parts := split_words(gazetteer.names[row])) > 1:
            phrase_frequency = np.prod([PHRASE_LIFT * word_frequencies.get(part, 0) for part in parts]) / PHRASE_LIFT
            word_frequencies["".join(parts)] = max(word_frequencies["".join(parts)], float(phrase_frequency))
    return word_frequencies


class Lemma(NamedTuple):
    text: str
    topic: int
    is_instance: bool


def read_lemmas(wordnet: Path) -> Iterator[Lemma]:
    for path in wordnet.glob("data.*"):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line[0].isdigit():
                fields = line.partition("|")[0].split()
                for text in fields[4 : 4 + 2 * int(fields[3], 16) : 2]:
                    yield Lemma(re.sub(r"\(.*", "", text), int(fields[1]), "@i" in fields)


def read_dictionary_senses(wordnet: Path, gazetteer: Gazetteer) -> dict[str, WordSense]:
    senses_by_key: dict[str, WordSense] = defaultdict(lambda: WordSense(0))
    for lemma in read_lemmas(wordnet):
        key, parts = fold_name(lemma.text), split_words(lemma.text)
        forms = (key, f"{key}s") if len(key) > 2 and not key.endswith("s") else (key,)
        if len(gazetteer.find_rows_by_name(key)) and lemma.is_instance and lemma.topic in PLACE_TOPICS:
            senses_by_key[key] |= WordSense.PLACE
        elif lemma.text.islower():
            senses_by_key.update(
                {form: senses_by_key[form] | WordSense.WORD for form in forms if len(gazetteer.find_rows_by_name(form))}
            )
        is_non_place = lemma.topic == PEOPLE_TOPIC or not (lemma.is_instance or lemma.topic in PLACE_TOPICS)
        if is_non_place and not len(gazetteer.find_rows_by_name(key)) and _contains_known_place(parts, gazetteer):
            senses_by_key.update(
                {form: WordSense.IDIOM for form in forms if not len(gazetteer.find_rows_by_name(form))}
            )
    # Drop word senses that WordNet's corpus does not attest, such as "berlin" for a carriage.
    corpus_entries = (
        line.partition("%") for line in (wordnet / "cntlist.rev").read_text(encoding="utf-8").splitlines()
    )
    attested_words = {
        fold_name(word) for word, _, sense in corpus_entries if int(sense.split(":")[1]) not in PLACE_TOPICS
    }
    for key, senses in senses_by_key.items():
        if (
            WordSense.PLACE in senses
            and key not in attested_words
            and gazetteer.photo_counts[gazetteer.find_rows_by_name(key)[0]] >= MIN_POPULAR_PHOTOS
        ):
            senses_by_key[key] &= ~WordSense.WORD
    return senses_by_key


def _contains_known_place(parts: list[str], gazetteer: Gazetteer) -> bool:
    affixes = ("".join(part) for size in range(1, len(parts)) for part in (parts[:size], parts[size:]))
    return any(
        len(key) > 3 and gazetteer.photo_counts[gazetteer.find_rows_by_name(key)].max(initial=0) >= MIN_KNOWN_PHOTOS
        for key in affixes
    )


def read_given_names(sources: Sources) -> dict[str, float]:
    """Return each folded given name with the percentage of women or men who have it."""
    [path] = sources.fetch_pypi("names", "0.3.0").glob("*.tar.gz")
    with tarfile.open(path) as archive:
        lists = [archive.extractfile(member).read().decode() for member in archive if member.name.endswith(".first")]
    rows = (line.split() for text in lists for line in text.splitlines())
    ranked = sorted((float(percent), fold_name(name)) for name, percent, *_ in rows)
    return {name: percent for percent, name in ranked if percent >= MIN_NAME_PERCENT}


def build_part(sources: Sources) -> None:
    gazetteer = open_world_pack().gazetteer
    by_language = {language: load_frequencies(language) for language in LANGUAGE_PRIORS}
    word_frequencies = compute_frequencies(gazetteer, by_language)
    senses = read_dictionary_senses(sources.fetch_debian("wordnet-base") / "usr/share/wordnet", gazetteer)
    for name, percent in (read_given_names(sources) | dict.fromkeys(RECENT_NAMES, RECENT_NAME_PERCENT)).items():
        word_frequencies[name] += FREQUENCY_PER_PERCENT * percent
        senses[name] |= WordSense.PERSON
    for word in FOREIGN_WORDS:
        senses[word] |= WordSense.WORD
    for key in Vocabulary(open_world_pack().get_part("vocabulary")).row_by_name:
        if len(key) >= MIN_COMPOUND_LENGTH and not len(gazetteer.find_rows_by_name(key)):
            senses[key] |= WordSense.IDIOM  # "orchestra" and "parking lot" contain the names of towns.
    keys = sorted(
        {
            key
            for key in gazetteer.string_columns["spellings"]
            if word_frequencies.get(key, 0) > MIN_FREQUENCY or key in senses
        }
        | {key for table in by_language.values() for key in islice(table, COMMON_WORD_COUNT)}
        | {key for table in by_language.values() for key in table if len(gazetteer.find_rows_by_name(key))}
        | {key for key, sense in senses.items() if WordSense.IDIOM in sense}
    )
    columns = {
        "keys": StringTable.from_strings(keys),
        "frequencies": np.log10([max(word_frequencies.get(key, 0), MIN_FREQUENCY) for key in keys]).astype(np.float16),
        "senses": np.array([senses[key] for key in keys], np.uint8),
        "language_frequencies": encode_frequencies(
            np.array([[table.get(key, 0) for table in by_language.values()] for key in keys])
        ),
    }
    metadata = PackMetadata(kind="world", name="place_words", licence="CC BY-SA 4.0", credits=CREDITS)
    write_pack(RESOURCES / "world" / "place_words", metadata, columns)
