"""The `geotagger` command: it dispatches to subcommands, and converts errors to messages and exit statuses."""

__lazy_modules__ = ["difflib", "geotagger_desktop.model.errors", "logging", "multiprocessing"]

import difflib
import importlib
import logging
import multiprocessing
import os
import sys
from typing import Any

import click

import geotagger_desktop
from geotagger_desktop.model.errors import GeotaggerError, format_error

# Each command is `command` in the module of the same name. The summaries are here so that --help imports no module.
COMMANDS = {
    "open": "Open the window. This is the default.",
    "scan": "Show what the files and their sidecars say.",
    "tag": "Locate photos and suggest tags.",
    "set": "Set the position, tags, caption or date of files.",
    "undo": "Take back the last write.",
    "clock": "Show or set the corrections of cameras' clocks.",
    "review": "List what to review next, or limit guesses to countries.",
    "library": "Add, list and update the library's folders.",
    "search": "Find photos in the library.",
    "trips": "List the library's trips.",
    "duplicates": "List identical files, copies and bursts.",
    "map": "Download and manage offline street maps.",
    "keywords": "Import, export, map and block keywords.",
    "collection": "Make and edit collections.",
    "export": "Export photos, a gallery or positions.",
    "private": "Keep places such as home out of exports and packs.",
    "pack": "Build, install and evaluate packs of reference photos.",
    "encoder": "Download the image encoder now.",
    "sample": "Copy the sample album to a folder.",
}


def _enable_verbose_logging(ctx: click.Context, param: click.Parameter, is_set: bool) -> None:
    if is_set:
        geotagger_desktop.configure_logging(verbose=True)


_VERBOSE_HELP = "Print diagnostic messages and tracebacks."
_VERBOSE_OPTION = click.Option(
    ["--verbose"], is_flag=True, is_eager=True, expose_value=False, callback=_enable_verbose_logging, help=_VERBOSE_HELP
)


def _add_verbose_option(command: click.Command) -> click.Command:
    """Add --verbose to `command` and its subcommands, and return `command`."""
    if _VERBOSE_OPTION not in command.params:
        command.params.append(_VERBOSE_OPTION)
        for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
            _add_verbose_option(subcommand)
    return command


class LazyCommandGroup(click.Group):
    """Imports only the subcommand that runs. Arguments that name no subcommand are passed to `open`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return _add_verbose_option(importlib.import_module(f"{__package__}.{cmd_name}").command)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        flags, args = (args[:1], args[1:]) if args[:1] == ["--verbose"] else ([], args)
        is_default_command = not args or not (args[0] in COMMANDS or args[0].startswith("-"))
        if is_default_command and args and not os.path.exists(args[0]):
            hint = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(args[0], COMMANDS, 1))
            ctx.fail(f"{args[0]!r} is neither a command nor a folder.{hint}")
        return super().parse_args(ctx, [*flags, "open", *args] if is_default_command else [*flags, *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError:
            raise  # click handles these itself.
        except Exception as error:
            logging.getLogger(__name__).info("The command %s failed", ctx.invoked_subcommand, exc_info=True)
            if not isinstance(error, GeotaggerError | OSError):
                raise
            path = str(getattr(error, "filename", None) or "")
            raise click.ClickException(": ".join(filter(None, (path, format_error(error))))) from error


@click.group(
    cls=LazyCommandGroup,
    subcommand_metavar="[FOLDER | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(geotagger_desktop.__version__, prog_name="Geotagger Desktop")
@click.option("--verbose", is_flag=True, help=_VERBOSE_HELP)
def geotagger(verbose: bool) -> None:
    """Put a holiday folder on the map, tag it, and keep the result in XMP sidecars."""
    geotagger_desktop.configure_logging(verbose=verbose)


def main() -> None:
    if getattr(sys, "frozen", False):
        multiprocessing.freeze_support()
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # Otherwise idle BLAS threads busy-wait.
    geotagger(prog_name="geotagger")
