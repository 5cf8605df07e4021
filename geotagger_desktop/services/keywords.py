"""The user's keywords: listing, Lightroom import and export, naming rules, and operations on a keyword tree."""

__lazy_modules__ = [
    "geotagger_desktop.catalog.search",
    "geotagger_desktop.catalog.tagging_inputs",
    "geotagger_desktop.tagging.place_concepts",
    "geotagger_desktop.tagging.taxonomy",
    "geotagger_desktop.tagging.vocabulary",
]

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.catalog.tagging_inputs import find_automatically_tagged
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.edits import Edit, RemoveAutomaticMetadata, RemoveTags, RenameTag
from geotagger_desktop.model.errors import FileFormatError, GeotaggerError, InvalidValueError, LimitExceededError
from geotagger_desktop.model.keywords import (
    DEFAULT_PLACE_ROOT,
    KeywordEntry,
    KeywordSettings,
    PlaceDepth,
    TagFeedback,
    TagReviewItem,
)
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.suggestion import TagSuggestion
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.tagging.feedback import merge_user_keywords
from geotagger_desktop.tagging.keyword_list import format_keyword_list, parse_keyword_list
from geotagger_desktop.tagging.place_concepts import PlaceConcepts
from geotagger_desktop.tagging.taxonomy import TaxonomyMapper
from geotagger_desktop.tagging.vocabulary import Vocabulary
from geotagger_desktop.userdata.keywords import (
    add_imported_keywords,
    clear_imported_keywords,
    load_imported_keywords,
    load_tag_feedback,
    save_tag_feedback,
)
from geotagger_desktop.userdata.settings import load_settings, save_settings
from geotagger_desktop.util.atomic_files import write_atomically

MAX_LIST_MEGABYTES = 20


@dataclass(eq=False)
class KeywordImportError(GeotaggerError):
    """A keyword list file was refused."""

    template = "{path}: {cause}"
    path: Path
    cause: GeotaggerError


class EditableWorkspace(Protocol):
    """The part of `Workspace` that the keyword tree operations use."""

    def get_roots(self) -> tuple[Path, ...]: ...
    def search(self, query: Query) -> Iterator[PhotoState]: ...
    def suggest_tags(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, tuple[TagSuggestion, ...]]: ...
    def edit(self, photo_ids: Iterable[PhotoId], *edits: Edit, label: str) -> ChangeSet: ...
    def edit_each(self, edits: Mapping[PhotoId, Sequence[Edit]], *, label: str) -> ChangeSet: ...


class KeywordService:
    """Keywords and naming rules, which hold for every directory, and bulk edits of one workspace's tags."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    # Keyword lists

    def get_known_keywords(self) -> list[TagPath]:
        """Return the keywords that the user applied to saved photos, most frequent first, then the imported ones."""
        return [entry.path for entry in self._load_user_keywords()]

    def import_list(self, path: Path, *, replace_existing: bool = False) -> int:
        """Import a Lightroom keyword list (.txt or .csv), and return the number of keywords in it.

        Raises:
            KeywordImportError: The file is not a keyword list, or exceeds a limit. Nothing is changed.
        """
        try:
            entries = _read_keyword_list(path)
        except GeotaggerError as error:
            raise KeywordImportError(path, error) from error
        store = self._context.store
        with store.transaction():
            if replace_existing:
                clear_imported_keywords(store)
            add_imported_keywords(store, entries)
        return len(entries)

    def export_list(self, path: Path, *, include_vocabulary: bool = False) -> int:
        """Write the known keywords as a Lightroom keyword list, and return their number.

        With `include_vocabulary`, every label that can be suggested is added under the user's name for it.
        """
        entries = self._load_user_keywords()
        if include_vocabulary:
            mapper = TaxonomyMapper(entries, self.get_settings(), PlaceConcepts(self._context.world.gazetteer))
            labels = ((mapper.get_path(concept), concept.synonyms) for concept in self._vocabulary.concepts)
            entries = [*(KeywordEntry(tag_path, synonyms) for tag_path, synonyms in labels if tag_path), *entries]
        write_atomically(path, format_keyword_list(entries).encode())
        return len({entry.path for entry in entries})

    # Naming rules

    def get_settings(self) -> KeywordSettings:
        return load_settings(self._context.store, KeywordSettings)

    def get_vocabulary_words(self) -> list[str]:
        """Return the vocabulary's labels, synonyms and headings in alphabetical order."""
        concepts = self._vocabulary.all_concepts
        return sorted({name for concept in concepts for name in (concept.name, *concept.synonyms)}, key=str.casefold)

    def is_known_word(self, word: str) -> bool:
        """Return True if `word` is in the vocabulary or names a place. Any other word in a rule may be a typo."""
        key = fold_name(word)
        is_label = key in map(fold_name, self.get_vocabulary_words())
        return is_label or len(self._context.world.gazetteer.find_rows_by_name(key)) > 0

    def map_word(self, word: str, path: TagPath) -> None:
        """Suggest the keyword `path` instead of `word`. Any earlier rule for `word` is replaced."""
        with self._context.store.transaction():
            settings = _drop_rule(self.get_settings(), word)
            self._save_settings(replace(settings, mappings=(*settings.mappings, (word.strip(), path))))

    def block_word(self, word: str) -> None:
        """Never suggest `word` or its descendants. Any earlier rule for `word` is replaced."""
        with self._context.store.transaction():
            settings = _drop_rule(self.get_settings(), word)
            self._save_settings(replace(settings, blocked_words=(*settings.blocked_words, word.strip())))

    def remove_rule(self, word: str) -> bool:
        """Remove the mapping or block of `word`. Return True if there was one."""
        with self._context.store.transaction():
            old_settings = self.get_settings()
            self._save_settings(new_settings := _drop_rule(old_settings, word))
        return new_settings != old_settings

    def configure_place_tags(self, root: TagPath | None, depth: PlaceDepth) -> None:
        """Set the parent of country tags (None infers it from the user's keywords) and the finest level to tag."""
        with self._context.store.transaction():
            self._save_settings(replace(self.get_settings(), place_root=root, place_depth=depth))

    def rename_suggestions(self, old_path: TagPath, new_path: TagPath) -> None:
        """Update the rules so that future suggestions of `old_path` and its descendants use `new_path`."""
        settings = self.get_settings()
        if old_path == (DEFAULT_PLACE_ROOT if settings.place_root is None else settings.place_root):
            self.configure_place_tags(new_path, settings.place_depth)
            return
        if old_path not in (path for _, path in settings.mappings):
            self.map_word(old_path[-1], new_path)
        for word, path in settings.mappings:
            if path[: len(old_path)] == old_path:
                self.map_word(word, new_path + path[len(old_path) :])

    # A workspace's keyword tree. Each edit is one undo step, and is pending until the workspace is saved.

    def rename_tag(self, workspace: EditableWorkspace, old_path: TagPath, new_path: TagPath) -> ChangeSet:
        """Rename a tag and move its descendants with it. If `new_path` exists, the two are merged."""
        photo_ids = [photo.id for photo, _ in _find_tagged_photos(workspace, old_path)]
        return workspace.edit(photo_ids, RenameTag(old_path, new_path), label=f"Rename tag {old_path[-1]}")

    def remove_tag(self, workspace: EditableWorkspace, path: TagPath) -> ChangeSet:
        """Remove a tag and its descendants from every photo. They are not suggested for those photos again."""
        edits = {photo.id: [RemoveTags(paths)] for photo, paths in _find_tagged_photos(workspace, path)}
        return workspace.edit_each(edits, label=f"Remove tag {path[-1]}")

    def find_automatically_tagged(self, workspace: EditableWorkspace) -> list[PhotoId]:
        """Return the photos that have an automatic tag or an automatic place field, with pending edits applied."""
        with self._context.catalog.read() as connection:
            return find_automatically_tagged(connection, CatalogView(workspace.get_roots(), includes_pending=True))

    def remove_automatic_tags(self, workspace: EditableWorkspace) -> ChangeSet:
        """Remove all automatic tags and place fields. The user's tags and all positions stay."""
        photo_ids = self.find_automatically_tagged(workspace)
        return workspace.edit(photo_ids, RemoveAutomaticMetadata(), label="Remove automatic tags")

    def get_review_items(self, workspace: EditableWorkspace, path: TagPath) -> list[TagReviewItem]:
        """Return the photos that have a tag or a descendant of it by ascending score, those tagged by the user last."""
        tagged_photos = list(_find_tagged_photos(workspace, path))
        suggestions = workspace.suggest_tags(
            [photo.id for photo, _ in tagged_photos if not _select_subtree(photo.metadata.user_keywords, path)]
        )
        items = []
        for photo, paths in tagged_photos:
            names = {tag_path[-1] for tag_path in paths}
            scores = [suggestion.score for suggestion in suggestions.get(photo.id, ()) if suggestion.tag in names]
            items.append(TagReviewItem(photo, paths, max(scores, default=0.0) if photo.id in suggestions else None))
        return sorted(items, key=lambda item: (item.score is None, item.score or 0, item.photo.path))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._context.world.get_part("vocabulary"))

    def _load_user_keywords(self) -> list[KeywordEntry]:
        store = self._context.store
        counts = Counter(path for feedback in load_tag_feedback(store).values() for path in feedback.applied_paths)
        return merge_user_keywords(counts, load_imported_keywords(store))

    def _save_settings(self, settings: KeywordSettings) -> None:
        save_settings(self._context.store, settings)


def record_feedback(context: ServiceContext, photos: Iterable[Photo]) -> None:
    """Store the tag feedback of the saved `photos`, so that it applies to other directories too."""
    feedback = {photo.id: TagFeedback.from_metadata(photo.metadata) for photo in photos if photo.is_readable}
    save_tag_feedback(context.store, feedback)


def _read_keyword_list(path: Path) -> list[KeywordEntry]:
    if path.stat().st_size > MAX_LIST_MEGABYTES * 10**6:
        raise LimitExceededError("the keyword list", MAX_LIST_MEGABYTES, "MB")
    try:
        entries = parse_keyword_list(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise FileFormatError("keyword list", "it is not UTF-8 text; save it as UTF-8") from error
    if not entries:
        raise FileFormatError("keyword list", "it has no keywords")
    return entries


def _drop_rule(settings: KeywordSettings, word: str) -> KeywordSettings:
    """Return `settings` without the mapping or block of `word`."""
    if not (key := fold_name(word)):
        raise InvalidValueError("word", word, "it must contain a letter or a digit")
    return replace(
        settings,
        mappings=tuple(mapping for mapping in settings.mappings if fold_name(mapping[0]) != key),
        blocked_words=tuple(blocked_word for blocked_word in settings.blocked_words if fold_name(blocked_word) != key),
    )


def _find_tagged_photos(workspace: EditableWorkspace, root: TagPath) -> Iterator[tuple[Photo, tuple[TagPath, ...]]]:
    """Yield each photo that has `root` or descendants of it, with those keywords."""
    # The query ignores case and hierarchy, so it matches a superset.
    for state in workspace.search(Query(tag=root[-1])):
        if paths := _select_subtree(state.photo.metadata.keywords, root):
            yield state.photo, paths


def _select_subtree(paths: tuple[TagPath, ...], root: TagPath) -> tuple[TagPath, ...]:
    return tuple(path for path in paths if path[: len(root)] == root)
