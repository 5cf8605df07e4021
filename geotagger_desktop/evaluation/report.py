"""Writing evaluation results as CSV, PNG and Markdown files."""

import csv
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from geotagger_desktop.model.evaluation import ReportSection

_MARKERS = "osD^v<>Ph*Xp"


def is_plotting_available() -> bool:
    """Return True if matplotlib, an optional dependency, is installed."""
    return find_spec("matplotlib") is not None


def write_report(sections: Sequence[ReportSection], output_directory: Path) -> None:
    """Write a CSV file and, if possible, a PNG plot for each section, and `report.md` with all of them."""
    output_directory.mkdir(parents=True, exist_ok=True)
    blocks = []
    for section in sections:
        with (output_directory / f"{section.name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([section.column_names, *section.rows])
        table_rows = [section.column_names, ["---"] * len(section.column_names), *section.rows]
        blocks += [f"## {section.title}", "\n".join(f"| {' | '.join(row)} |" for row in table_rows)]
        if is_plotting_available():
            _save_plot(section, output_directory / f"{section.name}.png")
            blocks.append(f"![{section.title}]({section.name}.png)")
    (output_directory / "report.md").write_text("\n\n".join(blocks) + "\n", "utf-8")


def _save_plot(section: ReportSection, path: Path) -> None:
    # An import statement would fail without matplotlib on Python 3.14, which has no lazy imports.
    figure = import_module("matplotlib.figure").Figure(figsize=(8, 4.5), layout="constrained")
    plot, axes = section.plot, figure.subplots()
    for (label, (x_values, y_values)), marker in zip(plot.curves.items(), _MARKERS, strict=False):
        axes.plot(x_values, y_values, label=label, marker=marker if plot.has_markers else "", markersize=4)
    axes.set(xlabel=plot.x_label, ylabel=plot.y_label, xscale="log" if plot.has_log_x_axis else "linear")
    axes.set_title(section.title, loc="left", fontsize=11)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
