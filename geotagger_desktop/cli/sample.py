"""`geotagger sample`."""

from pathlib import Path

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import print_message


@click.command("sample")
@click.argument("directory", metavar="FOLDER", type=click.Path(file_okay=False, path_type=Path))
def command(directory: Path) -> None:
    """Copy the sample album, with its credits, to FOLDER. Files that are already there stay as they are."""
    with open_library() as library:
        print_message(f"The sample album is in {library.install_sample_album(directory)}")
