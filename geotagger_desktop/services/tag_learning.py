"""Keeping a scope's `UserTagModel` consistent with the catalog and the user store, by applying their changes."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from sqlite3 import Connection

from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.catalog.sql import load_state
from geotagger_desktop.catalog.tagging_inputs import find_modified_ids, load_view_feedback
from geotagger_desktop.model.keywords import EMPTY_FEEDBACK, KeywordEntry, KeywordSettings, TagFeedback
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.services.analysis import AnalysisService
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.tagging.feedback import FeedbackCounts, merge_user_keywords
from geotagger_desktop.tagging.knn_classifier import KnnTagClassifier, TrainingExample
from geotagger_desktop.tagging.place_concepts import PlaceConcepts
from geotagger_desktop.tagging.scorer import UserTagModel
from geotagger_desktop.tagging.taxonomy import TaxonomyMapper
from geotagger_desktop.tagging.training_examples import (
    ExampleBuilder,
    ExampleFeatures,
    ExampleSelector,
    get_photo_features,
    load_pack_features,
)
from geotagger_desktop.userdata.database import UserStore
from geotagger_desktop.userdata.keywords import get_keyword_revision, load_imported_keywords, load_tag_feedback
from geotagger_desktop.userdata.settings import load_settings


class FeedbackTracker:
    """The feedback of all photos: from the catalog for those in one view, and from the user store for others.

    Attributes:
        counts: The feedback, including pending edits if the view has them.
        member_ids: The photos in the view, among at least those that have feedback.
        imported_keywords: The user's imported keyword list.
        revision: Increases whenever `counts` or `imported_keywords` change.
    """

    def __init__(self, store: UserStore) -> None:
        self._store = store
        self.counts = FeedbackCounts({})
        self.member_ids: set[PhotoId] = set()
        self.imported_keywords: list[KeywordEntry] = []
        self.revision = 0
        self._stored_feedback: dict[PhotoId, TagFeedback] = {}
        self._unstored_ids: set[PhotoId] = set()
        """The members whose feedback differs from the stored feedback, as it does until an edit is saved."""
        self._store_revision = 0
        self._catalog_identity: int | None = None
        self._catalog_revision = 0

    def synchronize(self, connection: Connection, view: CatalogView) -> list[PhotoId] | None:
        """Apply all changes since the last call. Return the ids of the changed photos, or None after a full reload."""
        identity, catalog_revision, *_ = load_state(connection)
        changed_ids = None
        if identity == self._catalog_identity:
            changed_ids = find_modified_ids(connection, self._catalog_revision)
            self._apply_catalog_changes(connection, view, changed_ids)
        if changed_ids is None or not self._apply_store_changes():
            self._reload(connection, view)
            changed_ids = None
        self._catalog_identity, self._catalog_revision = identity, catalog_revision
        return changed_ids

    def _reload(self, connection: Connection, view: CatalogView) -> None:
        with self._store.transaction():
            store_revision, stored_feedback = get_keyword_revision(self._store), load_tag_feedback(self._store)
            imported_keywords = load_imported_keywords(self._store)
        member_feedback = load_view_feedback(connection, view)
        member_feedback |= load_view_feedback(connection, view, stored_feedback.keys() - member_feedback.keys())
        all_feedback = (stored_feedback | member_feedback).items()
        self.counts = FeedbackCounts({id_: feedback for id_, feedback in all_feedback if feedback != EMPTY_FEEDBACK})
        self.member_ids, self.imported_keywords = set(member_feedback), imported_keywords
        self._stored_feedback, self._store_revision = stored_feedback, store_revision
        self._unstored_ids = set(filter(self._is_unstored, member_feedback))
        self.revision += 1

    def _apply_catalog_changes(self, connection: Connection, view: CatalogView, photo_ids: list[PhotoId]) -> None:
        member_feedback = load_view_feedback(connection, view, photo_ids) if photo_ids else {}
        self.member_ids.difference_update(photo_ids)
        self.member_ids.update(member_feedback)
        for photo_id in photo_ids:
            feedback = member_feedback.get(photo_id, self._stored_feedback.get(photo_id, EMPTY_FEEDBACK))
            self.revision += self.counts.update_feedback(photo_id, feedback)
        self._unstored_ids.difference_update(photo_ids)
        self._unstored_ids.update(filter(self._is_unstored, photo_ids))

    def _apply_store_changes(self) -> bool:
        """Read the stored feedback of `_unstored_ids` again. Return False if anything else in the store has changed.

        The store's revision counts changed rows, so nothing else has changed if those photos account for its increase.
        """
        with self._store.transaction():
            if (store_revision := get_keyword_revision(self._store)) == self._store_revision:
                return True
            reloaded_feedback = load_tag_feedback(self._store, self._unstored_ids)
        changes = {
            photo_id: feedback
            for photo_id in self._unstored_ids
            if (feedback := reloaded_feedback.get(photo_id, EMPTY_FEEDBACK))
            != self._stored_feedback.get(photo_id, EMPTY_FEEDBACK)
        }
        if store_revision - self._store_revision != len(changes):
            return False
        self._stored_feedback.update(changes)
        self._store_revision = store_revision
        self._unstored_ids = set(filter(self._is_unstored, self._unstored_ids))
        return True

    def _is_unstored(self, photo_id: PhotoId) -> bool:
        return self.counts.get_feedback(photo_id) != self._stored_feedback.get(photo_id, EMPTY_FEEDBACK)


class _KeyedCache[Value]:
    """Holds one value, and computes it again when the key differs from the last one."""

    def __init__(self) -> None:
        self._entry: tuple[object, Value] | None = None

    def get_value(self, key: object, compute_value: Callable[[], Value]) -> Value:
        if self._entry is None or self._entry[0] != key:
            self._entry = key, compute_value()
        return self._entry[1]


class UserTagModelCache:
    """Rebuilds each part of a scope's `UserTagModel` only when its inputs have changed. It is not thread-safe.

    A training example comes from the catalog if its photo is in the scope, or else from the user's reference pack.
    """

    def __init__(self, scope: Scope, analysis: AnalysisService, places: PlaceConcepts) -> None:
        self._scope, self._context, self._analysis, self._places = scope, scope.context, analysis, places
        self._tracker = FeedbackTracker(scope.context.store)
        self._example_builder = ExampleBuilder(places)
        self._selector = ExampleSelector({})
        self._examples: dict[PhotoId, TrainingExample] = {}
        self._classifier: KnnTagClassifier | None = None
        self._feature_sources: tuple[Path | None, frozenset[str]] | None = None
        self._pack_rows: dict[PhotoId, int] = {}
        self._user_keywords = _KeyedCache[list[KeywordEntry]]()
        self._taxonomy = _KeyedCache[TaxonomyMapper]()
        self._acceptance_probabilities = _KeyedCache[Mapping[str, float]]()

    def get_model(self) -> UserTagModel:
        """Return the model for the current state of the catalog and the user store."""
        tracker = self._tracker
        with self._scope.read() as (connection, view):
            classifier = self._get_classifier(tracker.synchronize(connection, view))
        settings = load_settings(self._context.store, KeywordSettings)
        user_keywords = self._user_keywords.get_value(
            tracker.revision, lambda: merge_user_keywords(tracker.counts.applied_counts, tracker.imported_keywords)
        )
        return UserTagModel(
            classifier,
            self._taxonomy.get_value(
                (user_keywords, settings), lambda: TaxonomyMapper(user_keywords, settings, self._places)
            ),
            self._acceptance_probabilities.get_value(tracker.revision, tracker.counts.compute_acceptance_probabilities),
            settings.place_depth,
        )

    def _get_classifier(self, changed_ids: Collection[PhotoId] | None) -> KnnTagClassifier:
        feedback_by_photo = self._tracker.counts.feedback_by_photo
        user_pack = next(iter(self._context.user_references.get_packs()), None) if feedback_by_photo else None
        feature_sources = (user_pack.directory.path if user_pack else None, self._analysis.get_feature_names())
        if changed_ids is None or feature_sources != self._feature_sources:
            pack_ids = user_pack.directory["ids"].tolist() if user_pack else []
            self._pack_rows = {photo_id: row for row, photo_id in enumerate(pack_ids)}
            self._selector = ExampleSelector(
                {photo_id: feedback for photo_id, feedback in feedback_by_photo.items() if self._has_features(photo_id)}
            )
            self._feature_sources, self._examples, self._classifier = feature_sources, {}, None
        for photo_id in changed_ids or ():
            feedback = self._tracker.counts.get_feedback(photo_id) if self._has_features(photo_id) else EMPTY_FEEDBACK
            was_example = self._examples.pop(photo_id, None) is not None
            if self._selector.update_photo(photo_id, feedback) or was_example:
                self._classifier = None
        if self._classifier is None:
            self._classifier = self._build_classifier(user_pack)
        return self._classifier

    def _has_features(self, photo_id: PhotoId) -> bool:
        return photo_id in self._tracker.member_ids or photo_id in self._pack_rows

    def _build_classifier(self, user_pack: ReferencePack | None) -> KnnTagClassifier:
        """Select the examples, and load those that are not cached."""
        member_ids = self._tracker.member_ids
        selected_ids = sorted(self._selector.select_photo_ids(), key=lambda photo_id: photo_id not in member_ids)
        features = self._load_features([id_ for id_ in selected_ids if id_ not in self._examples], user_pack)
        examples = self._examples | self._example_builder.build_examples(
            features, self._tracker.counts.feedback_by_photo
        )
        self._examples = {photo_id: examples[photo_id] for photo_id in selected_ids}
        uses_pack = not member_ids.issuperset(selected_ids)
        return KnnTagClassifier(list(self._examples.values()), user_pack if uses_pack else None)

    def _load_features(
        self, photo_ids: Collection[PhotoId], user_pack: ReferencePack | None
    ) -> dict[PhotoId, ExampleFeatures]:
        states = self._scope.load_states([photo_id for photo_id in photo_ids if photo_id in self._tracker.member_ids])
        descriptors = self._analysis.load_features([state.photo for state in states.values()])
        features = {id_: get_photo_features(state.photo, descriptors.get(id_, {})) for id_, state in states.items()}
        if user_pack and (other_ids := [photo_id for photo_id in photo_ids if photo_id not in features]):
            rows = [self._pack_rows[photo_id] for photo_id in other_ids]
            features.update(zip(other_ids, load_pack_features(user_pack, rows), strict=True))
        return features
