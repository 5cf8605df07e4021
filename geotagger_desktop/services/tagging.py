"""Tag suggestions for the photos of a scope, and the edits that apply them."""

import threading
from collections.abc import Collection, Mapping, Sequence
from copy import replace
from functools import partial
from itertools import batched, chain

from geotagger_desktop.catalog.database import retry_after_reset
from geotagger_desktop.catalog.tagging_inputs import find_frames, load_frame_times
from geotagger_desktop.model.edits import ApplySuggestions, Edit
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState, needs_estimate
from geotagger_desktop.model.suggestion import TagSuggestion
from geotagger_desktop.model.tagging_plan import TaggingPlan
from geotagger_desktop.services.analysis import AnalysisService
from geotagger_desktop.services.places import get_tagging_location
from geotagger_desktop.services.scope import Scope
from geotagger_desktop.services.tag_learning import UserTagModelCache
from geotagger_desktop.services.trip_labels import TripLabelCache
from geotagger_desktop.tagging.bursts import find_frame_sequences, pool_embeddings
from geotagger_desktop.tagging.candidates import TaggingInput
from geotagger_desktop.tagging.scorer import TagScorer

_PHOTOS_PER_BATCH = 4096


class TaggingService:
    """Suggests tags at a cost proportional to the number of photos asked about. Any thread may use it."""

    def __init__(self, scope: Scope, analysis: AnalysisService) -> None:
        self._scope, self._context, self._analysis = scope, scope.context, analysis
        self._scorer = TagScorer(scope.context.world)
        self._user_model_cache = UserTagModelCache(scope, analysis, self._scorer.places)
        self._trip_labels = TripLabelCache(scope, analysis, self._scorer)
        self._lock = threading.Lock()

    @retry_after_reset
    def suggest(self, states: Collection[PhotoState]) -> dict[PhotoId, tuple[TagSuggestion, ...]]:
        """Return the suggestions for each of `states`, best first."""
        suggestions: dict[PhotoId, tuple[TagSuggestion, ...]] = {}
        with self._lock:
            user_model, packs = self._user_model_cache.get_model(), self._context.pack_registry.list_packs()
            for batch in batched(states, _PHOTOS_PER_BATCH, strict=False):
                results = self._scorer.suggest_tags(self._load_inputs(batch), packs, user_model)
                suggestions.update(zip((state.id for state in batch), results, strict=True))
        return suggestions

    def plan(self, states: Mapping[PhotoId, PhotoState], accept_edits: Mapping[PhotoId, Sequence[Edit]]) -> TaggingPlan:
        """Return the result of applying `accept_edits` and then the selected suggestions, without storing it."""
        saved_states = states
        states = {**states, **self._preview_states([states[id_] for id_ in accept_edits], accept_edits)}
        suggestions = self.suggest(states.values())
        readable = [state for state in states.values() if state.photo.is_readable]
        tag_edits = {
            state.id: (
                ApplySuggestions.from_suggestions(suggestions[state.id], get_tagging_location(self._context, state)),
            )
            for state in readable
        }
        tagged = self._context.working_copy.preview_edits([state.photo for state in readable], tag_edits)
        edits = {
            state.id: (*accept_edits.get(state.id, ()), *tag_edits[state.id])
            for state in readable
            if tagged[state.id] != saved_states[state.id].photo.metadata
        }
        final_states = {
            id_: replace(states[id_], photo=replace(states[id_].photo, metadata=tagged[id_])) for id_ in edits
        }
        return TaggingPlan(states, suggestions, edits, states | final_states)

    def _load_inputs(self, states: Sequence[PhotoState]) -> list[TaggingInput]:
        """Load the features of `states` and of their burst neighbors, and pool each burst's embeddings."""
        photos = {state.id: state.photo for state in states}
        with self._scope.read() as (connection, view):
            frames = load_frame_times(connection, view, photos)
            sequences = find_frame_sequences(frames, partial(find_frames, connection, view))
        frame_ids = set(chain.from_iterable(sequences))
        sequences += [(photo_id,) for photo_id in photos.keys() - frame_ids]
        neighbors = self._scope.load_states(frame_ids - photos.keys())
        descriptors = self._analysis.load_features([*photos.values(), *(state.photo for state in neighbors.values())])
        embeddings = pool_embeddings(sequences, descriptors)
        rank_factors = self._trip_labels.get_rank_factors(photos.keys() & embeddings.keys())
        return [
            TaggingInput(
                state.photo,
                get_tagging_location(self._context, state),
                descriptors.get(state.id, {}),
                embeddings.get(state.id),
                rank_factors.get(state.id, {}),
            )
            for state in states
        ]

    def _preview_states(
        self, states: Sequence[PhotoState], edits: Mapping[PhotoId, Sequence[Edit]]
    ) -> dict[PhotoId, PhotoState]:
        edited = self._context.working_copy.preview_edits([state.photo for state in states], edits)
        places = self._context.geocode_cache.resolve_places({id_: (metadata, None) for id_, metadata in edited.items()})
        return {
            state.id: PhotoState(replace(state.photo, metadata=edited[state.id]), None, True, places[state.id])
            for state in states
            if not needs_estimate(edited[state.id])
        }
