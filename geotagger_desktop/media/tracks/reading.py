"""Reads a track file, detecting its format from the content."""

__lazy_modules__ = ["geotagger_desktop.media.tracks.fit"]

import codecs
import gzip
import io
import re
import zipfile
import zlib
from pathlib import Path

from geotagger_desktop.media.errors import TrackMemoryError
from geotagger_desktop.media.tracks.builder import TrackBuilder
from geotagger_desktop.media.tracks.fit import read_fit
from geotagger_desktop.media.tracks.nmea import SENTENCE_PATTERN, read_nmea
from geotagger_desktop.media.tracks.timeline import read_timeline
from geotagger_desktop.media.tracks.xml_formats import read_xml_track
from geotagger_desktop.metadata.containers.byte_source import open_file_slice, read_file_bytes
from geotagger_desktop.metadata.errors import EmptyFileError, UnsupportedFormatError, check_byte_count
from geotagger_desktop.metadata.xml_parsing import parse_xml
from geotagger_desktop.model.errors import FileFormatError
from geotagger_desktop.model.track import Track

MAX_JSON_BYTES = 2_000_000_000
MAX_XML_BYTES = 200_000_000
MAX_XML_NODES = 10_000_000
MAX_DECOMPRESSED_BYTES = 200_000_000
_GZIP_SIGNATURE = b"\x1f\x8b"
_HEAD_BYTES = 1024
_PADDING_BYTES = b"\0 \t\r\n"
# Loggers may write a header such as "[log]" or "<device>" before the first sentence.
_NMEA_LINE_PATTERN = re.compile(rb"^\$G[A-Z]{4},", re.MULTILINE)
_JSON_START_PATTERN = re.compile(rb"(\xef\xbb\xbf)?\s*[{\[]")


def read_track(path: Path) -> Track:
    """Return the track in the file at `path`. Raise GeotaggerError or OSError if it has no readable timed points."""
    with open_file_slice(path) as data:
        is_json = _JSON_START_PATTERN.match(data[0:_HEAD_BYTES])
    try:
        content, builder = read_file_bytes(path, MAX_JSON_BYTES if is_json else MAX_XML_BYTES), TrackBuilder()
        if content.startswith(_GZIP_SIGNATURE):
            content = _decompress_gzip(content)
        for document in _extract_kml_documents(content) if content.startswith(b"PK") else [content]:
            _read_document(document, builder)
        return builder.build_track(path)
    except MemoryError as error:
        raise TrackMemoryError from error


def _decompress_gzip(content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            decompressed = file.read(MAX_DECOMPRESSED_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise FileFormatError("gzip file", str(error)) from error
    check_byte_count("the decompressed track", len(decompressed), MAX_DECOMPRESSED_BYTES)
    return decompressed


def _read_document(content: bytes, builder: TrackBuilder) -> None:
    if content[8:12] == b".FIT":
        read_fit(content, builder)
        return
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        # Notepad and PowerShell save UTF-16 with an XML declaration that still states UTF-8.
        content = codecs.BOM_UTF8 + content.decode("utf-16", "replace").encode()
        content = content.partition(b"?>")[2] if content.startswith(b"<?xml", 3) else content
    content = content.removeprefix(codecs.BOM_UTF8)
    if _NMEA_LINE_PATTERN.search(content, 0, _HEAD_BYTES):
        read_nmea(content, builder)
    elif _JSON_START_PATTERN.match(content):
        read_timeline(content, builder)
    elif (content := content.strip(_PADDING_BYTES)).startswith(b"<"):
        read_xml_track(parse_xml(content, MAX_XML_BYTES, MAX_XML_NODES), builder)
    elif SENTENCE_PATTERN.search(content):
        read_nmea(content, builder)
    else:
        raise (
            UnsupportedFormatError("a GPX, KML, KMZ, TCX, FIT, NMEA or Google Timeline file")
            if content
            else EmptyFileError()
        )


def _extract_kml_documents(content: bytes) -> list[bytes]:
    """Return every KML document in a KMZ archive, because the main document may only link to the others."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [member for member in archive.infolist() if member.filename.lower().endswith(".kml")]
            members = [member for member in members if not member.filename.startswith("__MACOSX/")]
            check_byte_count("the extracted KML", sum(member.file_size for member in members), MAX_XML_BYTES)
            documents = [archive.open(member).read(member.file_size) for member in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise FileFormatError("KMZ file", str(error)) from error
    if not documents:
        raise FileFormatError("KMZ file", "the archive contains no KML document")
    return documents
