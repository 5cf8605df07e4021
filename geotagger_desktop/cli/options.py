"""Argument types that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from geotagger_desktop.model.errors import GeotaggerError, InvalidValueError

DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class ParsedParamType(click.ParamType[Any]):
    """A parameter that `parse` converts. A `GeotaggerError` from `parse` becomes a usage error."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except GeotaggerError as error:
            self.fail(str(error), param, ctx)


def _parse_distance_km(text: str) -> float:
    number = text.lower().strip().removesuffix("km")
    try:
        distance_km = float(number[:-1]) / 1000 if number.endswith("m") else float(number)
    except ValueError:
        distance_km = math.nan
    if not 0 <= distance_km < math.inf:
        raise InvalidValueError(
            "distance", text, "expected a number of kilometres, such as 0.5, or of metres, such as 500m"
        )
    return distance_km


DISTANCE_KM = ParsedParamType("KM", _parse_distance_km)
