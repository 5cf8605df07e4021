"""The product's locator and tag scorer, applied to single query photos as for a new user with one pack installed."""

from collections.abc import Callable
from functools import cached_property
from itertools import count
from pathlib import Path

from geotagger_desktop.evaluation.holdout import QueryPhoto
from geotagger_desktop.geolocation.evidence_provider import WorldModels
from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.keywords import KeywordSettings
from geotagger_desktop.model.location import Location, LocationOrigin, Point
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import FileInfo, MediaFile, MediaKind, Photo, PhotoId
from geotagger_desktop.packs.reference_pack import ReferencePack
from geotagger_desktop.packs.tags import PATH_SEPARATOR
from geotagger_desktop.packs.world import WorldPack
from geotagger_desktop.tagging.candidates import TaggingInput
from geotagger_desktop.tagging.knn_classifier import KnnTagClassifier
from geotagger_desktop.tagging.scorer import TagScorer, UserTagModel
from geotagger_desktop.tagging.taxonomy import TaxonomyMapper
from geotagger_desktop.tagging.vocabulary import Vocabulary

_QUERY_PATH = Path("/0.jpg")
"""It has no words, which the locator would use as evidence."""


class ProductMethods:
    """Loads the world pack's models on first use, and shares them between folds."""

    def __init__(self, world: WorldPack) -> None:
        self._world = world
        self._world_models = WorldModels(world, lambda: Vocabulary(world.get_part("vocabulary")).row_by_name)
        self._photo_ids = map(PhotoId, count(1))

    def create_locator(self, pack: ReferencePack, evidence_kind: EvidenceKind) -> Callable[[QueryPhoto], Point | None]:
        """Return a function that estimates a query's position from its descriptors (`PIXELS`) or its tags (`TEXT`)."""
        locator = Locator(self._world_models, [pack], _QUERY_PATH.parent, (), {evidence_kind})

        def locate_query(query: QueryPhoto) -> Point | None:
            keywords = tuple(tuple(name.split(PATH_SEPARATOR)) for name in query.tag_names)
            photo = self._create_photo(Metadata(keywords=keywords))
            estimate = locator.locate([photo], {photo.id: query.descriptors}, (), {}).estimates.get(photo.id)
            return estimate.location.point if estimate else None

        return locate_query

    def suggest_tag_keys(self, pack: ReferencePack, query: QueryPhoto) -> list[str]:
        """Return the folded names of the suggestions for the query's position and descriptors, best first."""
        location = Location(*query.point, LocationOrigin.MEASURED)
        photo = self._create_photo(Metadata(location))
        tagging_input = TaggingInput(photo, location, query.descriptors, query.descriptors.get(EMBEDDING))
        (suggestions,) = self._scorer.suggest_tags([tagging_input], [pack], self._user_model)
        return [fold_name(suggestion.tag) for suggestion in suggestions]

    @cached_property
    def _scorer(self) -> TagScorer:
        return TagScorer(self._world)

    @cached_property
    def _user_model(self) -> UserTagModel:
        settings = KeywordSettings()
        taxonomy = TaxonomyMapper((), settings, self._scorer.places)
        return UserTagModel(KnnTagClassifier(), taxonomy, {}, settings.place_depth)

    def _create_photo(self, metadata: Metadata) -> Photo:
        """Return a photo with a new id, because the locator caches evidence by id."""
        photo_id = next(self._photo_ids)
        return Photo(
            photo_id, (MediaFile(_QUERY_PATH, FileInfo(f"query {photo_id}", MediaKind.IMAGE, metadata)),), metadata
        )
