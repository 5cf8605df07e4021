"""The bundled sample album."""

from importlib.resources import files
from pathlib import Path

from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.util.atomic_files import write_atomically


def install_sample_album(context: ServiceContext, directory: Path | None = None) -> Path:
    """Copy the sample album to `directory` or into the data directory, keeping existing files. Return its path."""
    directory = directory or context.directories.data / "Sample album"
    source_directory = Path(str(files("geotagger_resources") / "sample"))
    for source_path in source_directory.rglob("*.*"):
        target_path = directory / source_path.relative_to(source_directory)
        if not target_path.exists():
            target_path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target_path, source_path.read_bytes())
    return directory
