"""`geotagger scan`."""

from itertools import starmap
from pathlib import Path

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.options import DIRECTORY
from geotagger_desktop.cli.records import FileRecord, json_option, print_records
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.location import Place
from geotagger_desktop.model.photo import MediaFile


@click.command("scan")
@click.argument("directories", metavar="FOLDER...", nargs=-1, required=True, type=DIRECTORY)
@json_option
def command(directories: tuple[Path, ...], as_json: bool) -> None:
    """Show what the files and their sidecars say. No model runs, and nothing is guessed."""
    failures: list[FileFailure] = []
    with open_library() as library:
        for directory in directories:
            with show_progress() as progress:
                scan = library.read_directory(directory, progress)
            print_records(directory, starmap(_create_record, scan.files), as_json=as_json)
            if not scan.files:
                print_message(f"No photos in {directory}")
            failures += scan.failures
    exit_on_failures(failures)


def _create_record(file: MediaFile, place: Place) -> FileRecord:
    metadata = file.info.metadata
    return FileRecord(file, metadata, metadata.location, metadata.place.merge_missing(place), file.info.error)
