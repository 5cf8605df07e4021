"""The downloadable image encoders."""

__lazy_modules__ = [
    "geotagger_desktop.services.refinement",
    "geotagger_desktop.services.scope",
    "geotagger_desktop.net.download",
    "geotagger_desktop.net.hub",
]

from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.features.checkpoint import get_weights_path, has_weights
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, LARGE_ENCODER, EncoderSpec
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.net.download import download_file
from geotagger_desktop.net.hub import get_hub_url
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.refinement import has_refinable_photos
from geotagger_desktop.services.scope import Scope


@dataclass(eq=False)
class EncoderOfflineError(GeotaggerError):
    template = "the encoder cannot be downloaded in offline mode"


class EncoderService:
    """Reports and downloads the weights of the encoder `spec`."""

    def __init__(self, context: ServiceContext, spec: EncoderSpec = BASE_ENCODER) -> None:
        self._context = context
        self.spec = spec

    @property
    def large(self) -> EncoderService:
        """The service of the optional large encoder, which `Workspace.refine` uses once it is installed."""
        return EncoderService(self._context, LARGE_ENCODER)

    @property
    def directory(self) -> Path:
        """The directory of the weights."""
        return self._context.directories.models

    @property
    def download_size(self) -> int:
        """The number of bytes that `download` fetches."""
        return self.spec.checkpoint.download_size

    @property
    def is_offline(self) -> bool:
        """Whether downloads are disabled."""
        return self._context.offline

    def is_installed(self) -> bool:
        return has_weights(self.directory, self.spec)

    def should_offer_large(self, scope: Scope) -> bool:
        """Return True if only the base encoder is installed, and the large one would run on a photo of `scope`."""
        uses_base_encoder = EvidenceKind.PIXELS in scope.options.evidence and has_weights(self.directory)
        return uses_base_encoder and not self.large.is_installed() and has_refinable_photos(scope)

    def download(self, progress: ProgressCallback = null_progress) -> None:
        """Download the image encoder's part of the checkpoint. An interrupted download is resumed."""
        if self.is_offline:
            raise EncoderOfflineError
        checkpoint = self.spec.checkpoint
        download_file(
            f"{get_hub_url()}/{checkpoint.repository}/resolve/{checkpoint.revision}/{checkpoint.file_name}",
            get_weights_path(self.directory, self.spec),
            progress,
            max_bytes=checkpoint.download_size,
            sha256=checkpoint.sha256,
            ranges=checkpoint.byte_ranges,
            stage="Downloading the encoder",
        )
