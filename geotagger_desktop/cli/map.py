"""`geotagger map`."""

from pathlib import Path

import click

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.cli.console import exit_on_failures, print_message, show_progress
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, InvalidValueError, format_error
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.map_areas import compute_circle_bounds, find_stop_areas
from geotagger_desktop.model.street_map import format_map_size

MIN_PLACE_RADIUS_KM = 5
MAX_UNCONFIRMED_BYTES = 500_000_000


@click.group("map")
def command() -> None:
    """Manage the street maps that work offline."""


@command.command("add")
@click.argument("paths", metavar="FILE.pmtiles...", nargs=-1, required=True, type=click.Path(path_type=Path))
def add_maps(paths: tuple[Path, ...]) -> None:
    """Install copies of PMTiles archives of the Protomaps basemap."""
    failures = []
    with open_library() as library:
        for path in paths:
            try:
                print_message(f"Installed {library.offline_maps.add(path).name}.")
            except (GeotaggerError, OSError) as error:
                failures.append(FileFailure(path, format_error(error)))
    exit_on_failures(failures)


@command.command("download")
@click.argument("area")
@click.option("--trip", "is_trip", is_flag=True, help="AREA is a trip of the library.")
@click.option("--radius", "radius_km", metavar="KM", type=click.FloatRange(0, 1000), help="The radius around a place.")
@click.option("--source", "source_url", metavar="URL", default="", help="A planet archive other than Protomaps' build.")
@click.option("--yes", is_flag=True, help="Do not ask before a download of over 500 MB.")
def download_map(area: str, is_trip: bool, radius_km: float | None, source_url: str, yes: bool) -> None:
    """Download the streets of AREA: a place, coordinates, a folder of photos or a trip. The server learns the area."""
    with open_library() as library:
        name, areas = _resolve_area(library, area, radius_km, is_trip=is_trip)
        if not areas:
            raise InvalidValueError("area", area, "none of its photos has a position")
        with show_progress() as progress:
            download = library.offline_maps.plan_download(areas, source_url, progress)
        print_message(f"The map of {name} has {format_map_size(download.byte_count)}.")
        if download.byte_count > MAX_UNCONFIRMED_BYTES and not yes:
            click.confirm("Download it?", abort=True, err=True)
        with show_progress() as progress:
            installed_map = library.offline_maps.download(download, name, progress)
    print_message(f"Installed {installed_map.name}. © OpenStreetMap contributors, ODbL.")


@command.command("list")
def list_maps() -> None:
    """List the installed maps."""
    with open_library() as library:
        maps = library.offline_maps.list_maps()
    if maps:
        print_table(("Map", "Size"), [(each.name, format_map_size(each.byte_count)) for each in maps])
    else:
        print_message("No map is installed. Get one with `geotagger map download AREA`.")


@command.command("remove")
@click.argument("name")
def remove_map(name: str) -> None:
    """Delete an installed map."""
    with open_library() as library:
        library.offline_maps.remove(name)
    print_message(f"Removed {name}.")


def _resolve_area(
    library: PhotoLibrary, area: str, radius_km: float | None, *, is_trip: bool
) -> tuple[str, list[Bounds]]:
    """Return the map's name and its areas."""
    if is_trip:
        trip = library.trips.find_trip(area)
        listing = library.open_all(include_pending=False).get_listing()
        return trip.name, find_stop_areas(listing.select(trip.photo_ids.tolist()))
    if Path(area).is_dir():
        workspace = library.open_directory(area, include_pending=False)
        with show_progress() as progress:
            workspace.scan(progress)
            workspace.locate(progress)
        return Path(area).resolve().name, find_stop_areas(workspace.get_listing())
    location = library.places.parse_location(area)
    radius_km = max(location.radius_km or 0, MIN_PLACE_RADIUS_KM) if radius_km is None else radius_km
    return area, [compute_circle_bounds(location.lat, location.lon, radius_km)]
