"""The input of a format writer."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.export.items import ExportItem
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, format_error
from geotagger_desktop.model.export import ExportOptions, ExportReport
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.text import format_count
from geotagger_desktop.packs.world import WorldPack
from geotagger_desktop.util.process_pool import ProcessPool, get_core_count


@dataclass(frozen=True, slots=True)
class ExportJob:
    """The redacted items of one export and the resources to write them. A writer updates `report`."""

    title: str
    items: Sequence[ExportItem]
    options: ExportOptions
    world: WorldPack
    process_pool: ProcessPool
    temp_directory: Path
    progress: ProgressCallback
    report: ExportReport
    street_map_paths: Sequence[Path]

    def select_located_items(self) -> list[tuple[ExportItem, Location]]:
        """Return the items that have a position, and add the number of the others to the report's notes."""
        located_items = [(item, location) for item in self.items if (location := item.metadata.location)]
        if omitted_count := len(self.items) - len(located_items):
            photo_count = format_count(omitted_count, "photo")
            self.report.notes.append(f"Left out {photo_count} whose position is unknown or private.")
        return located_items

    def map_items[T](
        self, items: Sequence[ExportItem], function: Callable[[ExportItem], T]
    ) -> Iterator[tuple[ExportItem, T]]:
        """Yield each item with the result of `function`, in order, computed by a thread pool with bounded prefetch.

        An item that raises `GeotaggerError` or `OSError` is added to the report's failures and skipped.
        """
        prefetch_count = 2 * get_core_count()
        executor = ThreadPoolExecutor(prefetch_count)
        futures: deque[Future[T]] = deque()
        try:
            for index, item in enumerate(items):
                self.progress("Exporting", index, len(items))
                unsubmitted_items = items[index + len(futures) : index + prefetch_count]
                futures += (executor.submit(function, next_item) for next_item in unsubmitted_items)
                try:
                    result = futures.popleft().result()
                except (GeotaggerError, OSError) as error:
                    self.report.failures.append(FileFailure(item.photo.path, format_error(error)))
                else:
                    yield item, result
        finally:
            executor.shutdown(cancel_futures=True)
