"""Builds a pack archive: imports the references, extracts their features, and writes the zip. It can be resumed."""

__lazy_modules__ = ["geotagger_desktop.packs.extraction", "geotagger_desktop.packs.shards"]

import importlib
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from geotagger_desktop.features.checkpoint import has_weights
from geotagger_desktop.features.descriptors import DESCRIPTORS, get_descriptor_versions
from geotagger_desktop.model.arrays import EMBEDDING, GIST
from geotagger_desktop.model.encoder_spec import ENCODERS
from geotagger_desktop.model.errors import FileFailure, GeotaggerError, InvalidValueError, format_error
from geotagger_desktop.model.packs import BuildConfig, BuildResult, parse_service_name
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net import commons
from geotagger_desktop.net.client import HttpClient
from geotagger_desktop.packs.archive import zip_pack
from geotagger_desktop.packs.builder import DescriptorMatrix, write_reference_pack
from geotagger_desktop.packs.extraction import ReferenceExtractor
from geotagger_desktop.packs.format import MANIFEST_NAME, PackMetadata
from geotagger_desktop.packs.reference_pack import COMMUNITY_KIND
from geotagger_desktop.packs.references import ImportFilter, ReferencePhoto, summarize_licenses
from geotagger_desktop.packs.shards import ShardExtractor
from geotagger_desktop.packs.sources.areas import parse_area
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.packs.sources import PackSourceSettings, SourceImporter
from geotagger_desktop.userdata.settings import load_settings
from geotagger_desktop.util.atomic_files import fsync_path

UNKNOWN_LICENSE = "not stated"


@dataclass(eq=False)
class EmptySourceError(GeotaggerError):
    sources: Sequence[str]
    first_failure: FileFailure | None

    def __str__(self) -> str:
        return f"Found no located photos for a pack in {', '.join(self.sources)}. {self.first_failure or ''}".rstrip()


@dataclass(eq=False)
class OutputExistsError(GeotaggerError):
    template = "{path} exists and is not a pack, so it is not replaced."
    path: Path


@dataclass(eq=False)
class BuildLockedError(GeotaggerError):
    template = "{path} is being built by another command."
    path: Path


@dataclass(eq=False)
class DaskMissingError(GeotaggerError):
    template = "A cluster needs Dask: install geotagger-desktop[cluster]."


@dataclass(eq=False)
class ClusterConnectionError(GeotaggerError):
    template = "The cluster at {address} cannot be reached: {cause}"
    address: str
    cause: str


def build_pack_archive(
    context: ServiceContext, config: BuildConfig, output_path: Path, progress: ProgressCallback
) -> BuildResult:
    """Build the zip `output_path`. Intermediate files stay in `output_path.unfinished` until the build succeeds."""
    import_filter = ImportFilter(
        parse_area(config.area, context.world.gazetteer) if config.area else None, config.limit
    )
    _check_output_path(output_path)
    descriptor_names = _select_descriptors(context.directories.models, config.descriptor_names)
    settings = load_settings(context.store, PackSourceSettings)
    contact = settings.contact if "commons" in map(parse_service_name, config.sources) else ""
    with (
        _lock_work_directory(output_path) as work_directory,
        HttpClient(interval=commons.INTERVAL_SECONDS, contact=contact, progress=progress) as client,
    ):
        importer = SourceImporter(context, settings, config.flickr_key, import_filter, client, work_directory, progress)
        results = [importer.import_source(source) for source in config.sources]
        references = _deduplicate_urls([reference for result in results for reference in result.references])
        failures = [failure for result in results for failure in result.failures]
        if not references:
            for response_path in work_directory.glob("*.json"):  # An empty response must not be replayed.
                response_path.unlink()
            raise EmptySourceError(config.sources, failures[0] if failures else None)
        matrices: dict[str, DescriptorMatrix] = {}
        if descriptor_names and any(reference.file or reference.url for reference in references):
            shard_extractor = ShardExtractor(descriptor_names, context.directories.models)
            extractor = ReferenceExtractor(references, shard_extractor, work_directory, progress)
            with _open_executor(config.cluster_address) as (executor, max_running):
                extractor.run_shards(client, executor, max_running)
            matrices, references = extractor.collect_matrices(), extractor.references
            failures += extractor.failures
        source_licenses = summarize_licenses(result.license_name for result in results)
        metadata = PackMetadata(
            kind=COMMUNITY_KIND,
            name=config.name,
            licence=config.license_name or source_licenses or UNKNOWN_LICENSE,
            credits=tuple(dict.fromkeys([*config.credits, *(line for result in results for line in result.credits)])),
            descriptors=get_descriptor_versions(matrices),
        )
        pack_directory, archive = work_directory / "pack", work_directory / "pack.zip"
        shutil.rmtree(pack_directory, ignore_errors=True)
        write_reference_pack(pack_directory, metadata, references, matrices, progress)
        zip_pack(pack_directory, archive, progress)
        fsync_path(archive)
        archive.replace(output_path)
    return BuildResult(len(references), tuple(matrices), metadata.licence, failures)


def _check_output_path(path: Path) -> None:
    if path.exists():
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
            if {MANIFEST_NAME, "lats.npy"} <= set(archive.namelist()):
                return
        raise OutputExistsError(path)


def _select_descriptors(models_directory: Path, names: Sequence[str] | None) -> tuple[str, ...]:
    if names is None:
        return (GIST, EMBEDDING) if has_weights(models_directory) else (GIST,)
    for name in names:
        if name not in DESCRIPTORS:
            raise InvalidValueError("descriptor", name, f"expected one of {', '.join(DESCRIPTORS)}")
        if name in ENCODERS and not has_weights(models_directory, ENCODERS[name]):
            raise InvalidValueError("descriptor", name, "it needs the encoder, which `geotagger encoder` downloads")
    return tuple(dict.fromkeys(names))


def _deduplicate_urls(references: list[ReferencePhoto]) -> list[ReferencePhoto]:
    """Return one reference per URL, since overlapping areas yield some photos twice."""
    return list({reference.url or row: reference for row, reference in enumerate(references)}.values())


@contextmanager
def _lock_work_directory(output_path: Path) -> Iterator[Path]:
    """Yield a directory beside `output_path`, where cluster workers can read it. It is kept only to resume a build."""
    work_directory = output_path.absolute().with_name(f"{output_path.name}.unfinished")
    work_directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(work_directory / ".lock").acquire(timeout=0)
    except Timeout as error:
        raise BuildLockedError(output_path) from error
    is_finished = False
    try:
        with lock:
            yield work_directory
        is_finished = True
    finally:
        if is_finished or all(path.name == ".lock" for path in work_directory.iterdir()):
            shutil.rmtree(work_directory, ignore_errors=True)


@contextmanager
def _open_executor(cluster_address: str) -> Iterator[tuple[Executor, int]]:
    """Yield an executor for shards, and the number of shards to keep submitted to it."""
    if not cluster_address:
        with ThreadPoolExecutor(1) as executor:  # One shard uses all cores.
            yield executor, 2
        return
    try:
        distributed = importlib.import_module("distributed")  # An optional dependency.
    except ImportError as error:
        raise DaskMissingError from error
    try:
        client = distributed.Client(cluster_address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterConnectionError(cluster_address, format_error(error)) from error
    with client:
        yield client.get_executor(pure=False), 2 * max(1, sum(client.nthreads().values()))
