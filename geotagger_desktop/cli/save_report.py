"""The summary that commands print after writing sidecars."""

from geotagger_desktop.cli.console import print_message
from geotagger_desktop.model.text import format_count
from geotagger_desktop.model.write_reports import SaveReport


def print_save_report(report: SaveReport) -> None:
    unchanged = f"; {format_count(report.unchanged_count, 'photo')} needed no change" if report.unchanged_count else ""
    undo = " `geotagger undo` takes it back." if report.written else ""
    print_message(f"Wrote {format_count(len(report.written), 'sidecar')}{unchanged}.{undo}")
    for note in report.notes:
        print_message(note)
    if report.needs_export:
        print_message("    geotagger export FOLDER --to COPIES --format folder")
