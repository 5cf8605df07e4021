"""`geotagger duplicates`."""

import json
from typing import Any

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.model.duplicates import (
    DuplicateGroup,
    GroupKind,
    format_file_columns,
    format_group_title,
    format_report_summary,
)
from geotagger_desktop.model.terminal_text import escape_control_characters


@click.command("duplicates")
@click.option("--exact", is_flag=True, help="List only files with the same bytes. No photo is decoded.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON record a group.")
def command(exact: bool, as_json: bool) -> None:
    """List the library's identical files, copies and bursts, each with its best file first. Nothing is deleted."""
    with open_library() as library, show_progress() as progress:
        workspace = library.open_all(include_pending=False)
        if not workspace.get_roots():
            print_message("The library is empty. Add a folder with `geotagger library add FOLDER`.")
            return
        report = (library.duplicates.find_exact if exact else library.duplicates.find_all)(workspace, progress)
    for group in report.groups:
        click.echo(json.dumps(_group_to_json(group)) if as_json else _format_group(group))
    print_message(format_report_summary(report))
    exit_on_failures(report.failures)


def _group_to_json(group: DuplicateGroup) -> dict[str, Any]:
    return {
        "kind": group.kind,
        "files": [str(file.path) for file in group.files],
        "offline": [str(file.path) for file in group.files if file.is_offline],
        "links": [str(file.path) for file in group.files if file.is_link],
        "confirmed": group.is_confirmed if group.kind is GroupKind.EXACT else None,
        "reclaimable_bytes": group.reclaimable_bytes,
    }


def _format_group(group: DuplicateGroup) -> str:
    lines = [
        f"  {escape_control_characters(str(file.path))}  ({', '.join(filter(None, format_file_columns(group, file)))})"
        for file in group.files
    ]
    return "\n".join((format_group_title(group), *lines, ""))
