"""Search by description and by example."""

__lazy_modules__ = [
    "geotagger_desktop.features.descriptors",
    "geotagger_desktop.features.extraction",
    "geotagger_desktop.services.collection_service",
    "geotagger_desktop.services.search.embedding_index",
    "geotagger_desktop.services.search.parser",
    "geotagger_desktop.services.search.relevance",
    "geotagger_desktop.services.search.word_matching",
]

from collections.abc import Callable, Collection, Iterable
from copy import replace
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import asdict

from geotagger_desktop.catalog.database import retry_after_reset
from geotagger_desktop.features.checkpoint import has_weights
from geotagger_desktop.features.descriptors import get_min_decode_size
from geotagger_desktop.features.errors import EncoderMissingError
from geotagger_desktop.features.extraction import ExtractionPipeline, ExtractionTask
from geotagger_desktop.model.arrays import EMBEDDING, FloatArray, IntArray
from geotagger_desktop.model.collection import drop_transient_fields
from geotagger_desktop.model.errors import FileFailure, InvalidValueError, NotFoundError
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.query import Query, SortKey
from geotagger_desktop.model.search import SearchResult, SearchTerm, TermKind
from geotagger_desktop.services.collection_service import CollectionService
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.search import relevance
from geotagger_desktop.services.search.embedding_index import EmbeddingIndex
from geotagger_desktop.services.search.parser import SearchParser
from geotagger_desktop.services.search.text_model import TextModel
from geotagger_desktop.services.search.word_matching import WordMatcher

type _IdFinder = Callable[[Query], IntArray]


class SearchableWorkspace(Protocol):
    def get_roots(self) -> tuple[Path, ...]: ...
    def get_revision(self) -> int: ...
    def get_photos(self, photo_ids: Collection[PhotoId]) -> dict[PhotoId, PhotoState]: ...
    def find_ids(self, query: Query = ...) -> list[PhotoId]: ...
    def find_sorted_ids(self, query: Query, sort_key: SortKey, *, limit: int | None = None) -> list[PhotoId]: ...


class SearchService:
    """Runs the searches of the search box. `Query.text` is parsed: "red boat Sydney 2016", "4 stars beaches"."""

    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._model = TextModel(context)
        self._all_ids: WeakKeyDictionary[SearchableWorkspace, tuple[object, IntArray]] = WeakKeyDictionary()

    @property
    def model_download_size(self) -> int:
        """The number of bytes that `download_model` fetches."""
        return self._model.spec.download_size

    def is_model_installed(self) -> bool:
        return self._model.is_installed()

    def download_model(self, progress: ProgressCallback = null_progress) -> None:
        """Download the text encoder unless it is installed, and keep it in 8 bits. An interrupted call is resumed."""
        self._model.download(progress)

    def parse_text(self, workspace: SearchableWorkspace, text: str) -> tuple[SearchTerm, ...]:
        """Return the terms of a search text. A name is a place or a person only if `workspace` has photos of it."""
        return self._parse_text(text, partial(self._find_ids, workspace))

    def find_photos(
        self,
        workspace: SearchableWorkspace,
        query: Query,
        *,
        similar_to: PhotoId | Path | None = None,
        sort_key: SortKey | None = None,
        limit: int | None = None,
        progress: ProgressCallback = null_progress,
    ) -> SearchResult:
        """Return the matches in order of `sort_key`: by default the best first or, if unranked, the oldest first.

        A ranked search ends where relevance ends, unless it has a `limit` and no `sort_key`.
        """
        if not query.text and similar_to is None:
            photo_ids = workspace.find_sorted_ids(query, sort_key or SortKey.OLDEST, limit=limit)
            return SearchResult(np.array(photo_ids, np.int64))
        min_count = 0 if sort_key else limit or 0
        result = self.find_matches(workspace, query, similar_to=similar_to, min_count=min_count, progress=progress)
        if result.scores is not None and not sort_key:
            return result.select(result.photo_ids[:limit])
        matches = Query(photo_ids=frozenset(result.photo_ids.tolist()))
        return result.select(workspace.find_sorted_ids(matches, sort_key or SortKey.OLDEST, limit=limit))

    @retry_after_reset
    def find_matches(
        self,
        workspace: SearchableWorkspace,
        query: Query,
        *,
        similar_to: PhotoId | Path | None = None,
        min_count: int = 0,
        progress: ProgressCallback = null_progress,
    ) -> SearchResult:
        """Return the matches, best first if they are ranked and else in no particular order. Nothing is downloaded.

        Args:
            workspace: The photos to search.
            query: The filters, and the search text.
            similar_to: A photo or any image file to rank by. A description then only filters.
            min_count: A ranked search continues beyond the relevant photos until it has this many.
            progress: Reports the indexing before the first ranked search of a large library.
        """
        find_ids = cache(partial(self._find_ids, workspace))
        terms = self._parse_text(query.text, find_ids)
        description = next((term.value for term in terms if term.kind is TermKind.DESCRIPTION), "")
        id_sets = [find_ids(filters)] if (filters := replace(query, text="")) else []
        id_sets += [_unite(map(find_ids, (term.query, *term.fallbacks))) for term in terms if term.query]
        result = SearchResult(_intersect(id_sets or [find_ids(Query())]), terms=terms)
        if description:
            result = self._match_description(result, description, find_ids, min_count * (similar_to is None), progress)
        if similar_to is not None:
            direction = self._get_example_embedding(workspace, similar_to)
            scores = self._index.compute_products(result.photo_ids, direction, progress)
            result = replace(result, unanalyzed_count=int(np.isnan(scores).sum()))
            result = _rank_photos(result, scores, relevance.MIN_IMAGE_COSINE, min_count)
        return result

    def build_saved_query(self, query: Query, result: SearchResult | None) -> Query:
        """Return `query` with its text as it was read for `result`, or an empty query if no filter can express that."""
        return query if result is None else _merge_terms(drop_transient_fields(query), result) or Query()

    def save_as_collection(self, workspace: SearchableWorkspace, name: str, query: Query, result: SearchResult) -> None:
        """Create a collection from the `result` of `query`.

        It is a saved filter if one selects the same photos, and otherwise a list of the photos found now.
        """
        collections, saved_query = CollectionService(self._context), _merge_terms(query, result)
        photo_ids = result.photo_ids.tolist()
        if saved_query and set(workspace.find_ids(saved_query)) == set(photo_ids):
            collections.create_collection(name, saved_query)
            return
        with self._context.store.transaction():
            collections.create_collection(name)
            collections.add_photos(name, photo_ids)

    def _parse_text(self, text: str, find_ids: _IdFinder) -> tuple[SearchTerm, ...]:
        return self._parser.parse_text(text, lambda query: len(find_ids(query)) > 0) if text else ()

    def _find_ids(self, workspace: SearchableWorkspace, query: Query) -> IntArray:
        """Return the matching ids. Those of all photos are cached, because every description needs them."""
        if query:
            return np.array(workspace.find_ids(query), np.int64)
        version = workspace.get_revision(), workspace.get_roots()
        if workspace not in self._all_ids or self._all_ids[workspace][0] != version:
            self._all_ids[workspace] = version, np.array(workspace.find_ids(), np.int64)
        return self._all_ids[workspace][1]

    def _match_description(
        self,
        candidates: SearchResult,
        description: str,
        find_ids: _IdFinder,
        min_count: int,
        progress: ProgressCallback,
    ) -> SearchResult:
        """Return the `candidates` that match every word of `description`, and those that look like it."""
        photo_ids = word_ids = keyword_ids = candidates.photo_ids
        for criteria in self._words.build_criteria(description):
            if len(word_ids):
                keyword_ids = _intersect([_unite(map(find_ids, criteria.keyword_queries)), keyword_ids])
                word_ids = _intersect([_unite(map(find_ids, chain(*criteria))), word_ids])
        if not self.is_model_installed():
            return replace(candidates, photo_ids=word_ids, needs_model=True)
        ranker = self._calibration.create_ranker(self._model.embed_text(description))
        scores = self._index.compute_products(photo_ids, ranker.direction, progress)
        candidates = replace(candidates, unanalyzed_count=int(np.isnan(scores).sum()))
        has_words = np.isin(photo_ids, word_ids)
        scores[has_words] = np.fmax(scores[has_words], ranker.min_score)
        scores[np.isin(photo_ids, keyword_ids)] += relevance.KEYWORD_BONUS
        return _rank_photos(candidates, scores, ranker.min_score, min_count)

    def _get_example_embedding(self, workspace: SearchableWorkspace, example: PhotoId | Path) -> FloatArray:
        """Return a photo's stored embedding, or compute one. A file is not added to the catalog."""
        if not isinstance(example, Path):
            if len(embeddings := self._index.load_embeddings(np.array([example]))[1]):
                embedding: FloatArray = embeddings[0]
                return embedding
            if not (state := workspace.get_photos([example]).get(example)):
                raise NotFoundError("photo", str(example))
            example = state.photo.path
        models_directory = self._context.directories.models
        if not has_weights(models_directory):
            raise EncoderMissingError(EMBEDDING, models_directory)
        task = ExtractionTask(example, frozenset({EMBEDDING}), get_min_decode_size(example), None)
        pipeline = ExtractionPipeline(self._context.decoder_pool, models_directory)
        ((_, vectors),) = pipeline.run_tasks([(example, task)], lambda _: None)
        if isinstance(vectors, FileFailure):
            raise InvalidValueError("example photo", example, vectors.cause)
        return vectors[EMBEDDING].astype(np.float32)

    @cached_property
    def _words(self) -> WordMatcher:
        return WordMatcher(self._context)

    @cached_property
    def _parser(self) -> SearchParser:
        return SearchParser(self._context, self._words)

    @cached_property
    def _index(self) -> EmbeddingIndex:
        return EmbeddingIndex(self._context)

    @cached_property
    def _calibration(self) -> relevance.DescriptionCalibration:
        return relevance.DescriptionCalibration(self._words.vocabulary.embeddings)


def _unite(id_sets: Iterable[IntArray]) -> IntArray:
    return np.flatnonzero(np.bincount(np.concatenate([np.empty(0, np.int64), *id_sets])))


def _intersect(id_sets: list[IntArray]) -> IntArray:
    photo_ids, *others = id_sets
    for other_ids in others:
        photo_ids = photo_ids[np.isin(photo_ids, other_ids)]
    return photo_ids


def _rank_photos(candidates: SearchResult, scores: FloatArray, min_score: float, min_count: int) -> SearchResult:
    """Return the candidates that reach `min_score`, or the best `min_count` that have a score if those are more."""
    indexes = np.flatnonzero(scores >= min_score)
    if len(indexes) < (count := min(min_count, int(np.count_nonzero(~np.isnan(scores))))):
        indexes = np.sort(np.argpartition(-scores, count - 1)[:count])
    indexes = indexes[np.argsort(-scores[indexes], kind="stable")]
    return replace(candidates, photo_ids=candidates.photo_ids[indexes], scores=scores[indexes])


def _merge_terms(query: Query, result: SearchResult) -> Query | None:
    """Return a storable query with the criteria of `query` and of its terms, or None if the result depends on more."""
    if result.scores is not None or query.photo_ids is not None or not all(term.query for term in result.terms):
        return None
    merged, defaults = replace(query, text=""), asdict(Query())
    for term in result.terms:
        criteria = {name: value for name, value in asdict(term.query).items() if value != defaults[name]}
        if any(getattr(merged, name) != defaults[name] for name in criteria):
            return None
        merged = replace(merged, **criteria)
    return merged if merged == drop_transient_fields(merged) else None
