"""Packs of reference photos."""

__lazy_modules__ = [
    "geotagger_desktop.evaluation.report",
    "geotagger_desktop.evaluation.runner",
    "geotagger_desktop.net",
    "geotagger_desktop.packs.registry",
    "geotagger_desktop.packs.sources.areas",
    "geotagger_desktop.packs.sources.commons",
    "geotagger_desktop.services.packs.builder",
    "geotagger_desktop.services.packs.downloads",
    "geotagger_desktop.services.packs.sources",
]

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from geotagger_desktop.evaluation.report import is_plotting_available, write_report
from geotagger_desktop.evaluation.runner import evaluate_pack
from geotagger_desktop.model.errors import FileFailure, GeotaggerError
from geotagger_desktop.model.evaluation import EvaluationPlan, ReportSection
from geotagger_desktop.model.location import Bounds, Location, LocationOrigin
from geotagger_desktop.model.packs import AreaInfo, BuildConfig, BuildResult, PackInfo
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.net import commons
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.registry import open_archive, to_directory_name
from geotagger_desktop.packs.sources.areas import compute_size_km, get_center
from geotagger_desktop.packs.sources.commons import MAX_AREA_KM
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.packs.builder import build_pack_archive
from geotagger_desktop.services.packs.downloads import download_photo, install_pack
from geotagger_desktop.services.packs.sources import PackSourceSettings, format_commons_source, save_contact
from geotagger_desktop.userdata.settings import load_settings


@dataclass(eq=False)
class NoApplicableMethodError(GeotaggerError):
    descriptor_names: tuple[str, ...]

    def __str__(self) -> str:
        names = ", ".join(self.descriptor_names) or "none"
        return f"These methods need descriptors or tags that the pack lacks. Its descriptors: {names}"


class PackService:
    """Builds, installs, lists and evaluates community packs. Names are matched ignoring case and punctuation."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def list_packs(self) -> list[PackInfo]:
        """Return the installed packs that can be opened."""
        return [_summarize_pack(pack) for pack in self._context.pack_registry.list_packs()]

    def list_corrupt_packs(self) -> dict[str, str]:
        """Return the error message of each installed pack that cannot be opened, by name."""
        return self._context.pack_registry.list_corrupt_packs()

    def has_pack(self, name: str) -> bool:
        return self._context.pack_registry.has_pack(name)

    def get_pack(self, name: str) -> PackInfo:
        return _summarize_pack(self._context.pack_registry.get_pack(name))

    def iterate_photo_credits(self, name: str) -> Iterator[str]:
        """Return the author, licence and page of each photo of the pack `name` that has a credit."""
        return filter(None, self._context.pack_registry.get_pack(name).credits)

    def install_pack(
        self, source: str | Path, progress: ProgressCallback = null_progress, *, sha256: str | None = None
    ) -> PackInfo:
        """Install from a path, a URL or `hf://OWNER/REPOSITORY`, replacing any pack of the same name.

        An archive that is invalid or does not match `sha256` raises `GeotaggerError` and changes nothing.
        """
        return _summarize_pack(install_pack(self._context, str(source), progress, sha256))

    def remove_pack(self, name: str) -> None:
        self._context.pack_registry.remove_pack(name)

    def build_pack(
        self, config: BuildConfig, output_path: Path, progress: ProgressCallback = null_progress
    ) -> BuildResult:
        """Write a pack to the zip `output_path`. After an interruption, the same call resumes the build."""
        return build_pack_archive(self._context, config, output_path, progress)

    def install_area(
        self, area: Bounds, name: str, limit: int, progress: ProgressCallback = null_progress
    ) -> tuple[PackInfo, Sequence[FileFailure]]:
        """Build a pack of up to `limit` Wikimedia Commons photos in `area`, and install it."""
        archive = self._context.directories.cache / "packs" / f"{to_directory_name(name)}.zip"
        result = self.build_pack(BuildConfig([format_commons_source(area)], name, limit=limit), archive, progress)
        try:
            return self.install_pack(archive), result.failures
        finally:
            archive.unlink()

    def get_area_info(self, area: Bounds) -> AreaInfo:
        return AreaInfo(*compute_size_km(area), MAX_AREA_KM, commons.INTERVAL_SECONDS)

    def suggest_area_name(self, area: Bounds) -> str:
        """Return the name of the city or region at the center of `area`."""
        center = Location(*get_center(area), LocationOrigin.USER, max(compute_size_km(area)) / 10)
        (place,) = self._context.world.gazetteer.reverse_geocode([center])
        return place.city or next(iter(place.names), "Reference photos")

    def get_contact(self) -> str:
        """Return the email address or user page that is sent to Wikimedia, or an empty string."""
        return load_settings(self._context.store, PackSourceSettings).contact

    def set_contact(self, contact: str) -> None:
        save_contact(self._context, contact)

    def download_photo(self, url: str) -> AbstractContextManager[Path]:
        """Return a context manager for a temporary directory that contains only the photo at `url`."""
        return download_photo(url)

    def evaluate_pack(
        self, source: str, plan: EvaluationPlan, progress: ProgressCallback = null_progress, *, test_source: str = ""
    ) -> list[ReportSection]:
        """Measure the methods of `plan` on the installed pack or zip `source`.

        The queries are the photos of held-out owners, or those of the pack `test_source`.
        """
        with TemporaryDirectory(prefix="geotagger-", ignore_cleanup_errors=True) as temp_directory:
            pack = self._open_pack(source, temp_directory, progress)
            test_pack = self._open_pack(test_source, temp_directory, progress) if test_source else None
            sections = evaluate_pack(pack, plan, self._context.world, Path(temp_directory), progress, test_pack)
        if not sections:
            raise NoApplicableMethodError(pack.descriptor_names)
        return sections

    def write_report(self, sections: Sequence[ReportSection], output_directory: Path) -> bool:
        """Write `report.md` and the tables to `output_directory`. Return True if plots could be written too."""
        write_report(sections, output_directory)
        return is_plotting_available()

    def _open_pack(self, source: str, temp_directory: str, progress: ProgressCallback) -> ReferencePack:
        if Path(source).is_file():
            return open_archive(Path(source), Path(mkdtemp(dir=temp_directory)), progress)
        return self._context.pack_registry.get_pack(source)


def _summarize_pack(pack: ReferencePack) -> PackInfo:
    metadata = pack.directory.metadata
    return PackInfo(
        name=pack.name,
        photo_count=len(pack),
        owner_count=pack.owner_count,
        tag_count=len(pack.tag_keys),
        size_bytes=pack.directory.manifest.size,
        descriptor_names=pack.descriptor_names,
        ignored_descriptor_names=tuple(sorted(metadata.descriptors.keys() - pack.descriptor_names)),
        license_name=metadata.licence,
        credits=metadata.credits,
    )
