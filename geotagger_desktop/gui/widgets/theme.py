"""The theme colours, and the palette and style sheet that are generated from them."""

from dataclasses import asdict, dataclass
from importlib.resources import files
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

ICON_DIRECTORY = Path(str(files("geotagger_resources") / "icons"))


@dataclass(frozen=True, slots=True)
class ThemeColors:
    is_dark: bool
    window: str
    surface: str
    """The background of photos, lists and fields."""
    raised: str
    """The background of buttons, chips and hovered items."""
    border: str
    text: str
    muted: str
    accent: str
    accent_soft: str
    link: str
    """A variant of `accent` with enough contrast for text."""
    estimate: str
    """Used only for unconfirmed positions, and always with a dashed or hollow shape."""
    danger: str
    on_accent: str = "#ffffff"


LIGHT_THEME = ThemeColors(
    is_dark=False,
    window="#f4f5f7",
    surface="#ffffff",
    raised="#e8eaee",
    border="#d8dbe1",
    text="#1b1f26",
    muted="#626a77",
    accent="#1668dc",
    accent_soft="#dfebfc",
    link="#135fcb",
    estimate="#a85f00",
    danger="#c62f2f",
)
DARK_THEME = ThemeColors(
    is_dark=True,
    window="#202226",
    surface="#17181b",
    raised="#30333a",
    border="#383b43",
    text="#e8eaee",
    muted="#9aa1ad",
    accent="#2f74e0",
    accent_soft="#1f3150",
    link="#72a9fa",
    estimate="#f0ab3d",
    danger="#f2706b",
)


def get_theme_colors() -> ThemeColors:
    """Return the colours of the active theme. Call it in every paint event, so that a theme change takes effect."""
    return DARK_THEME if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT_THEME


def scale_font(font: QFont, scale: float, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
    """Return a copy of `font` scaled by `scale`. Relative sizes follow the system's text size."""
    scaled = QFont(font)
    scaled.setPointSizeF(font.pointSizeF() * scale)
    scaled.setWeight(weight)
    return scaled


def apply_theme(application: QApplication, theme: ThemeColors) -> None:
    template = Template(Path(__file__).with_name("theme.qss").read_text(encoding="utf-8"))
    size = application.font().pointSizeF()
    sizes = {"small": f"{size * 0.9:.1f}pt", "large": f"{size * 1.25:.1f}pt", "huge": f"{size * 2.2:.1f}pt"}
    application.setPalette(_build_palette(theme))
    application.setStyleSheet(template.substitute(asdict(theme), icons=ICON_DIRECTORY.as_posix(), **sizes))


def _build_palette(theme: ThemeColors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.raised), QColor(theme.window))
    text_roles = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for color, roles in (
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.Window, role.AlternateBase)),
        (theme.text, text_roles),
        (theme.muted, (role.PlaceholderText,)),
        (theme.border, (role.Mid,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for color_role in roles:
            palette.setColor(color_role, QColor(color))
    for color_role in text_roles:
        palette.setColor(QPalette.ColorGroup.Disabled, color_role, QColor("#8a909b"))
    return palette
