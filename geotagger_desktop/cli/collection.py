"""The `geotagger collection` commands."""

from pathlib import Path

import click

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.query_options import add_query_options
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.terminal_text import escape_control_characters
from geotagger_desktop.model.text import format_count

name_argument = click.argument("name")
EXISTING_PATH = click.Path(exists=True, path_type=Path)


@click.group("collection")
@click.pass_context
def command(context: click.Context) -> None:
    """A collection is photos that you picked, or a saved filter over every folder that you have opened or tagged."""
    context.obj = context.with_resource(open_library())


@command.command("list")
@click.pass_obj
def list_collections(library: PhotoLibrary) -> None:
    """Show the collections."""
    print_table(
        ("Name", "Holds"),
        [(collection.name, collection.summary) for collection in library.collections.list_collections()],
    )


@command.command("create")
@name_argument
@click.argument("paths", metavar="[FILE|FOLDER]...", nargs=-1, type=EXISTING_PATH)
@add_query_options
@click.pass_obj
def create_collection(library: PhotoLibrary, name: str, paths: tuple[Path, ...], query: Query) -> None:
    """Make a collection of these photos, or else one that always holds whatever passes the filter."""
    if query and not paths:
        library.collections.create_collection(name, query)
        _print_summary(library, name)
        return
    library.collections.create_collection(name)
    _add_paths(library, name, paths, query)


@command.command("add")
@name_argument
@click.argument("paths", metavar="FILE|FOLDER...", nargs=-1, required=True, type=EXISTING_PATH)
@add_query_options
@click.pass_obj
def add_photos(library: PhotoLibrary, name: str, paths: tuple[Path, ...], query: Query) -> None:
    """Add these photos, or those of them that pass the filter."""
    _add_paths(library, name, paths, query)


@command.command("remove")
@name_argument
@click.argument("paths", metavar="FILE|FOLDER...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.pass_obj
def remove_photos(library: PhotoLibrary, name: str, paths: tuple[Path, ...]) -> None:
    """Take photos out of a collection. Their files stay. One that is gone is named by its last path."""
    try:
        failures = library.collections.remove_paths(name, paths)
    except InvalidValueError as error:
        raise click.UsageError(str(error)) from error
    _print_summary(library, name)
    exit_on_failures(failures)


@command.command("filter")
@name_argument
@add_query_options
@click.pass_obj
def set_filter(library: PhotoLibrary, name: str, query: Query) -> None:
    """Replace a collection's saved filter."""
    library.collections.set_query(name, query)
    _print_summary(library, name)


@command.command("show")
@name_argument
@click.pass_obj
def show_collection(library: PhotoLibrary, name: str) -> None:
    """List a collection's files."""
    with show_progress() as progress:
        contents = library.collections.load_contents(name, progress)
    click.echo(
        "".join(escape_control_characters(str(file.path)) + "\n" for photo in contents.photos for file in photo.files),
        nl=False,
    )
    print_message(" ".join((f"{format_count(len(contents.photos), 'photo')}.", *contents.notes)))
    exit_on_failures(contents.failures)


@command.command("rename")
@name_argument
@click.argument("new_name")
@click.pass_obj
def rename_collection(library: PhotoLibrary, name: str, new_name: str) -> None:
    """Give a collection another name."""
    library.collections.rename_collection(name, new_name)
    _print_summary(library, new_name)


@command.command("delete")
@name_argument
@click.pass_obj
def delete_collection(library: PhotoLibrary, name: str) -> None:
    """Delete a collection. Its photos stay."""
    library.collections.delete_collection(name)
    print_message(f"Deleted {name}. Its photos stay.")


def _add_paths(library: PhotoLibrary, name: str, paths: tuple[Path, ...], query: Query) -> None:
    with show_progress() as progress:
        failures = library.collections.add_paths(name, paths, query, progress)
    _print_summary(library, name)
    exit_on_failures(failures)


def _print_summary(library: PhotoLibrary, name: str) -> None:
    collection = library.collections.get_collection(name)
    print_message(f"{collection.name}: {collection.summary}")
