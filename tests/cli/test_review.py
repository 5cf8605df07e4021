"""`geotagger review`."""

import json

import pytest

from tests.support import run_cli, write_photo


@pytest.fixture
def directory(photo_directory):
    write_photo(photo_directory / "Lisbon/a.jpg", "2024-01-03 10:00")
    for hour in (10, 12):
        write_photo(photo_directory / f"Madrid/{hour}.jpg", f"2024-08-03 {hour}:00")
    return photo_directory


def test_largest_question_is_listed_first(directory):
    records = map(json.loads, run_cli("review", "list", directory, "--json").stdout.splitlines())
    expected = [(2, ["Madrid/10.jpg", "Madrid/12.jpg"]), (1, ["Lisbon/a.jpg"])]
    assert [(record["stops"], record["files"]) for record in records] == expected


@pytest.mark.parametrize("names", [["Thailand", "Vietnam"], ["Thailand", "and", "Vietnam"], ["TH,VN"]])
def test_countries_are_stored_for_the_selected_days(directory, names):
    run_cli("review", "countries", directory, *names, "--from", "August 2024")
    assert run_cli("review", "countries", directory).stdout == "2 photos: Thailand, Vietnam\n"


def test_countries_are_removed(directory):
    run_cli("review", "countries", directory, "Laos")
    assert run_cli("review", "countries", directory / "Madrid", "--remove").exit_code == 0
    assert run_cli("review", "countries", directory).stdout == "1 photo: Laos\n"


@pytest.mark.parametrize("arguments", [[""], ["Vietnm"], ["Laos", "--remove"], ["Cuba", "--until", "1999"]])
def test_invalid_arguments_keep_the_restriction(directory, arguments):
    run_cli("review", "countries", directory, "Laos")
    assert run_cli("review", "countries", directory, *arguments).exit_code != 0
    assert run_cli("review", "countries", directory).stdout == "3 photos: Laos\n"
