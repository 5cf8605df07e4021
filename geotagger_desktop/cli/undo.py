"""`geotagger undo`."""

from pathlib import Path

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.options import DIRECTORY


@click.command("undo")
@click.argument("directory", metavar="[FOLDER]", required=False, type=DIRECTORY)
def command(directory: Path | None) -> None:
    """Take back the last write, or the last one in FOLDER. Run it again to go further back."""
    with open_library() as library, show_progress() as progress:
        report = library.undo_last_write(directory, progress)
    print_message(str(report) if report else "Nothing to undo.")
    exit_on_failures(report.failures if report else ())
