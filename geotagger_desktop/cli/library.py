"""`geotagger library`."""

from pathlib import Path

import click

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.encoder import ensure_encoder, locate_and_refine
from geotagger_desktop.cli.options import DIRECTORY
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.text import format_count

no_analysis_option = click.option("--no-analysis", is_flag=True, help="Only read metadata; decode no photo.")
offline_option = click.option("--offline", is_flag=True, help="Do not download the image encoder.")


@click.group("library")
def command() -> None:
    """Manage the folders that `search`, `trips` and `duplicates` look in. No file in them is changed."""


@command.command("add")
@click.argument("directories", metavar="FOLDER...", nargs=-1, required=True, type=DIRECTORY)
@no_analysis_option
@offline_option
def add_roots(directories: tuple[Path, ...], no_analysis: bool, offline: bool) -> None:
    """Add folders or drives with their sub-folders, and update the library."""
    with open_library(offline=offline) as library:
        for directory in directories:
            if (root := library.roots.add(directory)) != directory.resolve():
                print_message(f"{directory} is in the library already, as part of {root}.")
        _update_library(library, analyze=not no_analysis)


@command.command("remove")
@click.argument("directories", metavar="FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
def remove_roots(directories: tuple[Path, ...]) -> None:
    """Take folders out of the library. Their photos and sidecars stay."""
    with open_library() as library:
        for directory in directories:
            library.roots.remove(directory)
            print_message(f"Removed {directory} from the library.")


@command.command("list")
def list_roots() -> None:
    """List the library's folders."""
    with open_library() as library:
        roots = library.roots.list_roots()
    if not roots:
        print_message("The library is empty. Add a folder with `geotagger library add FOLDER`.")
        return
    rows = [(str(root.path), f"{root.photo_count:,}", "offline" if root.is_offline else "online") for root in roots]
    print_table(("Folder", "Photos", "State"), rows)


@command.command("update")
@no_analysis_option
@offline_option
def update_library(no_analysis: bool, offline: bool) -> None:
    """Read new and changed files, and analyse them. An interrupted update goes on where it stopped."""
    with open_library(offline=offline) as library:
        _update_library(library, analyze=not no_analysis)


def _update_library(library: PhotoLibrary, *, analyze: bool) -> None:
    workspace = library.open_all(include_pending=False)
    if analyze and workspace.get_roots():
        ensure_encoder(library)
    with show_progress() as progress:
        changes = workspace.scan(progress)
        if analyze:
            workspace.analyze(progress)
            locate_and_refine(workspace, progress)
        else:
            workspace.locate(progress)
    for directory in sorted(workspace.find_offline_directories()):
        print_message(f"{directory} is offline. Its photos stay in the library.")
    counts = f"{len(changes.added):,} added, {len(changes.updated):,} changed, {len(changes.removed):,} removed"
    print_message(f"The library has {format_count(workspace.count(), 'photo')}: {counts}.")
    exit_on_failures(workspace.get_failures())
