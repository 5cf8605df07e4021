"""Parses IPTC IIM records, either plain or inside Photoshop image resources."""

from collections.abc import Iterator
from copy import replace

from geotagger_desktop.metadata.containers.byte_source import read_uint
from geotagger_desktop.metadata.values import decode_text
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.location import Place

TITLE, KEYWORDS, DATE, TIME, CREATOR, RIGHTS, CAPTION = 5, 25, 55, 60, 80, 116, 120
PLACE = (92, 90, 95, 101, 100)
"""The datasets in the order of the fields of `Place`."""
INSTRUCTIONS, HEADLINE, CREDIT, SOURCE = 40, 105, 110, 115
IPTC_RESOURCE_ID = 0x0404
_APPLICATION_RECORD = 2


class IptcValues:
    """The text values of the application record, by dataset number."""

    def __init__(self, block: bytes) -> None:
        self.datasets: dict[int, list[str]] = {}
        if block.startswith(b"8BIM"):
            block = next(
                (payload for resource_id, payload in _iter_resources(block) if resource_id == IPTC_RESOURCE_ID), b""
            )
        offset = 0
        while block[offset : offset + 1] == b"\x1c" and offset + 5 <= len(block):
            record, dataset, size, offset = (
                block[offset + 1],
                block[offset + 2],
                block[offset + 3] << 8 | block[offset + 4],
                offset + 5,
            )
            if size & 0x8000:  # Extended dataset: the low 15 bits are the size of the length field.
                size, offset = read_uint(block, offset, min(size & 0x7FFF, 8)), offset + (size & 0x7FFF)
            if (
                record == _APPLICATION_RECORD
                and 0 < dataset < 200
                and (text := decode_text(block[offset : offset + size]))
            ):
                self.datasets.setdefault(dataset, []).append(text)
            offset += size

    def get_values(self, dataset: int) -> list[str]:
        return self.datasets.get(dataset, [])

    def get_first_value(self, dataset: int) -> str | None:
        return self.datasets[dataset][0] if dataset in self.datasets else None

    @property
    def place(self) -> Place:
        return Place(*map(self.get_first_value, PLACE))

    @property
    def capture_time(self) -> CaptureTime | None:
        date_text, time_text = self.get_first_value(DATE), self.get_first_value(TIME)
        capture_time = parse_date(f"{date_text}T{time_text}") if date_text and time_text else None
        # IIM requires a UTC offset, so programs that have none write +0000.
        return (
            replace(capture_time, utc_offset=capture_time.utc_offset or None) if capture_time else parse_date(date_text)
        )


def _iter_resources(block: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the (identifier, payload) of each Photoshop image resource."""
    offset = 0
    while offset + 12 <= len(block):
        size_offset = offset + 6 + (block[offset + 6] + 2) // 2 * 2
        size = read_uint(block, size_offset, 4)
        yield read_uint(block, offset + 4, 2), block[size_offset + 4 : size_offset + 4 + size]
        offset = size_offset + 4 + size + size % 2
