"""Reducers for keywords. Names are compared case-insensitively and keep their stored spelling."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from copy import replace
from functools import lru_cache

from geotagger_desktop.model.errors import InvalidValueError, LimitExceededError
from geotagger_desktop.model.metadata import EMPTY_PROVENANCE, Metadata, Provenance, TagPath
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters

MAX_NAME_LENGTH, MAX_DEPTH = 1000, 50


def parse_tag(text: str) -> TagPath:
    """Parse a keyword path whose levels are separated by `|` or ` > `. A slash or a comma is part of a name."""
    paths = _normalize_paths((tuple(re.split(r"\|| [>›] ", text)),))
    if not paths:
        raise InvalidValueError("tag", text, "it cannot be empty")
    return paths[0]


def add_keywords(metadata: Metadata, paths: tuple[TagPath, ...]) -> Metadata:
    """Add `paths` as user keywords. An automatic keyword among them becomes a user keyword."""
    keywords, provenance = metadata.keywords, metadata.provenance
    for path in _normalize_paths(paths):
        matches = _create_matcher(path)
        if not any(map(matches, keywords)):
            keywords += (path,)
        if provenance != EMPTY_PROVENANCE:
            provenance = _remove_from_provenance(provenance, matches)
    return _replace_keywords(metadata, keywords, provenance)


def remove_keywords(metadata: Metadata, paths: tuple[TagPath, ...]) -> Metadata:
    """Remove `paths` and record them as removed. Recording an absent keyword rejects it as a suggestion."""
    keywords, provenance = metadata.keywords, metadata.provenance
    for path in _normalize_paths(paths):
        matches = _create_matcher(path)
        if removed_paths := tuple(filter(matches, keywords)):
            keywords = tuple(keyword for keyword in keywords if keyword not in removed_paths)
        elif any(map(matches, provenance.removed_tags)):
            continue
        provenance = Provenance(
            tuple(keyword for keyword in provenance.place_tags if keyword not in removed_paths),
            tuple(keyword for keyword in provenance.content_tags if keyword not in removed_paths),
            (*provenance.removed_tags, *(removed_paths or [path])),
            provenance.place,
            provenance.location_cleared,
        )
    return _replace_keywords(metadata, keywords, provenance)


def rename_keyword(metadata: Metadata, old_path: TagPath, new_path: TagPath) -> Metadata:
    """Replace the prefix `old_path` by `new_path` in every keyword and its provenance."""
    if not (old_path and (normalized := _normalize_paths((new_path,)))):
        raise InvalidValueError("tag", "|".join(new_path), "it cannot be empty")

    def rename_paths(paths: Iterable[TagPath]) -> tuple[TagPath, ...]:
        moved = (
            normalized[0] + path[len(old_path) :]
            if _get_comparison_key(path[: len(old_path)]) == _get_comparison_key(old_path)
            else path
            for path in paths
        )
        return tuple(dict.fromkeys(moved))

    keywords, provenance = rename_paths(metadata.keywords), metadata.provenance
    if keywords == metadata.keywords:
        return metadata
    user_paths, place_tags = rename_paths(metadata.user_keywords), rename_paths(provenance.place_tags)
    provenance = replace(
        provenance,
        place_tags=tuple(path for path in place_tags if path not in user_paths),
        content_tags=tuple(
            path for path in rename_paths(provenance.content_tags) if path not in user_paths + place_tags
        ),
        removed_tags=tuple(path for path in provenance.removed_tags if path not in keywords),
    )
    return _replace_keywords(metadata, keywords, provenance)


def add_automatic(
    metadata: Metadata, place_tags: tuple[TagPath, ...], content_tags: tuple[TagPath, ...] = ()
) -> Metadata:
    """Add automatic keywords, except names that the photo has under any parent or that the user removed."""
    provenance = metadata.provenance
    known_names = {_get_comparison_key(path)[-1] for path in metadata.keywords + provenance.removed_tags}
    # A position may have been cleared since these tags were chosen for it.
    new_place_tags = (
        ()
        if provenance.location_cleared
        else tuple(path for path in _normalize_paths(place_tags) if _get_comparison_key(path)[-1] not in known_names)
    )
    new_content_tags = tuple(
        path
        for path in _normalize_paths(content_tags)
        if _get_comparison_key(path)[-1] not in known_names and path not in new_place_tags
    )
    if not new_place_tags and not new_content_tags:
        return metadata
    lists = (
        provenance.place_tags + new_place_tags,
        provenance.content_tags + new_content_tags,
        provenance.removed_tags,
    )
    keywords = metadata.keywords + new_place_tags + new_content_tags
    return _replace_keywords(metadata, keywords, Provenance(*lists, provenance.place, provenance.location_cleared))


def replace_automatic(
    metadata: Metadata, place_tags: tuple[TagPath, ...], content_tags: tuple[TagPath, ...]
) -> Metadata:
    """Add automatic keywords, replacing the old place tags if there are new ones.

    Another program may have changed the position together with the place fields.
    """
    tagged, old_tags = add_automatic(metadata, place_tags, content_tags), metadata.provenance.place_tags
    if not old_tags or tagged.provenance.place_tags == old_tags:
        return tagged
    return add_automatic(
        remove_automatic(metadata, set(old_tags).difference(_normalize_paths(place_tags))), place_tags, content_tags
    )


def remove_automatic(metadata: Metadata, paths: Collection[TagPath]) -> Metadata:
    """Remove automatic keywords, without recording them as removed."""
    if not paths:
        return metadata
    keywords = tuple(path for path in metadata.keywords if path not in paths)
    return _replace_keywords(metadata, keywords, _remove_from_provenance(metadata.provenance, paths.__contains__))


def _remove_from_provenance(provenance: Provenance, matches: Callable[[TagPath], bool]) -> Provenance:
    """Return `provenance` without the paths that match."""
    lists = (provenance.place_tags, provenance.content_tags, provenance.removed_tags)
    if not any(map(matches, lists[0] + lists[1] + lists[2])):
        return provenance
    place_tags, content_tags, removed_tags = (tuple(path for path in paths if not matches(path)) for paths in lists)
    return Provenance(place_tags, content_tags, removed_tags, provenance.place, provenance.location_cleared)


def _replace_keywords(metadata: Metadata, keywords: tuple[TagPath, ...], provenance: Provenance) -> Metadata:
    """Return `metadata` with these keywords and provenance."""
    return replace(metadata, keywords=keywords, provenance=provenance)


class _MatchCache(dict[TagPath, bool]):
    """Caches whether a keyword matches `target`. A library has few distinct keywords."""

    def __init__(self, target: TagPath) -> None:
        self._target_key = _get_comparison_key(target)

    def __missing__(self, path: TagPath) -> bool:
        self[path] = (
            _get_comparison_key(path)[-1:] if len(self._target_key) == 1 else _get_comparison_key(path)
        ) == self._target_key
        return self[path]


@lru_cache(maxsize=64)
def _create_matcher(path: TagPath) -> Callable[[TagPath], bool]:
    """Return a predicate for keywords equal to `path`. A path of one name matches under any parent."""
    return _MatchCache(path).__getitem__


@lru_cache(maxsize=65536)
def _get_comparison_key(path: TagPath) -> TagPath:
    return tuple(unicodedata.normalize("NFC", name).casefold() for name in path)


@lru_cache(maxsize=1024)
def _normalize_paths(paths: tuple[TagPath, ...]) -> tuple[TagPath, ...]:
    """Return `paths` as a sidecar would store them: trimmed, distinct, and without empty names."""
    if any(len(path) > MAX_DEPTH for path in paths):
        raise LimitExceededError("a tag's depth", MAX_DEPTH, "levels")
    if any(len(name) > MAX_NAME_LENGTH for path in paths for name in path):
        raise LimitExceededError("a tag's name", MAX_NAME_LENGTH, "characters")
    cleaned = (tuple(filter(None, (strip_invalid_xml_characters(name).strip() for name in path))) for path in paths)
    return tuple(dict.fromkeys(filter(None, cleaned)))
