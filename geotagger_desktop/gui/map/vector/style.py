"""The colors and widths of the street map, by the feature kinds of the Protomaps basemap, version 4."""

from typing import NamedTuple

import numpy as np

from geotagger_desktop.geo.vector_tile import GeometryType, TileFeature


class Color(NamedTuple):
    light: str
    dark: str

    def get(self, is_dark: bool) -> str:
        return self.dark if is_dark else self.light


class AreaStyle(NamedTuple):
    order: int
    color: Color
    outline: Color | None = None
    min_zoom: float = 0


class LineStyle(NamedTuple):
    order: int
    color: Color
    widths: tuple[float, float, float, float]
    """Pixels at each of `WIDTH_ZOOMS`. A line narrower than `MIN_LINE_WIDTH` is not drawn."""
    casing: Color | None = None
    dashes: tuple[float, ...] = ()

    def get_width(self, zoom: float) -> float:
        return float(np.interp(2**zoom, np.exp2(WIDTH_ZOOMS), self.widths))


WIDTH_ZOOMS = 12, 15, 17, 19
MIN_LINE_WIDTH = 0.5
WATER, LAND = Color("#aed3ec", "#132338"), Color("#f3f1ea", "#2b3034")
HALO, STREET_TEXT, PLACE_TEXT = Color("#fdfdfa", "#20252a"), Color("#4d535b", "#cdd2d9"), Color("#33383f", "#e6e9ed")
WATER_TEXT = Color("#3f77a3", "#7fa9d1")
_CASING, _MAIN_CASING = Color("#cdc8bf", "#202428"), Color("#dcbf83", "#202428")

_LAND_USES = {
    kind: AreaStyle(order, Color(light, dark))
    for order, (light, dark, kinds) in enumerate(
        [
            ("#e4ebd6", "#2b3630", "national_park nature_reserve protected_area farmland orchard vineyard"),
            ("#ebe7e4", "#303439", "industrial railway aerodrome military bare_rock"),
            ("#f1e6d6", "#37352f", "school college university hospital"),
            ("#c3ddb4", "#273d2f", "wood forest scrub wetland"),
            ("#d2e7c0", "#2c4234", "park garden grass meadow cemetery golf_course zoo playground dog_park"),
            ("#bfe0c4", "#2b473c", "pitch"),
            ("#f6ecc8", "#464232", "beach sand"),
            ("#fbfdff", "#46505a", "glacier"),
            ("#f9f8f4", "#353a40", "pedestrian"),
        ],
        start=1,
    )
    for kind in kinds.split()
} | dict.fromkeys(("pier", "dam"), AreaStyle(13, LAND))
_AREAS = {
    "earth": AreaStyle(0, LAND),
    "water": AreaStyle(11, WATER),
    "buildings": AreaStyle(15, Color("#e2ddd5", "#393e45"), Color("#d0c9bf", "#444a52"), min_zoom=14.5),
}
_RIVER = LineStyle(12, WATER, (1, 2, 4, 9))
_BORDER = LineStyle(40, Color("#a293ad", "#8d84a0"), (1.2, 1.5, 1.5, 1.5), dashes=(4, 3))
_TUNNEL = LineStyle(14, Color("#e6e2da", "#33383e"), (0, 2, 5, 12))
_PATH = LineStyle(20, Color("#b5a795", "#6e747c"), (0, 0.45, 1.1, 1.8), dashes=(3, 2))
_SERVICE = LineStyle(22, Color("#ffffff", "#4b525b"), (0, 1.2, 4, 11), _CASING)
_STREET = LineStyle(23, Color("#ffffff", "#535b65"), (0.4, 3, 8, 21), _CASING)
_ROADS = {
    "ferry": LineStyle(16, Color("#7fb0d6", "#33557a"), (1, 1, 1.2, 1.5), dashes=(5, 4)),
    "aeroway": LineStyle(17, Color("#d9d8df", "#454a55"), (2, 8, 24, 60)),
    "path": _PATH,
    "pedestrian": _SERVICE,
    "service": _SERVICE,
    "minor_road": _STREET,
    "living_street": _STREET,
    "major_road": LineStyle(24, Color("#fff3cf", "#6b6759"), (1.6, 4.5, 11, 26), _MAIN_CASING),
    "highway": LineStyle(25, Color("#fbd595", "#85724f"), (2.6, 6, 13, 30), _MAIN_CASING),
    "rail": LineStyle(26, Color("#a3a3ab", "#777c88"), (1, 1.4, 2, 3), dashes=(6, 1.5)),
}
_HIDDEN_ROADS = frozenset({"sidewalk", "crossing", "corridor", "platform", "raceway"})


class PointStyle(NamedTuple):
    min_zoom: float
    color: Color


_POINTS = {
    kind: PointStyle(min_zoom, Color(light, dark))
    for min_zoom, light, dark, kinds in [
        (13, "#2f6cb3", "#8ab8f0", "station aerodrome ferry_terminal"),
        (13, "#47763b", "#94c58c", "peak national_park nature_reserve beach"),
        (14.5, "#8a4f9e", "#d2a6e3", "attraction museum castle monument place_of_worship theatre stadium townhall zoo"),
        (15.5, "#47763b", "#94c58c", "park garden viewpoint marina cemetery"),
        (17, "#a8611f", "#e3b07d", "hotel restaurant cafe bar pub"),
        (17.5, "#2f6cb3", "#8ab8f0", "bus_stop"),
    ]
    for kind in kinds.split()
}
_OTHER_POINT = PointStyle(17.8, Color("#6a7079", "#a4abb5"))


def get_shape_style(feature: TileFeature) -> AreaStyle | LineStyle | None:
    """Return the style of a polygon or a line, or None if it is not drawn."""
    kind, detail = (feature.properties.get(key, "") for key in ("kind", "kind_detail"))
    match feature.geometry_type, feature.layer:
        case GeometryType.POLYGON, "landuse":
            return _LAND_USES.get(kind)
        case GeometryType.POLYGON, layer if kind != "building_part":
            return _AREAS.get(layer)
        case GeometryType.LINE, "water":
            return _RIVER
        case GeometryType.LINE, "boundaries" if kind == "country":
            return _BORDER
        case GeometryType.LINE, "roads" if detail not in _HIDDEN_ROADS:
            if feature.properties.get("is_tunnel"):
                return _TUNNEL if kind in ("highway", "major_road", "minor_road") else None
            return _ROADS.get(detail) or _ROADS.get(kind)
    return None


def get_point_style(feature: TileFeature) -> PointStyle:
    return _POINTS.get(feature.properties.get("kind", ""), _OTHER_POINT)
