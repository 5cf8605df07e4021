"""`geotagger search`."""

import os
from collections.abc import Iterator
from copy import replace
from itertools import batched, groupby
from pathlib import Path

import click

from geotagger_desktop import PhotoLibrary, Query, Workspace, open_library
from geotagger_desktop.cli.console import print_message, show_progress
from geotagger_desktop.cli.encoder import ensure_encoder
from geotagger_desktop.cli.options import FILE
from geotagger_desktop.cli.query_options import add_query_options
from geotagger_desktop.cli.records import FileRecord, json_option, print_records
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.query import SortKey
from geotagger_desktop.model.search import SearchResult, TermKind, describe_term
from geotagger_desktop.model.text import format_count

RELEVANCE = "relevance"
PAGE_SIZE = 1_000
_SORT_CHOICE = click.Choice([RELEVANCE, *(key.value for key in SortKey)], case_sensitive=False)


@click.command("search")
@click.argument("words", metavar="[TEXT]", nargs=-1)
@add_query_options
@click.option("--similar-to", type=FILE, help="Rank by similarity to this photo, which may be outside the library.")
@click.option("--sort", type=_SORT_CHOICE, default=RELEVANCE, help="The default is relevance if ranked, else date.")
@click.option("--limit", type=click.IntRange(0), help="This many photos, even beyond the relevant ones.")
@click.option("--offline", is_flag=True, help="Do not download a model.")
@json_option
def command(
    words: tuple[str, ...],
    query: Query,
    similar_to: Path | None,
    sort: str,
    limit: int | None,
    offline: bool,
    as_json: bool,
) -> None:
    """Find photos in the library: "red boat Sydney 2016", "4 stars beaches"."""
    query, sort_key = replace(query, text=" ".join(words).strip()), None if sort == RELEVANCE else SortKey(sort)
    with open_library(offline=offline) as library:
        workspace = library.open_all(include_pending=False)
        if not workspace.get_roots():
            print_message("The library is empty. Add a folder with `geotagger library add`.")
            return
        _explain_text(library, workspace, query.text)
        if similar_to:
            ensure_encoder(library)
        with show_progress() as progress:
            result = library.search.find_photos(
                workspace, query, similar_to=similar_to, sort_key=sort_key, limit=limit, progress=progress
            )
        _print_result(workspace, result, as_json)
    if result.unanalyzed_count:
        count_text = format_count(result.unanalyzed_count, "photo")
        print_message(f"Not ranked, because not analysed: {count_text}. Run `geotagger library update`.")
    if not result:
        print_message("No photos match.")


def _explain_text(library: PhotoLibrary, workspace: Workspace, text: str) -> None:
    """Print how `text` is parsed, and download the text encoder if it has a description."""
    search = library.search
    if terms := search.parse_text(workspace, text):
        print_message(" · ".join(map(describe_term, terms)))
    if search.is_model_installed() or all(term.kind is not TermKind.DESCRIPTION for term in terms):
        return
    if not library.is_offline:
        size = f"{search.model_download_size / 1e6:,.0f} MB"
        print_message(f"Downloading the text encoder, once: {size}. No photo or search is sent anywhere.")
    try:
        with show_progress() as progress:
            search.download_model(progress)
    except (GeotaggerError, OSError) as error:
        print_message(f"No text encoder: {format_error(error)}. The words are matched against tags and text only.")


def _print_result(workspace: Workspace, result: SearchResult, as_json: bool) -> None:
    roots, records = workspace.get_roots(), _generate_records(workspace, result)
    if not as_json and len({root.anchor for root in roots}) == 1:
        print_records(Path(os.path.commonpath(roots)), records, as_json=False, keep_order=True)
        return
    for root, group in groupby(records, lambda record: next(filter(record.file.path.is_relative_to, roots))):
        print_records(root, group, as_json=as_json, keep_order=True)


def _generate_records(workspace: Workspace, result: SearchResult) -> Iterator[FileRecord]:
    offline_directories = workspace.find_offline_directories()
    photo_ids = result.photo_ids.tolist()
    scores = {} if result.scores is None else dict(zip(photo_ids, result.scores.tolist(), strict=True))
    for page in batched(photo_ids, PAGE_SIZE, strict=False):
        for state in workspace.get_photos(page).values():
            metadata, score_field = state.photo.metadata, {"score": round(scores[state.id], 4)} if scores else {}
            place = metadata.place if state.estimate else state.place
            for file in state.photo.files:
                fields = {"offline": any(map(file.path.is_relative_to, offline_directories)), **score_field}
                yield FileRecord(file, metadata, metadata.location, place, file.info.error, extra_fields=fields)
