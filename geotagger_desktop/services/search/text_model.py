"""Downloading the text encoder, and loading it on first use."""

__lazy_modules__ = [
    "geotagger_desktop.features.text_encoder",
    "geotagger_desktop.net.download",
    "geotagger_desktop.net.hub",
]

from functools import cached_property, lru_cache

from geotagger_desktop.features.text_checkpoint import TEXT_ENCODER, TextEncoderSpec
from geotagger_desktop.features.text_encoder import TextEncoder, install_text_encoder
from geotagger_desktop.model.arrays import FloatArray
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.net.download import download_file
from geotagger_desktop.net.hub import get_hub_url
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.encoder_service import EncoderOfflineError
from geotagger_desktop.util.atomic_files import remove_temp_file


class TextModel:
    def __init__(self, context: ServiceContext, spec: TextEncoderSpec = TEXT_ENCODER) -> None:
        self._context, self.spec = context, spec
        self._directory = spec.get_directory(context.directories.models)
        self.embed_text = lru_cache(maxsize=256)(self._embed_text)

    def is_installed(self) -> bool:
        return self._directory.is_dir()

    def download(self, progress: ProgressCallback) -> None:
        if self.is_installed():
            return
        if self._context.offline:
            raise EncoderOfflineError
        weights_path, tokenizer_path = (
            self._directory.with_name(f"{self._directory.name}.{suffix}") for suffix in ("bin", "json")
        )
        for part, path in ((self.spec.tokenizer, tokenizer_path), (self.spec.weights, weights_path)):
            download_file(
                f"{get_hub_url()}/{part.repository}/resolve/{part.revision}/{part.file_name}",
                path,
                progress,
                max_bytes=part.download_size,
                sha256=part.sha256,
                ranges=part.byte_ranges,
                stage="Downloading the text encoder",
            )
        progress("Compressing the text encoder", 0, 0)
        if not self.is_installed():  # Another process may have been waiting for the same download.
            install_text_encoder(weights_path, tokenizer_path, self._directory)
        remove_temp_file(weights_path)
        remove_temp_file(tokenizer_path)

    def _embed_text(self, text: str) -> FloatArray:
        return self._encoder.embed_text(text)

    @cached_property
    def _encoder(self) -> TextEncoder:
        return TextEncoder(self._context.directories.models, self.spec)
