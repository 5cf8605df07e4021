"""The precision with which positions are stored and compared."""

from geotagger_desktop.model.location import Point

COORDINATE_DECIMALS = 7
"""Degrees with this many decimals (about 1 cm) survive a round trip through a sidecar."""
_TOLERANCE_DEGREES = 2e-5  # Programs round a position differently when they copy it.


def is_same_point(first: Point, second: Point) -> bool:
    """Return True if both coordinates differ by less than about 2 m."""
    return abs(first.lat - second.lat) < _TOLERANCE_DEGREES and abs(first.lon - second.lon) < _TOLERANCE_DEGREES
