"""`geotagger trips`."""

import json
from typing import Any

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import print_message
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.trip import Trip


@click.command("trips")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON record a trip.")
def command(as_json: bool) -> None:
    """List the library's trips, oldest first. Pass a name to the --trip filter of other commands."""
    with open_library() as library:
        trips = library.trips.list_trips()
    if not trips:
        print_message("The library has no trips. Add folders with `geotagger library add FOLDER`.")
    elif as_json:
        click.echo("\n".join(json.dumps(_trip_to_json(trip)) for trip in trips))
    else:
        print_table(("Trip", "From", "Until", "Photos", "To review"), map(_format_row, trips))


def _trip_to_json(trip: Trip) -> dict[str, Any]:
    return {
        "name": trip.name,
        "start": trip.start_time.isoformat(timespec="seconds"),
        "end": trip.end_time.isoformat(timespec="seconds"),
        "photos": len(trip.photo_ids),
        "to_review": trip.unreviewed_count,
        "countries": trip.countries,
    }


def _format_row(trip: Trip) -> tuple[str, ...]:
    days = str(trip.start_time.date()), str(trip.end_time.date())
    return trip.name, *days, f"{len(trip.photo_ids):,}", f"{trip.unreviewed_count:,}"
