"""Factories for media files of every format, built without the code under test."""

import io
import struct
from fractions import Fraction

import av
import numpy as np
import pillow_heif
from PIL import Image

from geotagger_desktop.metadata.listing import list_file
from geotagger_desktop.metadata.reading import read_file_info

pillow_heif.register_heif_opener()

COLORS = ((220, 30, 30), (30, 200, 30), (30, 30, 220), (230, 230, 40))
SYDNEY = (-33.8568, 151.2153)
CAPTURE_TIME = "2021-03-04T05:06:07"
BYTE, ASCII, SHORT, LONG, RATIONAL, SIGNED_RATIONAL, DOUBLE = 1, 2, 3, 4, 5, 10, 12
_STRUCT_CODES = {BYTE: "B", SHORT: "H", LONG: "I", RATIONAL: "I", SIGNED_RATIONAL: "i", DOUBLE: "d"}

IMAGE_TAGS = {0x10F: "Acme", 0x110: "Shooter 1"}
PHOTO_TAGS = {0x9003: "2021:03:04 05:06:07", 0x9011: "+11:00"}
GPS_TAGS = {1: "S", 2: (RATIONAL, 33, 1, 51, 1, 2448, 100), 3: "E", 4: (RATIONAL, 151, 1, 12, 1, 5508, 100)}


def read_info(path):
    return read_file_info(list_file(path))


def build_quadrant_image(size=(96, 64)):
    """Return an image with red and green above blue and yellow, which differs in each of the eight orientations."""
    return Image.fromarray(np.array(COLORS, np.uint8).reshape(2, 2, 3)).resize(size, Image.Resampling.NEAREST)


def classify_quadrants(image):
    """Return the index of the nearest of `COLORS` for each quadrant. An upright image gives [0, 1, 2, 3]."""
    points = [(image.width * x // 4, image.height * y // 4) for y in (1, 3) for x in (1, 3)]
    return [int(np.abs(np.subtract(COLORS, image.getpixel(point))).sum(axis=1).argmin()) for point in points]


def encode_image(image, format="JPEG", **options):
    image.save(content := io.BytesIO(), format, **options)
    return content.getvalue()


class Blob(bytes):
    """A tag value that is stored as the offset of these bytes."""


def build_tiff(tags, byte_order="<", magic=42, after_header=b""):
    """Serialize `tags` as TIFF. A value is text, bytes, a Blob, a dict for a sub-IFD, or a type followed by numbers."""
    content = bytearray(bytes(8) + after_header)

    def append_data(data):
        content.extend(bytes(len(content) % 2) + data)
        return len(content) - len(data)

    def pack_entry(tag, value):
        if isinstance(value, dict | Blob):
            value = (LONG, append_ifd(value) if isinstance(value, dict) else append_data(value))
        if isinstance(value, tuple):
            kind, *numbers = value
            data = struct.pack(f"{byte_order}{len(numbers)}{_STRUCT_CODES[kind]}", *numbers)
            count = len(numbers) // (2 if kind in (RATIONAL, SIGNED_RATIONAL) else 1)
        else:
            kind, data = (ASCII, value.encode() + b"\0") if isinstance(value, str) else (7, value)
            count = len(data)
        inline = data if len(data) <= 4 else struct.pack(byte_order + "I", append_data(data))
        return struct.pack(byte_order + "HHI4s", tag, kind, count, inline)

    def append_ifd(fields):
        entries = [pack_entry(*item) for item in sorted(fields.items()) if item[1] is not None]
        return append_data(struct.pack(byte_order + "H", len(entries)) + b"".join(entries) + bytes(4))

    first_ifd = append_ifd(tags)
    content[:8] = (b"II" if byte_order == "<" else b"MM") + struct.pack(byte_order + "HI", magic, first_ifd)
    return bytes(content)


def build_exif_tags(image=None, photo=None, gps=None):
    """Return the default tags with these overrides. A value of None omits the tag."""
    return IMAGE_TAGS | (image or {}) | {0x8769: PHOTO_TAGS | (photo or {}), 0x8825: GPS_TAGS | (gps or {})}


def build_exif(byte_order="<", **overrides):
    return b"Exif\0\0" + build_tiff(build_exif_tags(**overrides), byte_order)


def build_xmp(properties):
    namespaces = {
        "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "dc": "http://purl.org/dc/elements/1.1/",
        "xmp": "http://ns.adobe.com/xap/1.0/",
        "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    }
    declarations = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in namespaces.items())
    body = f'<rdf:RDF {declarations}><rdf:Description rdf:about="">{properties}</rdf:Description></rdf:RDF>'
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{body}</x:xmpmeta>'.encode()


def build_subject_xmp(*keywords):
    return build_xmp(
        f"<dc:subject><rdf:Bag>{''.join(f'<rdf:li>{keyword}</rdf:li>' for keyword in keywords)}</rdf:Bag></dc:subject>"
    )


def create_still(path, image=None, **options):
    """Write a still image, with the default EXIF unless `options` has another."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (image or build_quadrant_image()).save(path, **({"exif": build_exif()} | options))
    return path


def build_box(name, *contents):
    content = b"".join(contents)
    return struct.pack(">I4s", 8 + len(content), name) + content


def create_raw(path, orientation=1):
    """Write the RAW container that the extension of `path` implies, with a JPEG preview and no sensor data."""
    orientation_tag = {0x112: (SHORT, orientation)}
    preview = encode_image(build_quadrant_image((600, 400)), exif=build_exif(image=orientation_tag))
    tags = build_exif_tags(image=orientation_tag)
    with_preview = tags | {0x201: Blob(preview), 0x202: (LONG, len(preview))}
    canon = (
        build_box(b"CMT1", build_tiff(IMAGE_TAGS | orientation_tag)),
        build_box(b"CMT2", build_tiff(PHOTO_TAGS)),
        build_box(b"CMT4", build_tiff(GPS_TAGS)),
    )
    contents = {
        ".dng": build_tiff(with_preview | {0xC612: (BYTE, 1, 4, 0, 0)}),
        ".cr2": build_tiff(with_preview, after_header=b"CR\2\0" + bytes(4)),
        ".nef": build_tiff(with_preview, ">"),
        ".arw": build_tiff(with_preview),
        ".pef": build_tiff(with_preview, ">"),
        ".orf": build_tiff(with_preview, magic=0x4F52),
        ".rw2": build_tiff(IMAGE_TAGS | orientation_tag | {0x2E: preview}, magic=0x55),
        ".raf": b"FUJIFILMCCD-RAW 0201".ljust(84, b"\0") + struct.pack(">II56x", 148, len(preview)) + preview,
        ".cr3": build_box(b"ftyp", b"crx \0\0\0\1crx isom")
        + build_box(b"moov", build_box(b"uuid", bytes.fromhex("85c0b687820f11e08111f4ce462b6a48"), *canon))
        + build_box(b"mdat", preview),
    }
    path.write_bytes(contents[path.suffix.lower()])
    return path


def create_bayer_dng(path, size=(600, 400), preview=None, orientation=1):
    """Write a DNG that LibRaw can decode: the quadrant image through an RGGB filter."""
    pixels = np.asarray(build_quadrant_image(size)).astype("<u2") * 256
    rows, columns = np.indices(pixels.shape[:2])
    mosaic = pixels[rows, columns, rows % 2 + columns % 2].tobytes()

    def build_image_ifd(subfile_type, size, bits, compression, photometric, data):
        numbers = {0xFE: subfile_type, 0x100: size[0], 0x101: size[1], 0x116: size[1], 0x117: len(data)}
        shorts = {0x102: bits, 0x103: [compression], 0x106: [photometric], 0x115: [len(bits)]}
        tags = {tag: (LONG, value) for tag, value in numbers.items()} | {0x111: Blob(data)}
        return tags | {tag: (SHORT, *values) for tag, values in shorts.items()}

    sensor = build_image_ifd(0, size, [16], 1, 32803, mosaic) | {0x828D: (SHORT, 2, 2), 0x828E: (BYTE, 0, 1, 1, 2)}
    first_ifd = (
        build_image_ifd(1, preview.size, [8] * 3, 7, 6, encode_image(preview)) | {0x14A: sensor} if preview else sensor
    )
    dng_tags = {0xC612: (BYTE, 1, 4, 0, 0), 0xC628: (RATIONAL, *[1] * 6), 0x112: (SHORT, orientation)}
    path.write_bytes(build_tiff(build_exif_tags(image=first_ifd | dng_tags)))
    return path


def create_movie(path, metadata=None, flags="", rotation=0, fade=False, aspect=1):
    """Write two seconds of the quadrant image. With `fade`, the first half second is black."""
    with av.open(str(path), "w", options={"movflags": flags} if flags else {}) as container:
        container.metadata.update(metadata or {})
        stream = container.add_stream("mpeg4", rate=4, options={"g": "2"})
        stream.codec_context.width, stream.codec_context.height = 96, 64
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        for frame_index in range(8):
            frame = Image.new("RGB", (96, 64)) if fade and frame_index < 2 else build_quadrant_image()
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
    if rotation:
        cos, sin = {90: (0, 1), 180: (-1, 0), 270: (0, -1)}[rotation]
        content = bytearray(path.read_bytes())
        struct.pack_into(">5i", content, content.index(b"tkhd") + 44, *(n << 16 for n in (cos, sin, 0, -sin, cos)))
        path.write_bytes(content)
    return path


def build_gpx(*segments):
    """Return a GPX document. Each of `segments` is a list of (time, lat, lon)."""
    point = '<trkpt lat="{1}" lon="{2}"><time>{0}</time></trkpt>'
    body = "".join(f"<trkseg>{''.join(point.format(*item) for item in points)}</trkseg>\n" for points in segments)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">'
    return f"{head}<trk><name>Zürich</name>{body}</trk></gpx>"
