"""Mapping concepts to paths in the user's keyword tree. An existing keyword is reused; others are added below one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

from geotagger_desktop.model.keyword_headings import PEOPLE_HEADINGS
from geotagger_desktop.model.keywords import DEFAULT_PLACE_ROOT, KeywordEntry, KeywordSettings
from geotagger_desktop.model.metadata import TagPath
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.tagging.candidates import Concept
from geotagger_desktop.tagging.place_concepts import PlaceConcepts


class TaxonomyMapper:
    """Applies the user's keywords and naming rules to concepts. Of keywords with one name, the first is preferred."""

    def __init__(self, entries: Iterable[KeywordEntry], settings: KeywordSettings, places: PlaceConcepts) -> None:
        self._settings = settings
        self._places = places
        self._mapped_paths = {fold_name(word): path for word, path in settings.mappings}
        self._blocked_names = {fold_name(word) for word in settings.blocked_words}
        self._path_cache: dict[Concept, TagPath | None] = {}
        self._user_paths_by_name: dict[str, dict[TagPath, None]] = {}
        for entry in entries:
            for name, path in _iterate_names(entry):
                self._user_paths_by_name.setdefault(name, {})[path] = None

    def get_path(self, concept: Concept) -> TagPath | None:
        """Return the keyword to suggest for `concept`, or None if the user has blocked it."""
        if concept not in self._path_cache:
            if concept.gazetteer_row is None:
                self._path_cache[concept] = self._map_label(concept)
            else:
                is_blocked = concept.gazetteer_row in self._blocked_rows
                self._path_cache[concept] = None if is_blocked else self._map_place(concept)
        return self._path_cache[concept]

    def _map_label(self, concept: Concept) -> TagPath | None:
        names = [fold_name(name) for name in (concept.name, *concept.synonyms)]
        if not self._blocked_names.isdisjoint(names):
            return None
        if mapped_path := next((self._mapped_paths[name] for name in names if name in self._mapped_paths), None):
            return mapped_path
        if concept.user_path:
            return concept.user_path
        if (parent_path := self.get_path(concept.parent) if concept.parent else ()) is None:
            return None
        forms = (form for name in names for form in (name, f"{name}s"))
        user_paths = (path for form in forms for path in self._user_paths_by_name.get(form, ()))
        return next((path for path in user_paths if not self._is_place_path(path)), (*parent_path, concept.name))

    def _map_place(self, concept: Concept) -> TagPath:
        if concept.gazetteer_row in self._mapped_paths_by_row:
            return self._mapped_paths_by_row[concept.gazetteer_row]
        parent = next((other for other in concept.ancestors if other.gazetteer_row not in self._blocked_rows), None)
        parent_path = self._map_place(parent) if parent else self._place_root
        enclosing_rows = {place.gazetteer_row for place in (concept, *concept.ancestors)}
        namesakes = self._user_paths_by_row.get(concept.gazetteer_row, ())
        user_paths = [path for path in namesakes if self._has_consistent_ancestors(path, enclosing_rows)]
        # For the city of New York, a keyword below the state's is preferred to the state's own.
        depth = len(parent_path)
        descendant_paths = [path for path in user_paths if len(path) > depth and path[:depth] == parent_path]
        return min(descendant_paths or user_paths, key=len, default=(*parent_path, concept.name))

    def _has_consistent_ancestors(self, path: TagPath, enclosing_rows: set[int | None]) -> bool:
        """Return False if `path` is below a country or region outside `enclosing_rows`, as Texas|Paris may be."""
        ancestor_rows = map(self._places.find_administrative_rows, path[:-1])
        return all(not rows or not enclosing_rows.isdisjoint(rows) for rows in ancestor_rows)

    def _is_place_path(self, path: TagPath) -> bool:
        """Return True if `path` is below the place root or a country, so that England|Reading is not an activity."""
        return len(path) > 1 and (path[:1] == self._place_root[:1] or any(map(self._places.is_country, path[:-1])))

    @cached_property
    def _place_root(self) -> TagPath:
        """The configured root, or the top-level keyword with the most paths through a country, if it has several."""
        if self._settings.place_root is not None:
            return self._settings.place_root
        is_country = self._places.is_country
        paths = sorted({path for named_paths in self._user_paths_by_name.values() for path in named_paths})
        root_counts = Counter(path[0] for path in paths if any(map(is_country, path[1:])) and not is_country(path[0]))
        return next(((root,) for root, count in root_counts.most_common(1) if count > 1), DEFAULT_PLACE_ROOT)

    @cached_property
    def _user_paths_by_row(self) -> dict[int | None, list[TagPath]]:
        paths_by_row: dict[int | None, list[TagPath]] = {}
        for name, paths in self._user_paths_by_name.items():
            for row in self._places.find_rows(name):
                paths_by_row.setdefault(row, []).extend(paths)
        return paths_by_row

    @cached_property
    def _mapped_paths_by_row(self) -> dict[int | None, TagPath]:
        return {row: path for name, path in self._mapped_paths.items() for row in self._places.find_rows(name)}

    @cached_property
    def _blocked_rows(self) -> set[int | None]:
        return {row for name in self._blocked_names for row in self._places.find_rows(name)}


def is_person_path(path: TagPath) -> bool:
    """Return True if `path` is below a heading for people, and its name is not in lower case."""
    return any(fold_name(name) in PEOPLE_HEADINGS for name in path[:-1]) and not path[-1].islower()


def _iterate_names(entry: KeywordEntry) -> Iterator[tuple[str, TagPath]]:
    """Yield the folded name and synonyms of `entry`, then those of its ancestors, with their paths. Skip people."""
    for length in range(len(entry.path), 0, -1):
        path, is_leaf = entry.path[:length], length == len(entry.path)
        if not (is_person_path(path) or (is_leaf and entry.is_person)):
            for name in (path[-1], *(entry.synonyms if is_leaf else ())):
                yield fold_name(name), path
