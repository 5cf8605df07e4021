"""The stages of one export: clock correction, redaction and writing."""

__lazy_modules__ = ["geotagger_desktop.services.export.zone_inference"]

import logging
import os
from collections.abc import Sequence
from copy import replace
from functools import partial
from pathlib import Path

from geotagger_desktop.export.formats.registry import get_format_writer
from geotagger_desktop.export.items import ExportItem, build_export_items, reveals_private_place
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.export.redaction import PlaceRedactor
from geotagger_desktop.export.staging import stage_output
from geotagger_desktop.geolocation.corrected_times import build_clock_edits
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.errors import format_error
from geotagger_desktop.model.export import (
    EXPORT_FORMATS,
    DestinationWriteError,
    EmptyExportError,
    ExportOptions,
    ExportReport,
)
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import REJECTED, Metadata
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.text import format_count
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.capture_times import correct_and_sort, find_clock_corrections
from geotagger_desktop.services.export.former_metadata import read_former_metadata
from geotagger_desktop.services.export.locator_context import ContextLoader
from geotagger_desktop.services.export.pack_keywords import PackKeywordDetector
from geotagger_desktop.services.export.selection import PhotoSelection
from geotagger_desktop.services.export.zone_inference import infer_private_photos
from geotagger_desktop.services.offline_maps import OfflineMapService
from geotagger_desktop.tagging.vocabulary import Vocabulary
from geotagger_desktop.userdata.private_zones import PrivateZones
from geotagger_desktop.userdata.settings import load_settings

logger = logging.getLogger(__name__)

NEUTRAL_TITLE = "Photos"


class Exporter:
    """Exports one selection, once."""

    def __init__(
        self, context: ServiceContext, selection: PhotoSelection, options: ExportOptions, progress: ProgressCallback
    ) -> None:
        self._context = context
        self._options = options
        self._progress = progress
        # An unreadable sidecar may be the one that clears the position.
        self._photos = [photo for photo in selection.photos if photo.is_readable]
        self._loader = ContextLoader(context, selection)
        self._report = ExportReport(notes=list(selection.notes), failures=list(dict.fromkeys(selection.failures)))
        self._zones = PrivateZones() if options.strip_location else load_settings(context.store, PrivateZones)
        self._are_zones_ignored = options.ignore_private_zones and bool(self._zones.zones)
        if options.ignore_private_zones:
            self._zones = PrivateZones()
        content_words = Vocabulary(context.world.get_part("vocabulary")).row_by_name
        self._redactor = PlaceRedactor(context.world, content_words, PackKeywordDetector(context).is_locating_keyword)

    def write_output(self, format_name: str, title: str, destination: Path) -> ExportReport:
        """Write the photos to `destination` atomically, and return the report."""
        export_format, report = EXPORT_FORMATS[format_name], self._report
        if export_format.omits_rejected and not self._options.include_rejected:
            self._exclude_rejected_photos()
        items = self._build_items()
        if export_format.has_title and reveals_private_place(title, items, self._redactor):
            report.notes.append(f'The title is "{NEUTRAL_TITLE}", since "{title}" may reveal a private place.')
            title = NEUTRAL_TITLE
        logger.info("Exporting %d photos as %s to %s", len(items), format_name, destination)
        world, process_pool = self._context.world, self._context.decoder_pool
        map_paths = [each.path for each in OfflineMapService(self._context).list_maps()]
        try:
            with stage_output(Path(os.path.realpath(destination)), is_directory=not export_format.suffix) as output:
                if items:
                    job = ExportJob(
                        title,
                        items,
                        self._options,
                        world,
                        process_pool,
                        output.parent,
                        self._progress,
                        report,
                        map_paths,
                    )
                    get_format_writer(format_name)(job, output)
                if not report.exported_count:
                    raise EmptyExportError(report)
        except OSError as error:
            raise DestinationWriteError(destination, format_error(error)) from error
        return report

    def _exclude_rejected_photos(self) -> None:
        """Omit the rejected photos from the output. They remain evidence for clocks and private zones."""
        photos = [photo for photo in self._photos if photo.metadata.rating != REJECTED]
        if rejected_count := len(self._photos) - len(photos):
            self._report.notes.append(f"Left out {format_count(rejected_count, 'rejected photo')}.")
        self._photos = photos

    def _build_items(self) -> list[ExportItem]:
        """Return the redacted items in chronological order, with corrected capture times."""
        evidence = self._loader.load_clock_context()
        corrections = find_clock_corrections(self._context, evidence, self._photos, self._progress)
        self._report_clock_corrections(evidence.photos, corrections)
        private_locations: dict[PhotoId, Location] = {}
        unsafe_video_ids: set[PhotoId] = set()
        if self._zones.zones:
            private_locations, unsafe_video_ids = infer_private_photos(
                self._context, self._zones, self._photos, self._loader, corrections, self._progress
            )
        photos = correct_and_sort(self._photos, evidence, corrections)
        listed_files = list_files(
            file.path
            for photo in photos
            if photo.id in private_locations or self._needs_former_metadata(photo.metadata)
            for file in photo.files
        )
        read_former = partial(read_former_metadata, listed_files=listed_files)
        gazetteer, correct_places = self._context.world.gazetteer, self._context.geocode_cache.correct_places
        items = build_export_items(
            photos, self._is_private, private_locations, read_former, gazetteer, correct_places, self._redactor
        )
        self._report_privacy(items)
        return [replace(item, drops_data_streams=True) if item.photo.id in unsafe_video_ids else item for item in items]

    def _is_private(self, metadata: Metadata) -> bool:
        return self._options.strip_location or self._zones.is_private(metadata)

    def _needs_former_metadata(self, metadata: Metadata) -> bool:
        """Return True for a private position, and for one that a user set, which may have replaced another."""
        location = metadata.location
        return (location is not None and location.origin is LocationOrigin.USER) or self._is_private(metadata)

    def _report_clock_corrections(
        self, evidence_photos: Sequence[Photo], corrections: Sequence[ClockCorrection]
    ) -> None:
        edits = build_clock_edits(evidence_photos, corrections)
        if corrected_paths := [photo.path for photo in self._photos if photo.id in edits]:
            self._report.corrected_paths = corrected_paths
            self._report.clock_corrections = corrections
            photo_count = format_count(len(corrected_paths), "photo")
            self._report.notes.append(f"Corrected the time of {photo_count} for a wrong camera clock.")

    def _report_privacy(self, items: Sequence[ExportItem]) -> None:
        if self._are_zones_ignored:
            self._report.notes.append("Private zones were ignored, so do not share this export.")
        private_count = sum(bool(item.private_metadata) and not item.metadata.location for item in items)
        if private_count and not self._options.strip_location:
            photo_count = format_count(private_count, "photo")
            self._report.notes.append(f"Left out the place of {photo_count} with a cleared or private position.")
