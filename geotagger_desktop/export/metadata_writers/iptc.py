"""Building the IPTC block of a copy. Some programs read keywords and captions only from it."""

import struct

from msgspec.structs import astuple

from geotagger_desktop.export.metadata_writers.blocks import Credit
from geotagger_desktop.metadata import iptc
from geotagger_desktop.model.metadata import Metadata

_UTF_8_MARKER = b"\x1c\x01\x5a\x00\x03\x1b%G"
_RECORD_VERSION = b"\x1c\x02\x00\x00\x02\x00\x04"
_MAX_VALUE_BYTES = 2000


def build_iptc(existing_block: bytes, embedded: Metadata, metadata: Metadata, credit: Credit) -> bytes:
    """Return `existing_block` updated from `embedded` to `metadata` and `credit`. Other datasets are kept."""
    datasets = iptc.IptcValues(existing_block).datasets
    if metadata.capture_time != embedded.capture_time:
        datasets |= {iptc.DATE: [], iptc.TIME: []}
    texts = zip(
        (iptc.TITLE, iptc.CAPTION, *iptc.PLACE),
        (metadata.title, metadata.caption, *astuple(metadata.place)),
        strict=True,
    )
    datasets |= {number: [text] if text else [] for number, text in texts}
    datasets[iptc.KEYWORDS] = list(metadata.flat_keywords)
    datasets[iptc.CREATOR] = list(credit.creators)
    datasets[iptc.RIGHTS] = [credit.rights] if credit.rights else []
    body = b"".join(_pack_dataset(number, text) for number in sorted(datasets) for text in datasets[number])
    return _UTF_8_MARKER + _RECORD_VERSION + body if body else b""


def _pack_dataset(number: int, text: str) -> bytes:
    value = text.encode()[:_MAX_VALUE_BYTES].decode(errors="ignore").encode()
    return struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value
