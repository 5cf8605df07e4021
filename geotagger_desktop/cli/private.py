"""The `geotagger private` commands."""

import click

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.cli.console import print_message
from geotagger_desktop.cli.options import DISTANCE_KM, ParsedParamType
from geotagger_desktop.cli.records import print_table
from geotagger_desktop.model.coordinates import format_position, parse_position
from geotagger_desktop.model.location import NamedPlace, Point, format_distance
from geotagger_desktop.model.private_zone import DEFAULT_RADIUS_KM, compute_default_radius_km


@click.group("private")
@click.pass_context
def command(context: click.Context) -> None:
    """A photo that is probably inside a private zone is exported without its place, and stays out of your packs."""
    context.obj = context.with_resource(open_library())


@command.command("list")
@click.pass_obj
def list_zones(library: PhotoLibrary) -> None:
    """Show the private zones."""
    print_table(("Name", "Extent"), [(zone.name, _format_extent(zone)) for zone in library.private_zones.list_zones()])


@command.command("add")
@click.argument("name")
@click.option(
    "--location", type=ParsedParamType("LAT,LON", parse_position), help="Its centre: coordinates, or a map link."
)
@click.option("--place", metavar="NAME", help="A town or a saved place.")
@click.option("--radius", type=DISTANCE_KM, help=f"By default {DEFAULT_RADIUS_KM:g} km, or the size of the place.")
@click.pass_obj
def add_zone(library: PhotoLibrary, name: str, location: Point | None, place: str | None, radius: float | None) -> None:
    """Add a zone."""
    if location and not place:
        center = NamedPlace(name, *location)
    elif place and not location:
        center = library.places.find_place(place)
    else:
        raise click.UsageError("Give either --location or --place.")
    radius_km = compute_default_radius_km(center.radius_km) if radius is None else radius
    zone = library.private_zones.add_zone(name, Point(center.lat, center.lon), radius_km)
    print_message(f"{name} is private: {_format_extent(zone)}.")


@command.command("remove")
@click.argument("name")
@click.pass_obj
def remove_zone(library: PhotoLibrary, name: str) -> None:
    """Remove a zone. Its photos are then exported with their positions."""
    library.private_zones.remove_zone(name)
    print_message(f"{name} is no longer private.")


def _format_extent(zone: NamedPlace) -> str:
    return f"{format_distance(zone.radius_km)} around {format_position(Point(zone.lat, zone.lon))}"
