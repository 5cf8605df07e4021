"""The `geotagger export` command."""

import shlex
from pathlib import Path

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.options import DIRECTORY, FILE
from geotagger_desktop.cli.query_options import add_query_options
from geotagger_desktop.model.export import (
    EXPORT_FORMATS,
    MAX_SIZE_RANGE,
    ExportOptions,
    SubdirectoryLayout,
    infer_export_format,
)
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.text import format_count


@click.command("export")
@click.argument("directory", metavar="[FOLDER]", required=False, type=DIRECTORY)
@click.option("--to", "destination", required=True, type=click.Path(path_type=Path), help="A new file or folder.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(list(EXPORT_FORMATS), case_sensitive=False),
    help="By default the ending of --to says which, and else it is a folder of copies.",
)
@click.option("--collection", metavar="NAME", help="Only its photos. Without FOLDER they come from every folder.")
@add_query_options
@click.option("--strip-location", is_flag=True, help="Leave no position and no place name.")
@click.option("--for-myself", is_flag=True, help="Ignore private zones. Do not share the result.")
@click.option("--include-rejected", is_flag=True, help="Put rejected photos into a gallery too.")
@click.option("--track", "track_paths", multiple=True, type=FILE, help="A track that does not lie in the folder.")
@click.option(
    "--max-size", metavar="PIXELS", type=click.IntRange(*MAX_SIZE_RANGE), help="Shrink what has a longer side."
)
@click.option(
    "--subfolders",
    "layout_name",
    type=click.Choice([layout.value for layout in SubdirectoryLayout], case_sensitive=False),
    default=SubdirectoryLayout.NONE.value,
    help="Sort copies into sub-folders.",
)
@click.option(
    "--title", metavar="TEXT", help="Of a gallery, a KMZ or a GPX. By default the folder's or collection's name."
)
def command(
    directory: Path | None,
    destination: Path,
    format_name: str | None,
    collection: str | None,
    query: Query,
    strip_location: bool,
    for_myself: bool,
    include_rejected: bool,
    track_paths: tuple[Path, ...],
    max_size: int | None,
    layout_name: str,
    title: str | None,
) -> None:
    """Export what is saved about the photos. Guesses stay behind, and nothing is overwritten."""
    if not directory and collection is None:
        raise click.UsageError("Give a FOLDER, a --collection, or both.")
    if not (format_name := format_name or infer_export_format(destination)):
        raise click.UsageError(f"No format is a {destination.suffix} file. Give --format {'|'.join(EXPORT_FORMATS)}.")
    if strip_location and for_myself:
        raise click.UsageError("--strip-location and --for-myself are mutually exclusive.")
    options = ExportOptions(
        format_name,
        strip_location,
        max_size,
        SubdirectoryLayout(layout_name),
        ignore_private_zones=for_myself,
        include_rejected=include_rejected,
    )
    if strip_location and EXPORT_FORMATS[format_name].is_map:
        raise click.UsageError(f"A {format_name} file is a list of positions, so they cannot be stripped from it.")
    with open_library() as library, show_progress() as progress:
        report = library.exports.export(
            destination,
            directory=directory,
            collection=collection,
            query=query,
            options=options,
            title=title,
            tracks=track_paths,
            progress=progress,
        )
    for note in report.notes:
        print_message(note)
    print_message(f"Exported {format_count(report.exported_count, 'photo')} to {destination}")
    if report.corrected_paths:
        print_message("To write the corrected times to the photos' sidecars too:")
        for corrected_directory in (
            [directory] if directory else dict.fromkeys(path.parent for path in report.corrected_paths)
        ):
            print_message(f"    geotagger clock apply {shlex.quote(str(corrected_directory))}")
    exit_on_failures(report.failures)
