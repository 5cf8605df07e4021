"""Reads and writes keywords. Programs use different XMP lists, so all are merged on reading and updated on writing."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from lxml import etree

from geotagger_desktop.metadata.xml_parsing import parse_xml
from geotagger_desktop.metadata.xmp.document import XmpDocument
from geotagger_desktop.metadata.xmp.names import ACDSEE, DARKTABLE, DC, DIGIKAM, LIGHTROOM
from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.metadata import TagPath

# A separator inside a keyword, as in AC/DC, is stored as a homoglyph so that no reader splits on it.
_SEPARATOR_HOMOGLYPHS = {"|": "\N{DIVIDES}", "/": "\N{DIVISION SLASH}"}


@lru_cache(maxsize=4096)  # A library has few distinct keywords, and each list is read several times.
def _split_path(text: str, separator: str) -> TagPath:
    words = (word.strip() for word in text.split(separator))
    return tuple([word.replace(_SEPARATOR_HOMOGLYPHS[separator], separator) for word in words if word])


class KeywordListProperty(NamedTuple):
    """An XMP array whose items are keyword paths joined by `separator`."""

    name: str
    separator: str = "|"
    kind: Literal["Bag", "Seq"] = "Bag"

    def parse_path(self, text: str) -> TagPath:
        return _split_path(text, self.separator)

    def format_path(self, path: TagPath) -> str:
        return self.separator.join(
            [word.replace(self.separator, _SEPARATOR_HOMOGLYPHS[self.separator]) for word in path]
        )

    def read_paths(self, document: XmpDocument) -> list[TagPath]:
        return (
            [path for path in map(self.parse_path, document.get_items(self.name)) if path]
            if self.name in document
            else []
        )


SUBJECT = DC + "subject"
HIERARCHY = KeywordListProperty(LIGHTROOM + "hierarchicalSubject")
TAGS_LIST = KeywordListProperty(DIGIKAM + "TagsList", "/", "Seq")
# digiKam falls back on these lists if the others are empty, so removals must apply to them too.
_FALLBACK_LISTS = (
    KeywordListProperty("{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP", "/"),
    KeywordListProperty("{http://ns.microsoft.com/photo/1.0}LastKeywordXMP", "/"),
    KeywordListProperty("{http://ns.iview-multimedia.com/mediapro/1.0/}CatalogSets"),
)
_CATEGORIES = ACDSEE + "categories"
_WEIGHTED_SUBJECT = LIGHTROOM + "weightedFlatSubject"
_DARKTABLE_ROOT = "darktable"
KEYWORD_PROPERTIES = (
    SUBJECT,
    _WEIGHTED_SUBJECT,
    _CATEGORIES,
    *(keyword_list.name for keyword_list in (HIERARCHY, TAGS_LIST, *_FALLBACK_LISTS)),
)


def read_keywords(document: XmpDocument) -> tuple[TagPath, ...] | None:
    """Return the union of the keyword lists, or None if the document has no list, as opposed to an empty one."""
    if not any(name in document for name in (SUBJECT, HIERARCHY.name, TAGS_LIST.name)):
        return (
            tuple(dict.fromkeys(path for keyword_list in _FALLBACK_LISTS for path in keyword_list.read_paths(document)))
            or None
        )
    paths = dict.fromkeys(HIERARCHY.read_paths(document))
    if TAGS_LIST.name in document and not _is_tags_list_stale(document):
        serialized_paths = {"/".join(path) for path in paths}
        paths.update((path, None) for path in TAGS_LIST.read_paths(document) if "/".join(path) not in serialized_paths)
    words = document.get_items(SUBJECT)
    # darktable's internal tags, such as darktable|format|jpg, record its own state. It also lists their parts.
    internal_paths = [HIERARCHY.parse_path(word) for word in words if word.startswith(_DARKTABLE_ROOT + "|")]
    internal_paths += filter(_is_darktable_internal, paths)
    for path in internal_paths:
        paths.pop(path, None)
    covered_words = {path[-1] for path in paths} | {word for path in internal_paths for word in (*path, "|".join(path))}
    if flat_keywords := [word for word in words if word not in covered_words]:
        # Lightroom and darktable list a keyword's parents among the flat words.
        parents = {parent[-1]: parent for parent in list_ancestors(paths)}
        paths.update((parents.get(word, (word,)), None) for word in flat_keywords)
    return tuple(paths)


def merge_legacy_keywords(keywords: tuple[TagPath, ...], legacy: Iterable[TagPath]) -> tuple[TagPath, ...]:
    """Append the IPTC and EXIF keywords in `legacy` that `keywords` lacks.

    IPTC's code page is often undeclared, so words that differ only in non-ASCII characters count as equal.
    """
    known_words = {word.encode("ascii", "replace").lower() for path in keywords for word in path}
    return (*keywords, *(path for path in legacy if path[-1].encode("ascii", "replace").lower() not in known_words))


def write_keywords(document: XmpDocument, before: Sequence[TagPath], after: Sequence[TagPath]) -> None:
    """Apply the difference from `before` to `after` to each list. Other items keep their spelling and order."""
    old_paths, new_paths = set(before), set(after)
    if removed_paths := old_paths - new_paths:
        _remove_from_lists(document, removed_paths, {path[-1] for path in after})
    existing_words = set(document.get_items(SUBJECT))
    document.add_items(SUBJECT, "Bag", dict.fromkeys(path[-1] for path in after if path[-1] not in existing_words))
    # An ancestor that only the flat list has stays implicit, or other programs would show it as newly added.
    if implicit_paths := old_paths and old_paths.intersection(list_ancestors(before), list_ancestors(after)):
        implicit_paths = implicit_paths - read_explicit_keywords(document)
    if implicit_paths:  # The flat list is ambiguous for a name that occurs at two levels, as in Singapore|Singapore.
        name_counts = Counter(path[-1] for path in {*after, *list_ancestors(after)})
        implicit_paths = {path for path in implicit_paths if name_counts[path[-1]] == 1}
    # darktable's internal tags are not keywords, but the lists must agree for other programs.
    paths = dict.fromkeys((*after, *filter(_is_darktable_internal, HIERARCHY.read_paths(document))))
    for keyword_list in (HIERARCHY, TAGS_LIST):
        serialized_paths = {keyword_list.separator.join(path) for path in keyword_list.read_paths(document)}
        missing = (
            path
            for path in paths
            if path not in implicit_paths and keyword_list.separator.join(path) not in serialized_paths
        )
        document.add_items(keyword_list.name, keyword_list.kind, map(keyword_list.format_path, missing))


def read_explicit_keywords(document: XmpDocument) -> set[TagPath]:
    """Return the keywords that a hierarchical list stores with their full path."""
    return {*HIERARCHY.read_paths(document), *TAGS_LIST.read_paths(document)}


def find_tags_list_only_keywords(document: XmpDocument, paths: Iterable[TagPath]) -> list[TagPath]:
    """Return those of `paths` that neither `dc:subject` nor `lr:hierarchicalSubject` has."""
    words = set(document.get_items(SUBJECT))
    candidates = [path for path in paths if path[-1] not in words]
    hierarchy = set(map("/".join, HIERARCHY.read_paths(document))) if candidates else set()
    return [path for path in candidates if "/".join(path) not in hierarchy]


def unite_paths(path_lists: Iterable[Iterable[TagPath]]) -> tuple[TagPath, ...]:
    """Return the distinct paths of `path_lists` in order of first occurrence."""
    return tuple(dict.fromkeys(chain.from_iterable(path_lists)))


def list_ancestors(paths: Iterable[TagPath]) -> list[TagPath]:
    """Return every proper prefix of each of `paths`."""
    return [path[:depth] for path in paths for depth in range(1, len(path))]


def _is_darktable_internal(path: TagPath) -> bool:
    return len(path) > 1 and path[0] == _DARKTABLE_ROOT


def _remove_from_lists(document: XmpDocument, removed_paths: Collection[TagPath], leaves: Collection[str]) -> None:
    words = {path[-1] for path in removed_paths}.difference(leaves)
    for name in (SUBJECT, _WEIGHTED_SUBJECT):
        document.remove_items(name, words.__contains__)
    for keyword_list in (HIERARCHY, TAGS_LIST, *_FALLBACK_LISTS):
        serialized_paths = {keyword_list.separator.join(path) for path in removed_paths}
        entries = {
            text
            for text in document.get_items(keyword_list.name)
            if keyword_list.separator.join(keyword_list.parse_path(text)) in serialized_paths
        }
        document.remove_items(keyword_list.name, entries.__contains__)
    if categories := document.get_text(_CATEGORIES):
        with suppress(GeotaggerError):  # Malformed categories are left unchanged.
            document.set_text(_CATEGORIES, _prune_categories(categories, removed_paths))


def _prune_categories(categories: str, removed_paths: Collection[TagPath]) -> str:
    """Remove `removed_paths` from ACDSee's XML category tree. digiKam reads every leaf as a tag, even if unassigned."""
    tree, has_changed = parse_xml(categories.encode()), False
    parents = list_ancestors(removed_paths)
    for category in reversed(list(tree.iterdescendants("Category"))):
        path = tuple((element.text or "").strip() for element in (category, *category.iterancestors("Category")))[::-1]
        if path in removed_paths or (path in parents and category.get("Assigned") == "0"):
            category.set("Assigned", "0")
            has_changed = True
            if not len(category) and (parent := category.getparent()) is not None:
                parent.remove(category)
    return etree.tostring(tree, encoding="unicode") if has_changed else categories


def _is_tags_list_stale(document: XmpDocument) -> bool:
    """Return True if darktable wrote the document last. It updates the other two lists but not `digiKam:TagsList`."""
    return DARKTABLE + "xmp_version" in document and "Exiv2" in document.toolkit and SUBJECT in document
