import json
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from geotagger_desktop.features.text_checkpoint import TEXT_ENCODER
from tests.support import run_cli, write_photo


def search_records(*arguments):
    return [json.loads(line) for line in run_cli("search", *arguments, "--json").stdout.splitlines()]


@pytest.fixture
def roots(photo_directory):
    write_photo(photo_directory / "one/a.jpg", "2016-01-03 10:00", (-33.7975, 151.2870))
    write_photo(photo_directory / "two/b.jpg", "2016-01-02 10:00", (-33.8700, 151.2070))
    write_photo(photo_directory / "one/c.jpg", "2016-01-01 10:00", (48.1372, 11.5755))
    run_cli("set", photo_directory / "one/a.jpg", "--add-tag", "beach")
    run_cli("library", "add", photo_directory / "one", photo_directory / "two", "--no-analysis")
    return photo_directory


def test_records_keep_the_sort_order_and_name_their_roots(roots):
    paths = [Path(record["folder"], record["file"]).relative_to(roots).as_posix() for record in search_records()]
    assert paths == ["one/c.jpg", "two/b.jpg", "one/a.jpg"]


def test_table_keeps_the_sort_order(roots):
    lines = run_cli("search", "Australien", "--sort", "date").stdout.splitlines()
    assert [line.split()[0] for line in lines[2:]] == ["two/b.jpg", "one/a.jpg"]


def test_words_are_matched_without_the_model(roots):
    (record,) = search_records("beaches", "2016", "--offline")
    assert (record["file"], record["offline"], "score" in record) == ("a.jpg", False, False)


def test_only_a_description_needs_the_model(roots):
    assert "text encoder" in run_cli("search", "red boat").stderr
    assert "text encoder" not in run_cli("search", "Sydney 2016").stderr


def test_collection_accepts_a_suburb(roots):
    run_cli("collection", "create", "Suburb", "--place", "Manly")
    output = run_cli("collection", "show", "Suburb").stdout
    assert "a.jpg" in output
    assert "b.jpg" not in output


def test_descriptions_and_examples_rank_real_photos(real_encoder, photo_directory):
    if not TEXT_ENCODER.get_directory(real_encoder).exists():
        pytest.skip("the text encoder is not downloaded")
    for name in ("red", "green", "blue"):
        image = Image.new("RGB", (224, 224), "white")
        ImageDraw.Draw(image).ellipse((30, 30, 194, 194), name)
        image.save(photo_directory / f"{len(name)}.jpg")
    run_cli("library", "add", photo_directory)
    records = search_records("ein blauer Kreis", "--limit", 3)
    assert records[0]["file"] == "4.jpg"
    assert records[0]["score"] > records[1]["score"] > records[2]["score"]
    assert search_records("xqzvw kjhg") == []
    assert search_records("--similar-to", photo_directory / "5.jpg")[0]["file"] == "5.jpg"
