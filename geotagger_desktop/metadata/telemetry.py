"""Collecting every position that a clip's telemetry discloses."""

from pathlib import Path

from geotagger_desktop.metadata.companion_names import SRT_SUFFIXES, find_companion_file
from geotagger_desktop.metadata.containers.boxes import index_boxes, iter_boxes
from geotagger_desktop.metadata.containers.byte_source import open_file_slice
from geotagger_desktop.metadata.dji_subtitles import iter_srt_fixes
from geotagger_desktop.metadata.telemetry_tracks import iter_track_fixes
from geotagger_desktop.metadata.values import is_valid_position
from geotagger_desktop.model.location import Point


def read_telemetry_positions(path: Path) -> list[Point]:
    """Return the distinct positions in the telemetry tracks of the clip at `path` and in its SRT file.

    Current fixes come first, in recording order. Home points and positions recorded without a lock follow, because
    they disclose a location too. Raises OSError, or GeotaggerError past a limit.
    """
    with open_file_slice(path) as data:
        fixes = dict.fromkeys(iter_track_fixes(data, index_boxes(iter_boxes(data)).get(b"moov")))
    if srt_path := find_companion_file(path, SRT_SUFFIXES):
        with open_file_slice(srt_path) as data:
            fixes |= dict.fromkeys(iter_srt_fixes(data))
    ordered_fixes = sorted(fixes, key=lambda fix: not fix.is_current)
    return list(dict.fromkeys(Point(fix.lat, fix.lon) for fix in ordered_fixes if is_valid_position(fix.lat, fix.lon)))
