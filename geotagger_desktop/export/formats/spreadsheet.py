"""The CSV writer."""

import csv
from pathlib import Path

from geotagger_desktop.export.formats.records import build_record
from geotagger_desktop.export.job import ExportJob

_FORMULA_PREFIXES = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_csv(job: ExportJob, output: Path) -> None:
    """Write a row for each item, in UTF-8, with text that a spreadsheet would evaluate escaped."""
    rows = [build_record(item) for item in job.items]
    # Without the byte order mark, Excel decodes the file with the system code page.
    with output.open("x", encoding="utf-8-sig", newline="") as file:
        # With every text quoted, a spreadsheet that splits at semicolons finds no new cell inside one either.
        writer = csv.DictWriter(file, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        for row in rows:
            row["taken"] = row["taken"] and row["taken"].replace("T", " ")
            row["utc_offset"] = row["utc_offset"] and f"UTC{row['utc_offset']}"
            row["keywords"] = "|".join(row["keywords"])
            writer.writerow(
                {column: _escape_formula(value) if isinstance(value, str) else value for column, value in row.items()}
            )
    job.report.exported_count = len(rows)


def _escape_formula(text: str) -> str:
    return f"'{text}" if text.lstrip().startswith(_FORMULA_PREFIXES) else text
