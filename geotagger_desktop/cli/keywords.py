"""`geotagger keywords`."""

from pathlib import Path

import click

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.cli.console import print_message
from geotagger_desktop.cli.options import FILE, ParsedParamType
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.keywords import UNKNOWN_WORD_TEMPLATE, KeywordSettings, PlaceDepth
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.reducers.keywords import parse_tag
from geotagger_desktop.model.terminal_text import escape_control_characters
from geotagger_desktop.model.text import format_count

KEYWORD = ParsedParamType("keyword", parse_tag)


@click.group("keywords")
@click.pass_context
def command(context: click.Context) -> None:
    """Make suggestions use your own keyword tree and language."""
    context.obj = context.with_resource(open_library())


@command.command("list")
@click.pass_obj
def list_keywords(library: PhotoLibrary) -> None:
    """Show your keywords: the imported ones, and those in the folders that you have tagged or opened."""
    paths = sorted(library.keywords.get_known_keywords())
    click.echo("".join(escape_control_characters("|".join(path)) + "\n" for path in paths), nl=False)


@command.command("import")
@click.argument("file", type=FILE)
@click.option("--replace", "replace_existing", is_flag=True, help="Forget the lists that were imported before.")
@click.pass_obj
def import_list(library: PhotoLibrary, file: Path, replace_existing: bool) -> None:
    """Read a Lightroom keyword list (.txt or .csv). Suggestions then use its spellings and positions."""
    keyword_count = library.keywords.import_list(file, replace_existing=replace_existing)
    print_message(f"Imported {format_count(keyword_count, 'keyword')}.")


@command.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--with-vocabulary", is_flag=True, help="Add all the words that can be suggested.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@click.pass_obj
def export_list(library: PhotoLibrary, file: Path, with_vocabulary: bool, force: bool) -> None:
    """Write your keywords as a list that Lightroom imports."""
    if file.exists() and not force:
        raise click.UsageError(f"{file} exists; give --force to replace it")
    keyword_count = library.keywords.export_list(file, include_vocabulary=with_vocabulary)
    print_message(f"Exported {format_count(keyword_count, 'keyword')}.")


@command.command("map")
@click.argument("word")
@click.argument("keyword", type=KEYWORD)
@click.pass_obj
def map_word(library: PhotoLibrary, word: str, keyword: TagPath) -> None:
    """Suggest KEYWORD, such as "Natur|Meer", in place of our WORD, heading or place name."""
    library.keywords.map_word(word, keyword)
    _warn_if_unknown(library, word)


@command.command("block")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.pass_obj
def block_words(library: PhotoLibrary, words: tuple[str, ...]) -> None:
    """Never suggest these words, nor the words below them."""
    for word in words:
        library.keywords.block_word(word)
        _warn_if_unknown(library, word)


@command.command("reset")
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.pass_obj
def remove_rules(library: PhotoLibrary, words: tuple[str, ...]) -> None:
    """Take back a mapping or a block."""
    for word in words:
        if not library.keywords.remove_rule(word):
            print_message(f'"{word}" was neither mapped nor blocked.')


@command.command("places")
@click.option("--root", help='The keyword above countries; "" for none, "auto" to follow your tree.')
@click.option("--depth", type=click.Choice(PlaceDepth, case_sensitive=False), help="The finest kind of place to tag.")
@click.pass_obj
def configure_place_tags(library: PhotoLibrary, root: str | None, depth: PlaceDepth | None) -> None:
    """Choose the root and the depth of place tags."""
    settings = library.keywords.get_settings()
    root_path = settings.place_root if root is None else _parse_place_root(root)
    library.keywords.configure_place_tags(root_path, depth or settings.place_depth)
    _print_place_settings(library.keywords.get_settings())


@command.command("settings")
@click.pass_obj
def print_settings(library: PhotoLibrary) -> None:
    """Show what is mapped and blocked, and how places are tagged."""
    settings = library.keywords.get_settings()
    _print_place_settings(settings)
    if settings.rules:
        print_table(("Word", "Becomes"), [(word, "|".join(path) or "(blocked)") for word, path in settings.rules])


def _parse_place_root(text: str) -> TagPath | None:
    if text == "auto":
        return None
    return parse_tag(text) if text else ()


def _print_place_settings(settings: KeywordSettings) -> None:
    root = "auto" if settings.place_root is None else "|".join(settings.place_root) or "(none)"
    click.echo(escape_control_characters(f"Place tags: root {root}, depth {settings.place_depth}"))


def _warn_if_unknown(library: PhotoLibrary, word: str) -> None:
    if not library.keywords.is_known_word(word):
        print_message(UNKNOWN_WORD_TEMPLATE.format(word=word))
