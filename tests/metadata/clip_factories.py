"""Factories for clips with telemetry, built without the code under test."""

import struct

from tests.media.factories import build_box

BLED = (46.3634, 14.0938)
HEADER_SECONDS = 3_801_918_667  # 2024-06-22 16:31:07, counted from 1904.
SONY_XML = """<?xml version="1.0" encoding="UTF-8"?>
<NonRealTimeMeta xmlns="urn:schemas-professionalDisc:nonRealTimeMeta:ver.2.20">
<CreationDate value="2024-06-22T13:31:07-03:00"/><Device manufacturer="Sony" modelName="ILCE-7M3"/>
<AcquisitionRecord><Group name="ExifGPS">
<Item name="LatitudeRef" value="S"/><Item name="Latitude" value="34:30:36.000"/>
<Item name="LongitudeRef" value="W"/><Item name="Longitude" value="58:15:00.000"/><Item name="Status" value="A"/>
</Group></AcquisitionRecord></NonRealTimeMeta>"""


def build_srt(*cues):
    return "".join(f"{number}\n00:00:00,000 --> 00:00:01,000\n{cue}\n\n" for number, cue in enumerate(cues, 1))


def create_clip(path, sample_format=b"gpmd", samples=(), user_data=b"", trailer=b"", sample_count=None):
    """Write a movie with one data track, whose first chunk holds one sample and later chunks two."""
    head = build_box(b"ftyp", b"mp42", bytes(4))
    offsets = [len(head) + 8 + sum(map(len, samples[:index])) for index in (0, *range(1, len(samples), 2))]
    table = build_box(
        b"stbl",
        build_box(b"stsd", struct.pack(">II", 0, 1), build_box(sample_format, bytes(8))),
        build_box(b"stts", struct.pack(">4I", 0, 1, len(samples), 1000)),
        build_box(b"stsc", struct.pack(">8I", 0, 2, 1, 1, 1, 2, 2, 1)),
        build_box(b"stsz", struct.pack(f">3I{len(samples)}I", 0, 0, sample_count or len(samples), *map(len, samples))),
        build_box(b"co64", struct.pack(f">II{len(offsets)}Q", 0, len(offsets), *offsets)),
    )
    times = struct.pack(">5I", 0, HEADER_SECONDS, HEADER_SECONDS, 1000, 1000)
    media = build_box(
        b"mdia",
        build_box(b"mdhd", times, bytes(4)),
        build_box(b"hdlr", bytes(8), b"meta", bytes(13)),
        build_box(b"minf", table),
    )
    movie = build_box(
        b"moov", build_box(b"mvhd", times, bytes(80)), build_box(b"trak", media), build_box(b"udta", user_data)
    )
    path.write_bytes(head + build_box(b"mdat", *samples) + movie + trailer)
    return path


def _pack_gpmf(key, value_type, row_size, value):
    return struct.pack(">4scBH", key, value_type, row_size, len(value) // row_size) + value + bytes(-len(value) % 4)


def _pack_gpmf_device(*entries):
    return _pack_gpmf(b"DEVC", b"\0", 1, _pack_gpmf(b"STRM", b"\0", 1, b"".join(entries)))


def build_gps5_sample(lat, lon, lock=3):
    return _pack_gpmf_device(
        _pack_gpmf(b"GPSF", b"L", 4, struct.pack(">I", lock)),
        _pack_gpmf(b"GPSP", b"S", 2, struct.pack(">H", 150)),
        _pack_gpmf(b"SCAL", b"l", 4, struct.pack(">5i", 10**7, 10**7, 1000, 1000, 100)),
        _pack_gpmf(b"GPS5", b"l", 20, struct.pack(">5i", round(lat * 1e7), round(lon * 1e7), 0, 0, 0)),
    )


def build_gps9_sample(lat, lon, lock=3):
    row = struct.pack(">7i2H", round(lat * 1e7), round(lon * 1e7), 0, 0, 0, 8939, 0, 150, lock)
    return _pack_gpmf_device(
        _pack_gpmf(b"TYPE", b"c", 9, b"lllllllSS"),
        _pack_gpmf(b"SCAL", b"l", 4, struct.pack(">9i", 10**7, 10**7, 1000, 1000, 100, 1, 1000, 100, 1)),
        _pack_gpmf(b"GPS9", b"?", 32, row),
    )


def build_camm_sample(lat, lon, lock=3):
    return struct.pack("<HHdidd7f", 0, 6, 1.4e9, lock, lat, lon, *[0] * 7)
