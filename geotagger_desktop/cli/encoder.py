"""`geotagger encoder`, and the use of the encoders by other commands."""

import click

from geotagger_desktop import PhotoLibrary, Workspace, open_library
from geotagger_desktop.cli.console import print_message, show_progress
from geotagger_desktop.model.errors import GeotaggerError, format_error
from geotagger_desktop.model.progress import ProgressCallback


@click.command("encoder")
@click.argument("model", type=click.Choice(["base", "text", "large"], case_sensitive=False), default="base")
def command(model: str) -> None:
    """Download a model now, for working offline later.

    \b
    base   recognises places and subjects; `tag` otherwise downloads it on its first run
    text   finds photos by description; `search TEXT` otherwise downloads it on its first run
    large  places photos better that nothing but their pixels can place; it needs `base`
    """
    with open_library() as library:
        if model == "text":
            _download_text_encoder(library)
        else:
            _download_if_missing(library)
        if model == "large":
            _download_if_missing(library, large=True)
        print_message(f"The encoder is in {library.encoder.directory}")


def ensure_encoder(library: PhotoLibrary) -> None:
    """Download the encoder if it is missing. A failure is only printed, because everything else works without it."""
    try:
        _download_if_missing(library)
    except (GeotaggerError, OSError) as error:
        print_message(f"No image encoder: {format_error(error)}.")
        print_message(
            "Without it there are no content tags, and pixels place only views that a pack or your own photos hold."
        )


def locate_and_refine(workspace: Workspace, progress: ProgressCallback) -> None:
    """Locate `workspace`, and again after the large encoder has run. If that fails, the base estimates are kept."""
    workspace.locate(progress)
    try:
        if not workspace.refine(progress):
            return
    except (GeotaggerError, OSError) as error:
        print_message(f"The large encoder was not used: {format_error(error)}.")
    workspace.locate(progress)


def print_large_encoder_offer(library: PhotoLibrary) -> None:
    print_message(
        "Some photos are only roughly placed. A larger image encoder guesses better. To download it once "
        f"({library.encoder.large.download_size / 1e6:,.0f} MB), run: geotagger encoder large"
    )


def _download_text_encoder(library: PhotoLibrary) -> None:
    if library.search.is_model_installed():
        return
    if not library.is_offline:
        print_message(f"Downloading the text encoder once: {library.search.model_download_size / 1e6:,.0f} MB.")
    with show_progress() as progress:
        library.search.download_model(progress)


def _download_if_missing(library: PhotoLibrary, *, large: bool = False) -> None:
    encoder = library.encoder.large if large else library.encoder
    if encoder.is_installed():
        return
    if not encoder.is_offline:
        name, size = encoder.spec.display_name, f"{encoder.download_size / 1e6:,.0f} MB"
        print_message(f"Downloading the image encoder, {name}, once: {size}. No photo is sent anywhere.")
    with show_progress() as progress:
        encoder.download(progress)
