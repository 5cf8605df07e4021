"""Failures of opening, installing and building packs."""

from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.model.errors import GeotaggerError


class PackError(GeotaggerError):
    """The base of the errors that make a pack unusable."""


@dataclass(eq=False)
class CorruptPackError(PackError):
    template = "{component} is corrupt: {problem}"
    component: str
    """A file name, "the manifest", "the archive" or "the pack"."""
    problem: str


@dataclass(eq=False)
class PackReadError(PackError):
    template = "{file_name} cannot be read: {cause}"
    file_name: str
    cause: str


@dataclass(eq=False)
class MissingManifestError(PackError):
    template = "the archive is not a pack: it has no manifest.json"


@dataclass(eq=False)
class PackVersionError(PackError):
    template = "the pack has the newer format {version}; update Geotagger Desktop to use it"
    version: int


@dataclass(eq=False)
class PackKindError(PackError):
    template = "it is a {kind} pack, not a community pack"
    kind: str


@dataclass(eq=False)
class OversizedPackError(PackError):
    template = "the pack is oversized: {subject} exceeds {limit:,} {unit}"
    subject: str
    limit: int
    unit: str


@dataclass(eq=False)
class DiskSpaceError(PackError):
    template = "the pack needs {required_mib:,} MiB, and only {free_mib:,} MiB are free"
    required_mib: int
    free_mib: int


@dataclass(eq=False)
class UnsafePathError(PackError):
    template = "the path {member_name!r} escapes from the pack"
    member_name: str


@dataclass(eq=False)
class ArchiveChecksumError(PackError):
    template = "the archive does not match the checksum {expected_sha256}"
    expected_sha256: str


@dataclass(eq=False)
class PackRejectedError(PackError):
    template = "{source} is refused: {cause}"
    source: str
    cause: GeotaggerError


@dataclass(eq=False)
class PackDownloadError(PackError):
    template = "{url} is not installed: {cause}"
    url: str
    cause: GeotaggerError


@dataclass(eq=False)
class InstalledPackError(PackError):
    template = "The pack {name} is damaged: {cause}"
    name: str
    cause: GeotaggerError


@dataclass(eq=False)
class WorldPackError(PackError):
    template = "The world pack's {part_name} is damaged, so install the program again: {cause}"
    part_name: str
    cause: GeotaggerError


@dataclass(eq=False)
class PackNotFoundError(GeotaggerError):
    name: str
    installed_names: tuple[str, ...]

    def __str__(self) -> str:
        return f"No pack is called {self.name}. Installed: {', '.join(self.installed_names) or 'none'}"


@dataclass(eq=False)
class SourceFileError(GeotaggerError):
    """A CSV or YFCC100M file cannot be imported."""

    template = "{path}: {problem}"
    path: Path
    problem: str


@dataclass(eq=False)
class TooManyPhotosError(GeotaggerError):
    template = "A pack holds at most {limit:,} photos. Choose an area or a limit."
    limit: int


@dataclass(eq=False)
class AreaTooLargeError(GeotaggerError):
    template = "The area is {size_km:,.0f} km across. Choose one of at most {limit_km} km."
    size_km: float
    limit_km: int


@dataclass(eq=False)
class BuildInterruptedError(GeotaggerError):
    """The network failed. The work directory is kept."""

    template = "{cause}. Run the same command later to resume the build."
    cause: GeotaggerError
