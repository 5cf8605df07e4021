"""Writers for copies of the photos, in a directory or a zip archive."""

import shutil
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from geotagger_desktop.export.copies import build_copies
from geotagger_desktop.export.file_names import FileNameAllocator
from geotagger_desktop.export.job import ExportJob
from geotagger_desktop.metadata.listing import list_files
from geotagger_desktop.model.file_names import sanitize_file_name


def write_directory(job: ExportJob, output: Path) -> None:
    output.mkdir()
    for name, content in _iter_output_files(job):
        path = output / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, path)
        else:
            path.write_bytes(content)


def write_zip(job: ExportJob, output: Path) -> None:
    with zipfile.ZipFile(output, "x", strict_timestamps=False) as archive:  # Uncompressed, as photos are.
        for name, content in _iter_output_files(job):
            if isinstance(content, Path):
                archive.write(content, name)
            else:
                archive.writestr(name, content)


def _iter_output_files(job: ExportJob) -> Iterator[tuple[str, bytes | Path]]:
    """Yield the relative path and the content of each copy and sidecar, and count the exported photos."""
    allocator = FileNameAllocator(job.options.subdirectories)
    listed_files = list_files(file.path for item in job.items for file in item.photo.files)
    for item, copies in job.map_items(job.items, partial(build_copies, job=job, listed_files=listed_files)):
        stem = allocator.allocate_path(item)
        for index, copy in enumerate(copies):
            name = f"{stem}.{sanitize_file_name(copy.suffix)}"
            if any(copy.suffix.lower() == earlier.suffix.lower() for earlier in copies[:index]):
                name = f"{allocator.allocate_path(item)}.{sanitize_file_name(copy.suffix)}"
            yield name, copy.content
            if copy.sidecar:
                # IMG.xmp is the one name that Lightroom reads, and only one file can have it.
                is_first_sidecar = not any(earlier.sidecar for earlier in copies[:index])
                yield f"{stem if is_first_sidecar else name}.xmp", copy.sidecar
        job.report.exported_count += 1
