"""Matching a description against keywords and text, with plurals and synonyms. The word lists are model-written."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from geotagger_desktop.catalog.search_lookups import filter_keyword_keys
from geotagger_desktop.model.names import fold_name, split_words
from geotagger_desktop.model.query import Query
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.tagging.vocabulary import Vocabulary
from geotagger_desktop.userdata.keywords import load_imported_keywords

STOP_WORDS = frozenset(
    split_words(
        """a an the of in at on near around from with and my our photo photos picture pictures taken
        der die das am im bei aus von mit und le la les de des du au en avec et el los las con y il di e"""
    )
)
MIN_STEM_LENGTH = 4
"""A shorter singular is matched only as a whole keyword, because it is a substring of too many words."""
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe"), ("men", "man"))
_IRREGULAR_PLURALS = (("children", "child"), ("people", "person"), ("geese", "goose"), ("mice", "mouse"))


class WordCriteria(NamedTuple):
    """A word matches a photo that meets any of these queries."""

    keyword_queries: list[Query]
    text_queries: list[Query]


class WordMatcher:
    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._context.world.get_part("vocabulary"))

    def is_known_label(self, phrase: str) -> bool:
        """Return True if `phrase` or its singular is a label of the tag vocabulary, or a synonym of one."""
        return not self.vocabulary.row_by_name.keys().isdisjoint(_get_singulars(fold_name(phrase)))

    def build_criteria(self, description: str) -> list[WordCriteria]:
        """Return criteria for each word of `description`, all of which a photo must meet. Stop words are omitted."""
        all_words = split_words(description)
        if not (words := [word for word in all_words if word not in STOP_WORDS] or all_words):
            return [WordCriteria([Query(tag=description)], [Query(text=description)])]
        user_synonyms = [
            {fold_name(name) for name in (entry.path[-1], *entry.synonyms)}
            for entry in load_imported_keywords(self._context.store)
            if entry.synonyms
        ]
        # A keyword for the whole description matches every word: "railway station" finds "train station".
        phrase_keys = self._find_keyword_keys(fold_name(description), user_synonyms)
        return [
            WordCriteria(
                [Query(tag=key) for key in phrase_keys | self._find_keyword_keys(word, user_synonyms)],
                [Query(text=form) for form in self._find_text_forms(word)],
            )
            for word in dict.fromkeys(words)
        ]

    def _find_keyword_keys(self, key: str, user_synonyms: Iterable[set[str]]) -> set[str]:
        forms, rows = _get_singulars(key), self.vocabulary.row_by_name
        concepts = [self.vocabulary.concepts[rows[form]] for form in forms if form in rows]
        keys = forms.union(
            (fold_name(name) for concept in concepts for name in (concept.name, *concept.synonyms)),
            *(names for names in user_synonyms if not names.isdisjoint(forms)),
        )
        with self._context.catalog.read() as connection:
            return filter_keyword_keys(connection, {form for name in keys if name for form in _get_plurals(name)})

    def _find_text_forms(self, word: str) -> set[str]:
        """Return `word` and its singulars that are known labels, without those that contain another."""
        rows = self.vocabulary.row_by_name
        forms = {word} | {form for form in _get_singulars(word) if len(form) >= MIN_STEM_LENGTH and form in rows}
        return {form for form in forms if not any(other in form for other in forms - {form})}


def _get_singulars(key: str) -> set[str]:
    """Return `key` and every word of which it may be the English plural."""
    endings = (*_PLURAL_ENDINGS, *_IRREGULAR_PLURALS)
    forms = {key.removesuffix(plural) + singular for plural, singular in endings if key.endswith(plural)}
    return {key, *(form for form in forms if len(form) > 2)}


def _get_plurals(key: str) -> set[str]:
    """Return `key` and its possible English plurals."""
    endings = (*_PLURAL_ENDINGS, *_IRREGULAR_PLURALS)
    return {key, *(key.removesuffix(singular) + plural for plural, singular in endings if key.endswith(singular))}
