"""Decodes EXIF `UserComment` and distinguishes a user's comment from the data that cameras and apps store there."""

import re

from geotagger_desktop.metadata.containers.tiff import ExifIfds
from geotagger_desktop.metadata.values import decode_text

USER_COMMENT = 0x9286
MAX_COMMENT_BYTES = 16_384
_HEADER_BYTES = 8
_UNICODE_HEADER, _JIS_HEADER = b"UNICODE\0", b"JIS\0\0\0\0\0"
_BINARY_CHARACTERS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
# A model-written list of the texts and data formats that devices and apps write.
_MACHINE_TEXT = re.compile(
    r"""
    [\W\d_]* | [{<].* | \[[\[{"\d].*                  # No letters, JSON or XML.
    | (?=\S*[\d_=])[!-~]+                             # One ASCII identifier, such as oplus_32.
    | .*\w=\S.* | .*\w:\ ?[-\d.]+\ ?;.*               # Settings, such as mode=3 or "filter: 0;".
    | .*\b(?:Steps|Seed):\ \d.*                       # The parameters of an image generator.
    | screenshot | user\ ?comments? | default | none | null | binary\ comment | metadata-start.* | exif[_\ ]jpeg.*
    | (?:created|processed|edited|made|shot|taken|optimized|compressed)\ (?:with|by)
      \ (?:the\ )?(?:gimp|vsco|picsart|snapseed|jpegmini|hipstamatic|lightroom|photoshop).*
    | creator:\ gd-jpeg.* | lead\ technologies.* | hisilicon.* | [a-z\ ]*digital\ (?:still\ )?camera.* | sony\ dsc
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def read_user_comment(exif: ExifIfds | None) -> str | None:
    """Return the comment, or None if it is blank, binary, machine-written or longer than `MAX_COMMENT_BYTES`."""
    value = exif.photo.read_bytes(USER_COMMENT) if exif else b""
    if not exif or not value.strip(b"\0 ") or len(value) > MAX_COMMENT_BYTES:
        return None
    text = _decode_comment(value, exif.photo.byte_order).partition("\0")[0].strip()
    return None if _BINARY_CHARACTERS.search(text) or _MACHINE_TEXT.fullmatch(text) else text


def _decode_comment(value: bytes, byte_order: str) -> str:
    """Decode by the 8-byte character code that starts `value`. Some writers omit the code."""
    header, body = value[:_HEADER_BYTES], value[_HEADER_BYTES:]
    if header.upper() == _UNICODE_HEADER:
        return body[: len(body) // 2 * 2].decode(_select_utf16_codec(body, byte_order), "replace")
    if header == _JIS_HEADER:  # JIS X 0208 without the escape sequence that selects it.
        return (b"\x1b$B" + body.rstrip(b"\0 ")).decode("iso2022_jp", "replace")
    return decode_text(body if header.rstrip(b"\0 ") in (b"ASCII", b"") else value)


def _select_utf16_codec(body: bytes, byte_order: str) -> str:
    """Use the byte order mark, else the order whose high bytes vary less: Windows ignores the file's `byte_order`."""
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-16"
    even_count, odd_count = len(set(body[0::2])), len(set(body[1::2]))
    if min(even_count, odd_count) * 2 <= max(even_count, odd_count):
        return "utf-16-be" if even_count < odd_count else "utf-16-le"
    return "utf-16-le" if byte_order == "<" else "utf-16-be"
