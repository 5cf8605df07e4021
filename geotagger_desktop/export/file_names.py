"""Allocating unique relative paths for exported files."""

from collections import Counter
from pathlib import PurePosixPath

from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.export import SubdirectoryLayout
from geotagger_desktop.model.file_names import sanitize_file_name


class FileNameAllocator:
    """Allocates paths that are unique on case-insensitive file systems too."""

    def __init__(self, layout: SubdirectoryLayout) -> None:
        self._layout = layout
        self._use_counts: Counter[str] = Counter()

    def allocate_path(self, item: ExportItem) -> PurePosixPath:
        """Return a new relative path without a suffix, which the files of `item` share. A duplicate is numbered."""
        path = base_path = PurePosixPath(*map(sanitize_file_name, (*self._get_directory_names(item), item.stem)))
        base_key = _fold_path(base_path)
        while self._use_counts[_fold_path(path)]:
            self._use_counts[base_key] += 1
            path = base_path.with_name(f"{base_path.name}-{self._use_counts[base_key]}")
        self._use_counts[_fold_path(path)] = 1
        return path

    def _get_directory_names(self, item: ExportItem) -> list[str]:
        capture_time, place = item.metadata.capture_time, item.metadata.place
        if self._layout is SubdirectoryLayout.DATE:
            return [capture_time.iso_text[: TimePrecision.DAY] if capture_time else "No date"]
        if self._layout is SubdirectoryLayout.PLACE:
            return list(dict.fromkeys(filter(None, (place.country, place.city or place.region)))) or ["No place"]
        return []


def _fold_path(path: PurePosixPath) -> str:
    return str(path).casefold()
