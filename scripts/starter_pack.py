"""Build a world starter pack from Wikimedia Commons, around the most photographed places, ready to publish.

It writes the zip and a card with its licence and checksum to one directory, which can be uploaded as a Hugging Face
repository. Commons is asked four times a second, so the default size takes about four hours. An interrupted run is
resumed.
"""

import argparse
from pathlib import Path

import numpy as np

from geotagger_desktop import open_library
from geotagger_desktop.cli.console import print_message, show_progress
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.packs import BuildConfig
from geotagger_desktop.packs.format import Checksum
from geotagger_desktop.packs.sources.areas import create_bounding_box
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.services.packs.sources import format_commons_source

PACK_NAME = "world-starter"
RADIUS_KM = 3.0
CARD_TEMPLATE = """\
---
license: other
---
# World starter pack for Geotagger Desktop

Positions, categories and descriptors ({descriptors}) of {photos:,} photos from Wikimedia Commons, around {places} of
the most photographed places. It holds no pixels.

    geotagger pack install {name}.zip --sha256 {sha256}

Each photo keeps its licence: {licence}. `geotagger pack credits {name}` names every author.
"""


def find_most_photographed(gazetteer: Gazetteer, count: int) -> list[Point]:
    """Return the `count` most photographed towns and landmarks whose areas do not overlap."""
    rows = np.flatnonzero(np.isin(gazetteer.kinds, (PlaceKind.TOWN, PlaceKind.LANDMARK)))
    points: list[Point] = []
    for row in rows[np.argsort(-gazetteer.photo_counts[rows].astype(float), kind="stable")]:
        point = Point(float(gazetteer.lats[row]), float(gazetteer.lons[row]))
        if not points or compute_distance_km(*point, *np.transpose(points)).min() > 2 * RADIUS_KM:
            points.append(point)
        if len(points) == count:
            break
    return points


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--contact", required=True, help="your email address or user page, for Wikimedia")
    parser.add_argument("--places", type=int, default=250)
    parser.add_argument("--photos", type=int, default=200, help="for each place")
    parser.add_argument("--cluster", default="", help="the address of a Dask scheduler")
    arguments = parser.parse_args()
    archive_path = arguments.output_directory / f"{PACK_NAME}.zip"
    with open_library() as library, show_progress() as progress:
        library.packs.set_contact(arguments.contact)
        places = find_most_photographed(open_world_pack().gazetteer, arguments.places)
        sources = [format_commons_source(create_bounding_box(place, RADIUS_KM)) for place in places]
        config = BuildConfig(sources, PACK_NAME, limit=arguments.photos, cluster_address=arguments.cluster)
        result = library.packs.build_pack(config, archive_path, progress)
    card = CARD_TEMPLATE.format(
        name=PACK_NAME,
        descriptors=", ".join(result.descriptor_names),
        photos=result.photo_count,
        places=len(places),
        sha256=Checksum.from_file(archive_path).sha256,
        licence=result.license_name,
    )
    (arguments.output_directory / "README.md").write_text(card, "utf-8")
    print_message(
        f"Wrote {archive_path}. {len(result.failures):,} of its {result.photo_count:,} photos "
        "could not be fetched or read."
    )


if __name__ == "__main__":
    main()
