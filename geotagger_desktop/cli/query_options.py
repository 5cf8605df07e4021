"""The options that build a `Query`, shared by `search`, `export` and `collection`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from geotagger_desktop.cli.options import DISTANCE_KM, ParsedParamType
from geotagger_desktop.model.coordinates import parse_position
from geotagger_desktop.model.date_parsing import parse_day_range
from geotagger_desktop.model.errors import GeotaggerError, InvalidValueError
from geotagger_desktop.model.location import Bounds, Point
from geotagger_desktop.model.metadata import MAX_RATING
from geotagger_desktop.model.query import Circle, PositionFilter, Query


def _parse_circle(text: str) -> Circle:
    position_text, _, radius_text = text.rpartition(",")
    try:
        return Circle(*parse_position(position_text), DISTANCE_KM.convert(radius_text, None, None))
    except GeotaggerError as error:
        raise InvalidValueError("circle", text, "write it as LAT,LON,KM, as in 45.43,12.34,5") from error


_CIRCLE = ParsedParamType("LAT,LON,KM", _parse_circle)
_POSITION = click.Choice([position.value for position in PositionFilter], case_sensitive=False)
_CORNER = ParsedParamType("LAT,LON", parse_position)
_FIRST_DAY = ParsedParamType("DATE", lambda text: parse_day_range(text)[0])
_LAST_DAY = ParsedParamType("DATE", lambda text: parse_day_range(text)[1])
_CRITERION_NAMES = ("tag", "place", "first_day", "last_day", "near", "min_rating", "label", "camera", "trip")
_OPTIONS = (
    click.option("--tag", metavar="TAG", help="Only photos with this keyword, or with one below it."),
    click.option("--place", metavar="NAME", help="Only photos in this town, region or country."),
    click.option("--from", "first_day", type=_FIRST_DAY, help="Not before this."),
    click.option("--until", "last_day", type=_LAST_DAY, help="Not after this."),
    click.option("--area", type=_CORNER, nargs=2, help="Only photos between these corners: the west one first."),
    click.option("--near", type=_CIRCLE, help="Only photos within KM of this position."),
    click.option(
        "--rating", "min_rating", type=click.IntRange(0, MAX_RATING), help="Only photos with at least so many stars."
    ),
    click.option("--label", metavar="COLOUR", help="Only photos with this colour label."),
    click.option("--camera", metavar="NAME", help="Only photos by this camera."),
    click.option("--trip", metavar="NAME", help="Only photos of this trip, as `geotagger trips` names it."),
    click.option("--position", type=_POSITION, help="Only photos with such a position. Missing includes guessed."),
)


def add_query_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the filter options to `command`, which receives them as one keyword argument, `query`."""

    @wraps(command)
    def call_with_query(*args: Any, area: tuple[Point, Point] | None, position: str | None, **kwargs: Any) -> None:
        criteria = {name: value for name in _CRITERION_NAMES if (value := kwargs.pop(name)) is not None}
        for name, value in criteria.items():
            # An unset shell variable must not select every photo.
            if isinstance(value, str) and not value.strip(", "):
                raise click.BadParameter("it is empty", param_hint=f"--{name}")
        bounds = _build_bounds(*area) if area else None
        query = Query(bounds=bounds, position=PositionFilter(position) if position else None, **criteria)
        first_day, last_day = query.first_day, query.last_day
        if first_day and last_day and last_day < first_day:
            raise click.UsageError(f"--until {last_day} is before --from {first_day}.")
        command(*args, query=query, **kwargs)

    for add_option in reversed(_OPTIONS):
        add_option(call_with_query)
    return call_with_query


def _build_bounds(west_corner: Point, east_corner: Point) -> Bounds:
    if (east_corner.lon - west_corner.lon) % 360 > 180:
        raise click.BadParameter("give the west corner first; an area is at most 180° wide", param_hint="--area")
    south, north = sorted((west_corner.lat, east_corner.lat))
    return Bounds(south, west_corner.lon, north, east_corner.lon)
