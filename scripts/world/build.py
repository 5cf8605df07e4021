"""Rebuilds the world pack in resources/world: all of it, or the parts that are named.

python -m scripts.world.build DATA_DIRECTORY [PART...]
"""

from importlib import import_module
from pathlib import Path

import click

from scripts.world.sources import Sources

PARTS = (
    "gazetteer",
    "quadtree",
    "vocabulary",
    "place_prompts",
    "place_prompts_large",
    "place_words",
    "sights",
    "base_map",
)
"""The modules that have a `build_part(sources)`, in dependency order."""


@click.command(help="Rebuild the world pack. The open data is fetched into DATA_DIRECTORY, once.")
@click.argument("data_directory", type=click.Path(file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(data_directory: Path, parts: tuple[str, ...]) -> None:
    for part in PARTS:
        if part in parts or not parts:
            click.echo(f"Building {part}")
            import_module(f"scripts.world.{part}").build_part(Sources(data_directory))


if __name__ == "__main__":
    main()
