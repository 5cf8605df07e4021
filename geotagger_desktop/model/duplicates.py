"""Groups of identical or similar files, and their text in the front ends."""

from collections import Counter
from collections.abc import Collection, Iterable
from copy import replace
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from geotagger_desktop.model.errors import FileFailure
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.text import format_count


class GroupKind(StrEnum):
    EXACT = "exact"
    """Files with the same bytes."""
    COPIES = "copies"
    """Versions of one exposure: resized, recompressed, cropped, mirrored or rotated."""
    BURST = "burst"


@dataclass(frozen=True, slots=True)
class DuplicateFile:
    photo_id: PhotoId
    path: Path
    byte_count: int | None
    pixel_size: tuple[int, int] | None
    is_rejected: bool = False
    is_offline: bool = False
    """Its drive is not connected. In an exact group, this means that only samples of its bytes were compared."""
    is_link: bool = False
    """It is a hard link or another path to an earlier file of its group."""


@dataclass(frozen=True, slots=True)
class DuplicateGroup:
    kind: GroupKind
    files: tuple[DuplicateFile, ...]
    """The best file is first."""
    redundant_ids: tuple[PhotoId, ...]
    """The photos that can be rejected in favor of the best one."""
    reclaimable_bytes: int = 0
    """The space that deleting the confirmed copies of an exact group would free."""

    @property
    def is_confirmed(self) -> bool:
        """Whether this is an exact group all of whose files were hashed in full."""
        return self.kind is GroupKind.EXACT and not any(file.is_offline for file in self.files)


@dataclass(frozen=True, slots=True)
class DuplicateReport:
    groups: tuple[DuplicateGroup, ...]
    failures: tuple[FileFailure, ...] = ()
    """The files that could not be compared."""

    @property
    def reclaimable_bytes(self) -> int:
        return sum(group.reclaimable_bytes for group in self.groups)

    def mark_rejected(self, photo_ids: Collection[PhotoId]) -> DuplicateReport:
        """Return the report after rejecting `photo_ids`. A group whose best photo is among them has none redundant."""
        groups = list(self.groups)
        for index, group in enumerate(groups):
            if any(file.photo_id in photo_ids for file in group.files):
                files = [
                    replace(file, is_rejected=True) if file.photo_id in photo_ids else file for file in group.files
                ]
                redundant_ids = (
                    () if files[0].is_rejected else [id_ for id_ in group.redundant_ids if id_ not in photo_ids]
                )
                groups[index] = replace(group, files=tuple(files), redundant_ids=tuple(redundant_ids))
        return replace(self, groups=tuple(groups))


def select_redundant_ids(groups: Iterable[DuplicateGroup]) -> frozenset[PhotoId]:
    """Return the photos to reject so that only the best of `groups` remain.

    A photo can be in several groups. A group whose best photo is rejected for an earlier group is skipped, so that
    two groups cannot reject each other's best photo.
    """
    photo_ids: set[PhotoId] = set()
    for group in groups:
        if group.files[0].photo_id not in photo_ids:
            photo_ids.update(group.redundant_ids)
    return frozenset(photo_ids)


def format_byte_count(byte_count: int) -> str:
    """Return a size in decimal units, such as "4.2 MB"."""
    for unit, unit_bytes in (("TB", 10**12), ("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if byte_count >= unit_bytes:
            return f"{byte_count / unit_bytes:.1f} {unit}"
    return format_count(byte_count, "byte")


def format_group_title(group: DuplicateGroup) -> str:
    count = len(group.files)
    if group.kind is not GroupKind.EXACT:
        return f"Burst of {count:,} photos" if group.kind is GroupKind.BURST else f"{count:,} versions of one photo"
    if group.is_confirmed:
        return f"{count:,} identical files, {format_byte_count(group.reclaimable_bytes)} reclaimable"
    return f"{count:,} probably identical files, {format_byte_count(group.reclaimable_bytes)} reclaimable"


def format_file_columns(group: DuplicateGroup, file: DuplicateFile) -> tuple[str, str, str]:
    """Return the size, the pixel size and the notes of `file`."""
    offline_note = "offline, unconfirmed" if group.kind is GroupKind.EXACT else "offline"
    notes = {"best": file is group.files[0], "rejected": file.is_rejected, offline_note: file.is_offline}
    notes["link"] = file.is_link
    return (
        "" if file.byte_count is None else format_byte_count(file.byte_count),
        "{} \N{MULTIPLICATION SIGN} {}".format(*file.pixel_size) if file.pixel_size else "",
        ", ".join(note for note, applies in notes.items() if applies),
    )


def format_report_summary(report: DuplicateReport) -> str:
    counts = Counter(group.kind for group in report.groups)
    parts = {
        GroupKind.EXACT: f"{format_count(counts[GroupKind.EXACT], 'group')} of identical files "
        f"({format_byte_count(report.reclaimable_bytes)} reclaimable)",
        GroupKind.COPIES: f"{format_count(counts[GroupKind.COPIES], 'photo')} in several versions",
        GroupKind.BURST: format_count(counts[GroupKind.BURST], "burst"),
    }
    return f"Found {', '.join(text for kind, text in parts.items() if counts[kind]) or 'no duplicates'}."
