"""The stored form of every pack: a flat directory of NumPy arrays, and a manifest that lists them."""

import hashlib
import math
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Struct, field

from geotagger_desktop.model.errors import format_error
from geotagger_desktop.packs.columns import Array, RaggedArray, StringTable
from geotagger_desktop.packs.errors import CorruptPackError, PackReadError, PackVersionError

FORMAT_VERSION = 1
MANIFEST_NAME = "manifest.json"
MAX_MANIFEST_BYTES = 1 << 20

type Column = Array | RaggedArray | StringTable
type FileName = Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]{0,120}\.(npy|ann)\Z")]


class PackMetadata(Struct, frozen=True, kw_only=True):
    """The descriptive part of a manifest."""

    kind: str = field(name="kind")
    name: str = field(name="name")
    licence: str = field(name="licence")
    credits: tuple[str, ...] = field(default=(), name="credits")
    descriptors: dict[str, int] = field(default_factory=dict, name="descriptors")
    """The version of each descriptor whose vectors the pack contains."""
    details: dict[str, Any] = field(default_factory=dict, name="details")
    """Small values that are specific to the pack's kind."""


class Checksum(Struct, frozen=True):
    size: Annotated[int, msgspec.Meta(ge=0)] = field(name="size")
    sha256: str = field(name="sha256")

    @classmethod
    def from_file(cls, path: Path) -> Checksum:
        with path.open("rb") as file:
            return cls(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class _ManifestHeader(Struct, frozen=True):
    format_version: int = field(name="format_version")


class Manifest(_ManifestHeader, frozen=True):
    metadata: PackMetadata = field(name="about")
    files: dict[FileName, Checksum] = field(name="files")

    @classmethod
    def parse(cls, data: bytes) -> Manifest:
        try:
            version = msgspec.json.decode(data, type=_ManifestHeader).format_version
            if version > FORMAT_VERSION:
                raise PackVersionError(version)
            return msgspec.json.decode(data, type=cls)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise CorruptPackError("the manifest", str(error)) from error

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.values())


def write_pack(directory: Path, metadata: PackMetadata, columns: Mapping[str, Column]) -> None:
    """Write a complete pack to `directory`, replacing any pack that is there."""
    if (directory / MANIFEST_NAME).exists():
        shutil.rmtree(directory)
    write_columns(directory, columns)
    write_manifest(directory, metadata)


def write_columns(directory: Path, columns: Mapping[str, Column]) -> None:
    """Write each column as `NAME.npy`, or a ragged one as `NAME.values.npy` and `NAME.starts.npy`."""
    directory.mkdir(parents=True, exist_ok=True)
    for name, column in columns.items():
        array = column.utf8 if isinstance(column, StringTable) else column
        if isinstance(array, RaggedArray):
            write_columns(directory, {f"{name}.values": array.values, f"{name}.starts": array.starts})
        else:
            np.save(directory / f"{name}.npy", array, allow_pickle=False)


def write_manifest(directory: Path, metadata: PackMetadata) -> None:
    """Write the manifest, with the checksum of every other file in `directory`."""
    files = {path.name: Checksum.from_file(path) for path in sorted(directory.iterdir()) if path.name != MANIFEST_NAME}
    manifest = msgspec.json.encode(Manifest(FORMAT_VERSION, metadata, files))
    (directory / MANIFEST_NAME).write_bytes(msgspec.json.format(manifest) + b"\n")


class PackDirectory(Mapping[str, Array]):
    """A pack's read-only arrays by name. Each is memory-mapped on first use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._arrays: dict[str, Array] = {}
        try:
            self.manifest = Manifest.parse((path / MANIFEST_NAME).read_bytes())
            for name, expected in self.manifest.files.items():
                if (path / name).stat().st_size != expected.size:
                    raise CorruptPackError(name, f"its size is not {expected.size:,} bytes")
        except OSError as error:
            raise PackReadError(Path(error.filename or path).name, format_error(error)) from error
        self.metadata = self.manifest.metadata

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            if name not in self:
                raise KeyError(name)
            try:
                # A plain view is several times faster to index than numpy's memmap class.
                self._arrays[name] = np.asarray(np.lib.format.open_memmap(self.path / f"{name}.npy", mode="r"))
            except (OSError, ValueError) as error:
                raise CorruptPackError(f"{name}.npy", format_error(error)) from error
        return self._arrays[name]

    def __contains__(self, name: object) -> bool:
        return f"{name}.npy" in self.manifest.files

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".npy") for name in self.manifest.files if name.endswith(".npy"))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def get_ragged(self, name: str) -> RaggedArray:
        return RaggedArray(self[f"{name}.values"], self[f"{name}.starts"])

    def get_strings(self, name: str) -> StringTable:
        return StringTable(self.get_ragged(name))

    def get_group(self, prefix: str) -> dict[str, Array]:
        """Return the arrays named `prefix.NAME`, by NAME."""
        return {name.removeprefix(f"{prefix}."): self[name] for name in self if name.startswith(f"{prefix}.")}

    def verify_checksums(self, max_bytes: float = math.inf) -> None:
        """Raise `CorruptPackError` if a file has changed.

        A file larger than `max_bytes` is read only if it was modified after the manifest.
        """
        manifest_time_ns = (self.path / MANIFEST_NAME).stat().st_mtime_ns
        for name, expected in self.manifest.files.items():
            path = self.path / name
            if (expected.size <= max_bytes or path.stat().st_mtime_ns > manifest_time_ns) and Checksum.from_file(
                path
            ) != expected:
                raise CorruptPackError(name, "its checksum is wrong")
