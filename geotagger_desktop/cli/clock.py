"""The `geotagger clock` commands."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.options import DIRECTORY, FILE, ParsedParamType
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.cli.save_report import print_save_report
from geotagger_desktop.cli.workspaces import locate_directory, scan_directory
from geotagger_desktop.model.clock import (
    ClockCorrection,
    find_clock_correction,
    format_clock_correction,
    format_shift,
    parse_local_time,
)
from geotagger_desktop.model.coordinates import parse_position
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.time_zones import parse_time_shift

_track_option = click.option(
    "--track", "track_paths", multiple=True, type=FILE, help="A track that does not lie in the folder."
)


@click.group("clock")
def command() -> None:
    """Show, set or apply the corrections of cameras' clocks. Only `apply` writes dates to sidecars."""


@command.command("show")
@click.argument("directory", metavar="[FOLDER]", required=False, type=DIRECTORY)
def show_corrections(directory: Path | None) -> None:
    """List the corrections that apply to FOLDER, yours and those found. Without a folder, list all of yours."""
    with open_library() as library:
        if not directory:
            _print_corrections(library.clocks.list_corrections())
            return
        workspace = locate_directory(library, directory)
        _print_corrections(workspace.get_geolocation_result().clock_corrections)
        failures = workspace.get_failures()
    exit_on_failures(failures)


@command.command("set")
@click.argument("file", type=FILE)
@click.option(
    "--shift",
    type=ParsedParamType("±H:MM:SS", parse_time_shift),
    help="Add this to get local time; 0:00 means it is right.",
)
@click.option(
    "--time",
    "local_time",
    type=ParsedParamType("TIME", parse_local_time),
    help="The local date and time at which FILE was taken.",
)
@click.option(
    "--location",
    "point",
    type=ParsedParamType("LAT,LON", parse_position),
    help="Where FILE was taken, on a track or by a GPS photo.",
)
@click.option("--folder", "directory", type=DIRECTORY, help="The whole trip, if it is more than FILE's own folder.")
@_track_option
def set_correction(
    file: Path,
    shift: timedelta | None,
    local_time: datetime | None,
    point: Point | None,
    directory: Path | None,
    track_paths: tuple[Path, ...],
) -> None:
    """Correct the clock of the camera that took FILE, for the days of that trip."""
    if sum(value is not None for value in (shift, local_time, point)) != 1:
        raise click.UsageError("Give one of --shift, --time and --location.")
    with open_library() as library:
        workspace = scan_directory(library, directory or file.parent, track_paths)
        photos = [state.photo for state in workspace.search()]
        photo = _find_photo(photos, file, workspace.get_roots()[0])
        if point:
            correction = library.clocks.build_from_position(photo, photos, point, workspace.get_tracks())
        elif local_time:
            correction = library.clocks.build_from_time(photo, photos, local_time)
        else:
            correction = library.clocks.build_from_shift(photo, photos, shift or timedelta())
        workspace.set_clock_correction(correction)
        failures = workspace.get_failures()
    print_message(f"Set {format_clock_correction(correction)}.")
    exit_on_failures(failures)


@command.command("apply")
@click.argument("directory", metavar="FOLDER", type=DIRECTORY)
@_track_option
def apply_corrections(directory: Path, track_paths: tuple[Path, ...]) -> None:
    """Write the corrections that apply to FOLDER, yours and those found, to sidecars as dates."""
    with open_library() as library:
        workspace = locate_directory(library, directory, track_paths)
        failures = workspace.get_failures()
        if edits := workspace.build_clock_edits():
            for correction in workspace.get_geolocation_result().clock_corrections:
                print_message(f"Applying {format_clock_correction(correction)}.")
            changes = [(state.photo, edits[state.id]) for state in workspace.get_photos(edits).values()]
            with show_progress() as progress:
                report = library.write("clock apply", changes, progress, reindex=False)
            print_save_report(report)
            failures += report.failures
        else:
            print_message("No date needs a correction.")
    exit_on_failures(failures)


@command.command("remove")
@click.argument("file", type=FILE)
def remove_correction(file: Path) -> None:
    """Remove your correction of the clock that timed FILE."""
    with open_library() as library:
        workspace = scan_directory(library, file.parent)
        photo = _find_photo([state.photo for state in workspace.search()], file, workspace.get_roots()[0])
        if not (correction := find_clock_correction(photo, library.clocks.list_corrections())):
            requirement = "you have set no correction for it. To overrule one that was found, set 0:00."
            raise InvalidValueError("FILE", file, requirement)
        workspace.remove_clock_correction(correction)
    print_message(f"Removed {format_clock_correction(correction)}.")


def _print_corrections(corrections: Sequence[ClockCorrection]) -> None:
    rows = [
        (
            correction.camera or "(unnamed)",
            str(correction.first_day),
            str(correction.last_day),
            format_shift(correction.shift),
            format_explanation(correction.reason),
        )
        for correction in corrections
    ]
    if rows:
        print_table(("camera", "from", "to", "shift", "because"), rows)
    else:
        print_message("No clock is corrected.")


def _find_photo(photos: Sequence[Photo], file: Path, directory: Path) -> Photo:
    """Return the one of `photos` that `file` belongs to."""
    path = file.parent.resolve() / file.name
    for photo in photos:
        if any(media_file.path == path for media_file in photo.files):
            return photo
    raise InvalidValueError("FILE", file, f"it is not a photo in {directory}")
