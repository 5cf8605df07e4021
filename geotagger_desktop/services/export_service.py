"""`ExportService`: the one export path of the command, the window and the API."""

import os
from collections.abc import Iterable
from copy import replace
from pathlib import Path

from geotagger_desktop.model.errors import InvalidValueError
from geotagger_desktop.model.export import (
    EXPORT_FORMATS,
    MAX_SIZE_RANGE,
    DestinationInsideSourceError,
    ExportOptions,
    ExportReport,
    SubdirectoryLayout,
    infer_export_format,
)
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.collection_service import CollectionService
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.exporter import Exporter
from geotagger_desktop.services.export.selector import PhotoSelector
from geotagger_desktop.services.tracks import load_added_tracks, read_given_track

DEFAULT_OPTIONS = ExportOptions()


class ExportService:
    """Writes photos as copies, a gallery, a map or a table, without private positions and unaccepted estimates."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def export(
        self,
        destination: str | os.PathLike[str],
        *,
        directory: str | os.PathLike[str] | None = None,
        collection: str | None = None,
        query: Query | None = None,
        photo_ids: Iterable[PhotoId] | None = None,
        options: ExportOptions = DEFAULT_OPTIONS,
        title: str | None = None,
        tracks: Iterable[Track | str | os.PathLike[str]] = (),
        include_pending: bool = False,
        progress: ProgressCallback = null_progress,
    ) -> ExportReport:
        """Export the photos that match all of `directory`, `collection`, `query` and `photo_ids` that are given.

        If the export fails or is cancelled, nothing is left at `destination`.

        Args:
            destination: A path that does not exist or, for a format that is a directory, an empty directory.
            directory: The root of a directory tree. Without it, all photos that the library knows are searched.
            collection: The name of a collection.
            query: Its dates are compared with the clock-corrected capture times.
            photo_ids: Ids from a workspace or a collection.
            options: The format, the image size and the privacy settings.
            title: Of a gallery, KMZ or GPX. The default is the name of `collection` or `directory`.
            tracks: Evidence for clock errors and private zones, in addition to the tracks beside the photos.
            include_pending: Export the photos with their unsaved edits.
            progress: May raise `CancelledError`.

        Raises:
            InvalidValueError: `options` is invalid.
            DestinationExistsError: `destination` is in use.
            EmptyExportError: No photo matched, or none could be written.
        """
        destination = Path(destination)
        root = None if directory is None else Path(directory).resolve()
        format_name = _validate_options(options, destination)
        if root and not EXPORT_FORMATS[format_name].suffix and root in Path(os.path.realpath(destination)).parents:
            raise DestinationInsideSourceError(destination, root)
        source = None if collection is None else CollectionService(self._context).get_collection(collection)
        loaded_tracks = [track if isinstance(track, Track) else read_given_track(Path(track)) for track in tracks]
        loaded_tracks += load_added_tracks(self._context, root, {track.path for track in loaded_tracks})
        selector = PhotoSelector(self._context, progress, include_pending=include_pending, tracks=loaded_tracks)
        selection = selector.select_photos(root, source, query, photo_ids)
        title = title or (source.name if source else root.name if root else destination.stem)
        options = replace(options, subdirectories=SubdirectoryLayout(options.subdirectories))
        return Exporter(self._context, selection, options, progress).write_output(format_name, title, destination)


def _validate_options(options: ExportOptions, destination: Path) -> str:
    """Return the name of the format, or raise `InvalidValueError`."""
    format_name = options.format or infer_export_format(destination)
    if format_name is None or format_name not in EXPORT_FORMATS:
        raise InvalidValueError("format", format_name or destination.suffix, f"use one of {', '.join(EXPORT_FORMATS)}")
    if options.strip_location and EXPORT_FORMATS[format_name].is_map:
        raise InvalidValueError("format", format_name, "it is a list of positions, so they cannot be stripped from it")
    if options.max_size is not None and not MAX_SIZE_RANGE[0] <= options.max_size <= MAX_SIZE_RANGE[1]:
        raise InvalidValueError("max_size", options.max_size, "it must be {} to {} pixels".format(*MAX_SIZE_RANGE))
    if options.subdirectories not in SubdirectoryLayout:
        raise InvalidValueError("subdirectories", options.subdirectories, f"use one of {', '.join(SubdirectoryLayout)}")
    return format_name
