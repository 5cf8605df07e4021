"""Failures of the image encoder, and vectors that do not match their specification."""

from dataclasses import dataclass
from pathlib import Path

from geotagger_desktop.model.errors import GeotaggerError


@dataclass(eq=False)
class EncoderMissingError(GeotaggerError):
    template = 'the encoder "{name}" is not in {directory}; `geotagger encoder` downloads it'
    name: str
    directory: Path


@dataclass(eq=False)
class EncoderCorruptError(GeotaggerError):
    template = 'the weights of the encoder "{name}" in {directory} are corrupt, and must be downloaded again'
    name: str
    directory: Path


@dataclass(eq=False)
class EncoderSelfTestError(GeotaggerError):
    template = 'OpenVINO cannot run the encoder "{name}" correctly on this machine'
    name: str


@dataclass(eq=False)
class DescriptorMismatchError(GeotaggerError):
    """Vectors have another version or dimension than their descriptor's specification."""

    template = 'the "{name}" vectors have {attribute} {actual}; expected {expected}'
    name: str
    attribute: str
    actual: int | None
    expected: int
