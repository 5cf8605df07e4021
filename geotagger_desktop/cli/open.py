"""`geotagger [FOLDER]`."""

__lazy_modules__ = ["geotagger_desktop.gui.app"]

from pathlib import Path

import click

from geotagger_desktop.cli.options import DIRECTORY
from geotagger_desktop.gui.app import run_application


@click.command("open")
@click.argument("directory", metavar="[FOLDER]", required=False, type=DIRECTORY)
def command(directory: Path | None) -> None:
    """Open the window. With no folder it shows the library if that was open last, or else the welcome page."""
    try:
        exit_code = run_application(directory)
    except ImportError as error:  # Qt is imported by this call.
        raise click.ClickException(f"The window cannot start: {error}. The README lists what Qt needs.") from error
    raise click.exceptions.Exit(exit_code)
