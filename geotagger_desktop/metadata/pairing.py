"""Groups the files of one photo, such as RAW+JPEG and Live Photos, by directory, stem and capture time."""

__lazy_modules__ = ["geotagger_desktop.metadata.xmp.keywords", "geotagger_desktop.metadata.xmp.reconciliation"]

import os
from collections.abc import Iterable, Sequence
from datetime import timedelta

from geotagger_desktop.metadata.file_keys import get_photo_key, get_stem_key
from geotagger_desktop.metadata.xmp.keywords import unite_paths
from geotagger_desktop.metadata.xmp.reconciliation import remove_keywords
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.metadata import EMPTY_PLACE, REJECTED, Metadata, Provenance
from geotagger_desktop.model.photo import MediaFile, MediaKind

_DISPLAY_PRIORITIES = {MediaKind.IMAGE: 0, MediaKind.RAW: 1, MediaKind.VIDEO: 2}
_PAIR_TOLERANCE_SECONDS = 2
_LIVE_PHOTO_TOLERANCE_SECONDS = 5  # A Live Photo's clip starts before its still.
_ZONE_STEP_SECONDS, _MAX_UTC_OFFSET_SECONDS = 900, 14 * 3600


def group_files(files: Iterable[MediaFile]) -> list[tuple[MediaFile, ...]]:
    """Return the files of each photo, with the preferred file for display first."""
    files_by_key: dict[tuple[str, str], list[MediaFile]] = {}
    for file in files:
        directory, _, name = str(file.path).rpartition(os.sep)
        files_by_key.setdefault((directory, get_photo_key(name)), []).append(file)
    return [
        group
        for candidates in files_by_key.values()
        for group in (_group_by_capture_time(candidates) if len(candidates) > 1 else [(candidates[0],)])
    ]


def merge_file_metadata(files: Sequence[MediaFile]) -> Metadata:
    """Return the metadata of the photo that consists of `files`.

    Keywords are united, except those that another program removed from any file. A position that the user set or
    cleared precedes a measured one. A rating or a label that another program changed in one file precedes the others.
    For other fields, the first file with a value wins.
    """
    if len(files) == 1:
        return files[0].info.metadata
    views = [file.info.metadata for file in files]
    position_source = min(views, key=_rank_position)
    place_source = next((view for view in (position_source, *views) if view.place), position_source)
    user_keywords = set(unite_paths(view.user_keywords for view in views))
    keywords = unite_paths(view.keywords for view in views)
    provenances = [view.provenance for view in views]
    metadata = Metadata(
        position_source.location,
        next((view.capture_time for view in views if view.capture_time), None),
        keywords,
        next((view.caption for view in views if view.caption), None),
        next((view.title for view in views if view.title), None),
        place_source.place or EMPTY_PLACE,
        Provenance(
            tuple(
                path
                for path in unite_paths(provenance.place_tags for provenance in provenances)
                if path not in user_keywords
            ),
            tuple(
                path
                for path in unite_paths(provenance.content_tags for provenance in provenances)
                if path not in user_keywords
            ),
            tuple(
                path
                for path in unite_paths(provenance.removed_tags for provenance in provenances)
                if path not in keywords
            ),
            place_source.provenance.place,
            position_source.provenance.location_cleared,
        ),
        max((view.rating for view in _select_current_views(files, "rating")), key=_rank_rating),
        next((view.label for view in _select_current_views(files, "label") if view.label), None),
        next((view.creator for view in views if view.creator), None),
        next((view.copyright for view in views if view.copyright), None),
        position_source.altitude_m,
    )
    delisted_paths = unite_paths(file.info.delisted_keywords for file in files)
    return remove_keywords(metadata, delisted_paths, is_rejection=True)


def _select_current_views(files: Sequence[MediaFile], field: str) -> list[Metadata]:
    """Return the metadata of the files in which another program has changed `field`, or else of all `files`."""
    changed_files = [file for file in files if field in file.info.overridden_fields]
    return [file.info.metadata for file in changed_files or files]


def _rank_rating(rating: int) -> float:
    """Order by stars, with a rejection above the one star that darktable gives every file on import."""
    return 1.5 if rating == REJECTED else rating


def _rank_position(view: Metadata) -> int:
    """Return the priority of the position of `view`; the lowest value wins."""
    if view.provenance.location_cleared:
        return 0
    return 1 + (
        LocationOrigin.USER,
        LocationOrigin.MEASURED,
        LocationOrigin.ACCEPTED,
        LocationOrigin.ESTIMATED,
        None,
    ).index(view.location.origin if view.location else None)


def _group_by_capture_time(files: list[MediaFile]) -> list[tuple[MediaFile, ...]]:
    groups: list[list[MediaFile]] = []
    for file in sorted(files, key=lambda file: (bool(file.info.error), _DISPLAY_PRIORITIES[file.info.kind], file.path)):
        if group := next((group for group in groups if _is_same_photo(group[0], file)), None):
            group.append(file)
        else:
            groups.append([file])
    return list(map(tuple, groups))


def _is_same_photo(file: MediaFile, other: MediaFile) -> bool:
    first_time, second_time = file.info.metadata.capture_time, other.info.metadata.capture_time
    kinds = {file.info.kind, other.info.kind}
    if kinds == {MediaKind.IMAGE, MediaKind.RAW} and get_stem_key(file.path.name) != get_stem_key(other.path.name):
        return True  # A Pixel's pair, whose names share the capture time to the millisecond.
    if not first_time or not second_time:
        return first_time == second_time and kinds == {MediaKind.IMAGE, MediaKind.RAW}
    if first_time.precision != second_time.precision or file.path.suffix.lower() == other.path.suffix.lower():
        return False
    if MediaKind.VIDEO in kinds:
        return _measure_time_difference(first_time, second_time) <= _LIVE_PHOTO_TOLERANCE_SECONDS
    # Two scans with the same assigned day or year are distinct photos.
    has_time_of_day = len(kinds) > 1 or first_time.wall_time.time().isoformat() != "00:00:00"
    return (
        has_time_of_day
        and abs((first_time.wall_time - second_time.wall_time).total_seconds()) <= _PAIR_TOLERANCE_SECONDS
    )


def _measure_time_difference(still: CaptureTime, clip: CaptureTime) -> float:
    """Return the time difference in seconds, allowing for a clip that has only UTC and a still with only local time."""
    difference = (still.wall_time - clip.wall_time).total_seconds()
    if still.utc_offset is not None and clip.utc_offset is not None:
        return min(abs(difference), abs(difference - (still.utc_offset - clip.utc_offset).total_seconds()))
    if clip.utc_offset == timedelta(0) and abs(difference) <= _MAX_UTC_OFFSET_SECONDS + _LIVE_PHOTO_TOLERANCE_SECONDS:
        return abs(difference - round(difference / _ZONE_STEP_SECONDS) * _ZONE_STEP_SECONDS)
    return abs(difference)
