"""Tag normalization, noise filtering, and a pack's tag table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.packs.columns import RaggedArray, StringTable

PATH_SEPARATOR = "\x1f"
"""Separates the components of a user keyword's path."""
MAX_TAG_LENGTH = 200

# The patterns are model-written, and are matched against a whole folded tag.
_MANUFACTURERS = (
    "canon|nikon|nikkor|sony|olympus|pentax|fuji|fujifilm|fujinon|panasonic|lumix|leica|sigma|tamron|tokina|samyang|"
    "rokinon|zeiss|carlzeiss|voigtlander|minolta|konica|konicaminolta|kodak|ilford|ricoh|casio|hasselblad|mamiya|"
    "yashica|rolleiflex|polaroid|holga|gopro|dji|samsung|nokia|huawei|xiaomi|oneplus|motorola|htc|zuiko|mzuiko"
)
_SERIES = (
    "eos|powershot|ixus|digitalrebel|rebelx|rebelt|coolpix|finepix|cybershot|lumix|iphone|ipad|ipod|nikkor|nikon|"
    "dslr|ilce|dmc|googlepixel|appleiphone|samsunggalaxy"
)
_PRODUCT_LINES = (
    rf"{_SERIES}|ef|rf|alpha|nex|dsc|slt|rx|omd|pen|digital|camera|lens|film|photo|corp|usa|hero|mavic|phantom|"
    r"portra|ektar|velvia|provia|superia|[a-z]{0,6}\d"
)
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_NOISE = re.compile(
    "|".join(
        (
            rf"(shoton|shotwith|takenwith|my)?({_MANUFACTURERS})(({_PRODUCT_LINES}).*|[a-z]{{1,2}})?",
            rf"(shoton|shotwith|takenwith|my)?({_SERIES}).*",
            r"d\d{1,4}[esxh]?|\d{1,4}d(s|x|\d|(mk|mark)?i+v?|(mk|mark)\d)?|t\di|k\d{1,3}d|em\d+.*|(nex|rx|dsc|omd)\w?\d.*",
            r"a[79][rsc]?(i+v?|m\d)?|a6\d00|x(t|e|pro)\d+|x100[a-z]*",
            r".*\dmm(f\d.*|film|lens|vr|is|ii|prime)?|(ef|efs|afs)\d.*|f\d{1,2}l?|iso\d+|\d+(xp|exp)",
            rf"\d+|\d{{2,4}}s|.*[a-z](19|20)\d\d|(19|20)\d\d[a-z].*|\d*({_MONTHS})\d+|\d+({_MONTHS})|(day|img|dscn?)\d+",
            r".*(flickr|instagram|hipstamatic|photoshop|lightroom|photomatix|geotag).*|geo(lat|lon)[\dgi].*",
            r"square|squareformat|xproii|lofi|hefe|amaro|earlybird|nofilter|cameraphone|photostream|explored?|raw",
            r"photos?|photography|camera|lens|digital|jpe?g|(project)?365(days|project)?|(topv|topf|fav)\d+",
        )
    )
)
_WHITESPACE = re.compile(r"[\x00-\x1e \x7f-\xa0]+")
_MACHINE_TAG = re.compile(r"[\w.-]+:[\w .-]+=|darktable\x1f")


def is_noise(tag: str) -> bool:
    """Return True if `tag` names equipment or software, is a date or number, or is a machine tag (`exif:iso=200`)."""
    return not normalize_tag(tag)


def normalize_tag(tag: str) -> str:
    """Return the key that all spellings of `tag` share: its folded leaf, then its folded parents. Noise gives ""."""
    *parents, leaf = tag.split(PATH_SEPARATOR)
    key = fold_name(leaf)
    if not key or len(leaf) > MAX_TAG_LENGTH or _MACHINE_TAG.match(tag) or _NOISE.fullmatch(key):
        return ""
    return PATH_SEPARATOR.join((key, *map(fold_name, parents)))


@dataclass(frozen=True, slots=True)
class TagTable:
    keys: StringTable
    """Sorted. A tag's id is its row here."""
    names: StringTable
    """The most frequent spelling of each tag."""
    row_tags: RaggedArray

    @classmethod
    def from_tag_lists(cls, tag_lists: Sequence[Sequence[str]]) -> TagTable:
        spellings = Counter(tag for tags in tag_lists for tag in tags)
        keys = {tag: normalize_tag(tag) for tag, _ in spellings.most_common()}
        names = {key: tag for tag, key in reversed(keys.items()) if key}
        sorted_keys = sorted(names)
        key_ids = {key: tag_id for tag_id, key in enumerate(sorted_keys)}
        ids = {tag: key_ids[key] for tag, key in keys.items() if key}
        row_tags = RaggedArray.from_rows(sorted({ids[tag] for tag in tags if tag in ids}) for tags in tag_lists)
        return cls(
            StringTable.from_strings(sorted_keys),
            StringTable.from_strings(_WHITESPACE.sub(" ", names[key]).strip() for key in sorted_keys),
            row_tags,
        )


def find_unique_pairs(first_values: IntArray, second_values: IntArray) -> tuple[IntArray, IntArray]:
    """Return the distinct pairs of two arrays of non-negative 32-bit integers, sorted."""
    packed = np.sort(first_values.astype(np.int64) << 32 | second_values)
    packed = packed[np.diff(packed, prepend=-1) != 0]
    return packed >> 32, packed & 0xFFFFFFFF


def count_owners(tags: RaggedArray, owners: IntArray) -> tuple[IntArray, IntArray]:
    """Return the distinct tag ids in `tags`, and the owner count of each.

    Bulk tagging makes photo counts misleading.
    """
    tag_ids, _ = find_unique_pairs(tags.values, np.repeat(owners, tags.lengths))
    return np.unique(tag_ids, return_counts=True)
