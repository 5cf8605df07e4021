"""The protocol of stored settings sections, and the section that selects how sidecars are named."""

from enum import StrEnum
from typing import ClassVar, Protocol

from msgspec import Struct, field


class SettingsSection(Protocol):
    """A frozen `Struct` that is stored as JSON under the key `SECTION`.

    Every field has a default and a literal stored name.
    """

    SECTION: ClassVar[str]


class SidecarProgram(StrEnum):
    """The program that will read the sidecars. It determines their file names."""

    AUTO = "auto"
    """Use the naming that prevails in the directory."""
    LIGHTROOM = "lightroom"
    DIGIKAM = "digikam"
    DARKTABLE = "darktable"
    IMMICH = "immich"
    PHOTOPRISM = "photoprism"
    CAPTUREONE = "captureone"

    @property
    def label(self) -> str:
        return _PROGRAM_LABELS[self]


_PROGRAM_LABELS = {
    SidecarProgram.AUTO: "Follow the folder",
    SidecarProgram.LIGHTROOM: "Lightroom Classic",
    SidecarProgram.DIGIKAM: "digiKam",
    SidecarProgram.DARKTABLE: "darktable",
    SidecarProgram.IMMICH: "Immich",
    SidecarProgram.PHOTOPRISM: "PhotoPrism",
    SidecarProgram.CAPTUREONE: "Capture One",
}


class SidecarSettings(Struct, frozen=True):
    SECTION: ClassVar[str] = "sidecars"
    program: SidecarProgram = field(name="program", default=SidecarProgram.AUTO)
