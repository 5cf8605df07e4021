"""The `--for` option of the commands that write sidecars."""

import click

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.model.settings import SidecarProgram, SidecarSettings

program_option = click.option(
    "--for",
    "program",
    type=click.Choice([program.value for program in SidecarProgram], case_sensitive=False),
    help="The program that is to read the sidecars. The choice is remembered; auto follows what the folder has.",
)


def save_program_setting(library: PhotoLibrary, program: str | None) -> None:
    if program:
        library.settings.save(SidecarSettings(SidecarProgram(program)))
