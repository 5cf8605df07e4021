"""The map's color schemes. They have low saturation, so that thumbnails stand out."""

from dataclasses import dataclass

from geotagger_desktop.gui.widgets.theme import ThemeColors


@dataclass(frozen=True, slots=True)
class MapStyle:
    water: str
    land: str
    relief_contrast: float
    """The factor applied to the relief's difference from its mean color."""
    urban_area: str
    road: str
    main_road: str
    border: str
    halo: str
    town_label: str
    area_label: str
    water_label: str
    landmark_label: str
    track: str


LIGHT_STYLE = MapStyle(
    water="#aed3ec",
    land="#edeee2",
    relief_contrast=0.95,
    urban_area="#e3dcd6",
    road="#ffffff",
    main_road="#e9c891",
    border="#8f7f99",
    halo="#fafaf5",
    town_label="#33383f",
    area_label="#6f6579",
    water_label="#3f77a3",
    landmark_label="#7d5a33",
    track="#d6336c",
)
DARK_STYLE = MapStyle(
    water="#132338",
    land="#3c4344",
    relief_contrast=0.6,
    urban_area="#4c4d54",
    road="#61676f",
    main_road="#776d59",
    border="#a79db5",
    halo="#20252a",
    town_label="#dfe3e8",
    area_label="#b0a9bd",
    water_label="#7fa9d1",
    landmark_label="#d9b98f",
    track="#ff6b9d",
)


def get_map_style(theme: ThemeColors) -> MapStyle:
    return DARK_STYLE if theme.is_dark else LIGHT_STYLE
