from pathlib import Path

import pytest

from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.geoparser import Geoparser, TextKind
from geotagger_desktop.packs.word_usage import WordUsage
from geotagger_desktop.packs.world import open_world_pack
from tests.geolocation.factories import create_photo, locate_photos

LINES = Path(__file__).with_name("captions.txt").read_text(encoding="utf-8").splitlines()
CAPTIONS = [caption for line in LINES if not line.startswith("#") for caption in line.partition("|")[2].split(";")]


@pytest.fixture(scope="module")
def world():
    return open_world_pack()


@pytest.fixture(scope="module")
def geoparser(world):
    return Geoparser(world.gazetteer, WordUsage(world.get_part("place_words")))


def test_few_captions_without_a_place_have_a_toponym(geoparser):
    captions = [caption for caption in CAPTIONS if "=" not in caption]
    false_positives = [caption for caption in captions if geoparser.find_toponyms(TextKind.CAPTION, caption)]
    assert len(false_positives) <= 0.05 * len(captions), false_positives


def test_most_places_in_captions_are_found(world, geoparser):
    pairs = [caption.split("=") for caption in CAPTIONS if "=" in caption]
    false_negatives = [
        caption
        for caption, expected in pairs
        if not any(
            toponym.rows[0] in world.gazetteer.find_rows_by_name(fold_name(expected))
            for toponym in geoparser.find_toponyms(TextKind.CAPTION, caption)
        )
    ]
    assert len(false_negatives) <= 0.05 * len(pairs), false_negatives


@pytest.mark.parametrize("text", ["Der Goalie bin ig", "Essen mit Oma", "Cena de Navidad", "Una tarde en la playa"])
@pytest.mark.parametrize("field", ["caption", "directory"])
def test_ordinary_words_of_other_languages_produce_no_estimate(service_context, text, field):
    assert not locate_photos(service_context, [create_photo(**{field: text})]).estimates


@pytest.mark.parametrize(("joined", "separated"), [("Mitoma", "Mit Oma"), ("Cenade", "Cena De"), ("Binic", "Bin Ig")])
def test_separate_words_are_not_joined_into_a_name(geoparser, joined, separated):
    [expected] = geoparser.find_toponyms(TextKind.PLACE_FIELD, joined)
    assert all(expected.rows[0] not in item.rows for item in geoparser.find_toponyms(TextKind.PLACE_FIELD, separated))
