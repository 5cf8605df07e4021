"""`geotagger pack`."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.encoder_spec import BASE_ENCODER
from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.evaluation import METHOD_NAMES, REGION_NAMES, SEARCH_NAMES, EvaluationPlan
from geotagger_desktop.model.packs import (
    DEFAULT_SERVICE_LIMIT,
    DESCRIPTOR_NAMES,
    SUMMARY_COLUMNS,
    BuildConfig,
    parse_service_name,
)
from geotagger_desktop.model.terminal_text import escape_control_characters
from geotagger_desktop.model.text import format_count

DEFAULT_PLAN = EvaluationPlan()


class NameList(click.ParamType[tuple[str, ...]]):
    """A comma-separated list of names out of `choices`."""

    name = "names"

    def __init__(self, *choices: str) -> None:
        self._choices = choices

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return "NAME,..."

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> tuple[str, ...]:
        names = tuple(value.lower().replace(",", " ").split())
        if not names or not set(names) <= set(self._choices):
            self.fail(f"choose from {', '.join(self._choices)}", param, ctx)
        return names


def _build_subset_option(choices: Collection[str]) -> dict[str, Any]:
    """Return the arguments of an option that selects from `choices`, and selects all by default."""
    return {
        "type": NameList(*choices),
        "default": ",".join(choices),
        "help": f"Of {', '.join(choices)}.  [default: all]",
    }


@click.group("pack")
def command() -> None:
    """Build, install and evaluate packs of reference photos."""


@command.command("build")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--to", "output_path", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The zip to write."
)
@click.option("--name", help="What the pack is called.  [default: the zip's name]")
@click.option(
    "--descriptors",
    type=NameList(*DESCRIPTOR_NAMES, "all", "none"),
    help=f"Of {', '.join(DESCRIPTOR_NAMES)}; or all, or none.  "
    f"[default: gist, and {BASE_ENCODER.name} if the encoder is there]",
)
@click.option("--area", help="Take only this area from files and folders.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    help=f"The most photos from each source.  [default for a service: {DEFAULT_SERVICE_LIMIT}]",
)
@click.option(
    "--licence", "--license", "license_name", default="", help="The pack's licence.  [default: those of its photos]"
)
@click.option("--credit", "credits", multiple=True, help="A line of credit. May be repeated.")
@click.option("--contact", help="Your email address or user page, for Wikimedia. It is remembered.")
@click.option("--flickr-key", envvar="FLICKR_API_KEY", show_envvar=True, default="", help="Your Flickr API key.")
@click.option("--cluster", metavar="ADDRESS", default="", help="Describe the photos on this Dask cluster.")
def build_command(
    sources: tuple[str, ...],
    output_path: Path,
    name: str | None,
    descriptors: tuple[str, ...] | None,
    area: str | None,
    limit: int | None,
    license_name: str,
    credits: tuple[str, ...],
    contact: str | None,
    flickr_key: str,
    cluster: str,
) -> None:
    """Build a pack. After an interruption, the same command goes on where it stopped.

    A SOURCE is a folder of located photos, a CSV file, a YFCC100M file, commons:AREA or flickr:AREA. An AREA is a
    place's name or SOUTH,WEST,NORTH,EAST.
    """
    for source in sources:
        if not parse_service_name(source) and not Path(source).exists():
            raise click.BadParameter(f"{escape_control_characters(source)} does not exist.", param_hint="SOURCE")
    if descriptors:
        descriptors = tuple(choice for choice in DESCRIPTOR_NAMES if choice in descriptors or "all" in descriptors)
    name = escape_control_characters(name or output_path.stem)
    config = BuildConfig(sources, name, area, limit, descriptors, license_name, credits, flickr_key, cluster)
    with open_library() as library, show_progress() as progress:
        if contact:
            library.packs.set_contact(contact)
        result = library.packs.build_pack(config, output_path, progress)
    content = f"{format_count(result.photo_count, 'photo')}, {', '.join(result.descriptor_names) or 'tags only'}"
    print_message(f"Built {output_path}: {content}. Licence: {result.license_name}")
    exit_on_failures(result.failures)


@command.command("install")
@click.argument("source", metavar="FILE_OR_URL")
@click.option("--sha256", help="The zip's checksum, as its publisher gives it.")
def install_command(source: str, sha256: str | None) -> None:
    """Install a pack from a file, a URL or hf://OWNER/REPOSITORY, in place of any of the same name."""
    if "://" not in source and not Path(source).is_file():
        raise click.BadParameter(f"{escape_control_characters(source)} is not a file.", param_hint="FILE_OR_URL")
    with open_library() as library, show_progress() as progress:
        pack = library.packs.install_pack(source, progress, sha256=sha256)
    content = f"{format_count(pack.photo_count, 'photo')} by {format_count(pack.owner_count, 'owner')}"
    print_message(f"Installed {pack.name}: {content}")
    if ignored_names := ", ".join(pack.ignored_descriptor_names):
        print_message(f"This version computes {ignored_names} differently, and does not use the pack's.")


@command.command("list")
def list_command() -> None:
    """Show the installed packs."""
    with open_library() as library:
        packs, corrupt_packs = library.packs.list_packs(), library.packs.list_corrupt_packs()
    if packs:
        print_table([heading.lower() for heading in SUMMARY_COLUMNS], (pack.format_cells() for pack in packs))
    elif not corrupt_packs:
        print_message("No packs are installed.")
    exit_on_failures(
        FileFailure(Path(name), f"{cause}. Install it again, or remove it.") for name, cause in corrupt_packs.items()
    )


@command.command("credits")
@click.argument("name")
def credits_command(name: str) -> None:
    """Show an installed pack's licence, and who made each of its photos."""
    with open_library() as library:
        pack, photo_credits = library.packs.get_pack(name), library.packs.iterate_photo_credits(name)
    for line in filter(None, (f"Licence: {pack.license_name}", *pack.credits, *photo_credits)):
        click.echo(escape_control_characters(line))


@command.command("remove")
@click.argument("name")
def remove_command(name: str) -> None:
    """Remove an installed pack."""
    with open_library() as library:
        library.packs.remove_pack(name)
    print_message(f"Removed {name}")


@command.command("evaluate")
@click.argument("name", metavar="NAME_OR_FILE")
@click.option(
    "--to", "output_directory", type=click.Path(file_okay=False, path_type=Path), help="Write tables and plots here."
)
@click.option("--method", "methods", **_build_subset_option(METHOD_NAMES))
@click.option("--search", "searches", **_build_subset_option(SEARCH_NAMES))
@click.option("--region", "regions", **_build_subset_option(REGION_NAMES))
@click.option(
    "--folds", type=click.IntRange(2), default=DEFAULT_PLAN.fold_count, show_default=True, help="Groups of owners."
)
@click.option(
    "--queries", type=click.IntRange(1), default=DEFAULT_PLAN.max_query_count, show_default=True, help="Photos to try."
)
@click.option("--test", metavar="NAME_OR_FILE", help="Try this other pack's photos, and hold no one out.")
def evaluate_command(
    name: str,
    output_directory: Path | None,
    methods: tuple[str, ...],
    searches: tuple[str, ...],
    regions: tuple[str, ...],
    folds: int,
    queries: int,
    test: str | None,
) -> None:
    """Measure the papers' methods and the product's on a pack, holding out whole owners."""
    plan = EvaluationPlan(methods, searches, regions, folds, queries)
    with open_library() as library:
        with show_progress() as progress:
            sections = library.packs.evaluate_pack(name, plan, progress, test_source=test or "")
        for section in sections:
            click.echo(f"\n{section.title}")
            print_table(section.column_names, section.rows)
        if output_directory:
            has_plots = library.packs.write_report(sections, output_directory)
            hint = "" if has_plots else ". For plots, install geotagger-desktop[plots]."
            print_message(f"Wrote {output_directory / 'report.md'}{hint}")
