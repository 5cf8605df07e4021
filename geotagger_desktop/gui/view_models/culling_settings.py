"""The persistent settings of the culling views."""

from copy import replace
from typing import ClassVar

from msgspec import Struct, field

from geotagger_desktop import PhotoLibrary


class CullingSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "culling"
    is_stacking_enabled: bool = field(name="stacks", default=False)
    is_filmstrip_visible: bool = field(name="filmstrip", default=True)


def update_culling_settings(library: PhotoLibrary, **changes: bool) -> None:
    """Store new values for the named fields of `CullingSettings`."""
    library.settings.save(replace(library.settings.load(CullingSettings), **changes))
