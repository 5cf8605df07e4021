"""The `geotagger review` commands."""

import json
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import click

from geotagger_desktop import Query, Workspace, open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message
from geotagger_desktop.cli.options import DIRECTORY, ParsedParamType
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.cli.workspaces import locate_directory, scan_directory
from geotagger_desktop.model.date_parsing import parse_day_range
from geotagger_desktop.model.stop import Stop
from geotagger_desktop.model.text import format_count


@click.group("review")
def command() -> None:
    """List what is best reviewed next, or limit guesses to countries."""


@command.command("list")
@click.argument("directory", metavar="FOLDER", type=DIRECTORY)
@click.option("--limit", type=click.IntRange(1), help="List only so many questions.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON record a question.")
def list_questions(directory: Path, limit: int | None, as_json: bool) -> None:
    """List the stops that need a position, those whose answer would settle the most photos first."""
    with open_library() as library:
        workspace = locate_directory(library, directory)
        listing = workspace.get_listing()
        questions = library.review.rank_questions(listing)
        records = [
            _build_record(workspace, [listing.get_stop(index) for index in questions.get_stop_indexes(rank)])
            for rank in range(len(questions))[:limit]
        ]
        failures = workspace.get_failures()
    if not records:
        print_message("No stop needs a review.")
    elif as_json:
        click.echo("\n".join(map(json.dumps, records)))
    else:
        rows = [
            (each["guess"] or "-", each["start"] or "-", str(len(each["files"])), each["files"][0]) for each in records
        ]
        print_table(("guess", "from", "photos", "first file"), rows)
    exit_on_failures(failures)


@command.command("countries")
@click.argument("directory", metavar="FOLDER", type=DIRECTORY)
@click.argument("names", metavar="[COUNTRY]...", nargs=-1)
@click.option("--remove", is_flag=True, help="Remove the limit.")
@click.option(
    "--from", "first_day", type=ParsedParamType("DATE", lambda text: parse_day_range(text)[0]), help="Not before this."
)
@click.option(
    "--until", "last_day", type=ParsedParamType("DATE", lambda text: parse_day_range(text)[1]), help="Not after this."
)
def set_countries(
    directory: Path, names: tuple[str, ...], remove: bool, first_day: date | None, last_day: date | None
) -> None:
    """Say in which countries the photos in FOLDER were taken. Without a COUNTRY, show what you have said."""
    if names and remove:
        raise click.UsageError("Give either countries or --remove.")
    with open_library() as library:
        codes = library.review.parse_countries(_join_names(names))
        if names and not codes:
            raise click.BadParameter("it is empty", param_hint="COUNTRY")
        workspace = scan_directory(library, directory)
        if not (photo_ids := workspace.find_ids(Query(first_day=first_day, last_day=last_day))):
            raise click.ClickException(f"{directory} has no photo{' on those days' if first_day or last_day else ''}.")
        if codes or remove:
            library.review.set_countries(workspace, photo_ids, codes)
        restrictions = library.review.list_restrictions(photo_ids)
        failures = workspace.get_failures()
    for restriction in restrictions:
        click.echo(f"{format_count(len(restriction.photo_ids), 'photo')}: {', '.join(restriction.country_names)}")
    if not restrictions:
        print_message("No guess is limited to countries.")
    exit_on_failures(failures)


def _join_names(names: Sequence[str]) -> str:
    """Join arguments by commas, except around an unquoted "and", which may be part of a name."""
    return ", ".join(names).replace(", and, ", " and ")


def _build_record(workspace: Workspace, stops: Sequence[Stop]) -> dict[str, Any]:
    states = workspace.get_photos([photo_id for stop in stops for photo_id in stop.photo_ids]).values()
    first_stop, root = stops[0], workspace.get_roots()[0]
    return {
        "guess": first_stop.title if first_stop.is_estimated else None,
        "start": first_stop.start_time and first_stop.start_time.isoformat(timespec="seconds"),
        "stops": len(stops),
        "files": [
            state.photo.path.relative_to(root).as_posix() for state in states if not state.photo.metadata.location
        ],
    }
