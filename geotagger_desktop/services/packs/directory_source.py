"""Imports the user's own photos into a pack that may be shared.

No list of personal names is complete, so a keyword is included only if it is known to be something else: a word of the
vocabulary, or the name of a place where the photo was taken.
"""

from collections.abc import Collection
from pathlib import Path

from geotagger_desktop.catalog import files, search
from geotagger_desktop.model.location import Location
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.progress import ProgressCallback
from geotagger_desktop.model.query import Query
from geotagger_desktop.packs.references import (
    MAX_REFERENCE_RADIUS_KM,
    ImportFilter,
    ReferencePhoto,
    SourceResult,
    hash_duplicate_keys,
)
from geotagger_desktop.packs.sources.people import find_person_names
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.export.selection import PhotoSelection
from geotagger_desktop.services.export.zone_inference import exclude_private_photos
from geotagger_desktop.services.scope import Scope, ScopeOptions
from geotagger_desktop.tagging.vocabulary import Vocabulary

LANDMARK_RADIUS_KM = 1.0


def import_directory(
    context: ServiceContext, directory: Path, import_filter: ImportFilter, progress: ProgressCallback
) -> SourceResult:
    """Return the shareable photos under `directory`. Pending edits apply, so a position just cleared is excluded."""
    directory = directory.resolve()
    scan = context.indexing.index_directory(directory, progress)
    scope = Scope(context, ScopeOptions(directory, frozenset(), is_reference=False))
    scope.synchronize()
    with scope.read() as (connection, view):
        photo_ids = search.find_photo_ids(connection, view, Query())
        failures = [*scan.failures, *files.load_read_failures(connection, directory)]
    photos = sorted((state.photo for state in scope.load_states(photo_ids).values()), key=lambda photo: photo.path)
    locations = {
        photo.id: location
        for photo in photos
        if (location := photo.metadata.location)
        and location.is_evidence
        and location.radius_km <= MAX_REFERENCE_RADIUS_KM
        and photo.is_readable
        and import_filter.contains(location.point)
    }
    candidates = [photo for photo in photos if photo.id in locations]
    selection = PhotoSelection(candidates, directory=directory, neighbors=photos, track_paths=scan.track_paths)
    words, person_names = Vocabulary(context.world.get_part("vocabulary")).row_by_name, find_person_names(photos)
    references = []
    for photo in exclude_private_photos(context, selection, progress)[: import_filter.limit]:
        location = locations[photo.id]
        leaves = {fold_name(path[-1]): path[-1] for path in photo.metadata.user_keywords}
        places = _select_place_names(context, location, leaves) if leaves.keys() - words.keys() else ()
        tags = tuple(
            leaf for key, leaf in leaves.items() if (key in words or key in places) and key not in person_names
        )
        hashes = hash_duplicate_keys(photo.duplicate_keys)
        references.append(ReferencePhoto("", *location.point, tags, str(photo.path), duplicate_hashes=hashes))
    return SourceResult(references, "", failures=failures)


def _select_place_names(context: ServiceContext, location: Location, keys: Collection[str]) -> set[str]:
    """Return those folded `keys` that name a place that contains `location`, or a landmark near it."""
    gazetteer = context.world.gazetteer
    local_rows = {int(rows[0]) for rows in gazetteer.reverse_geocode_rows(*location.point)}
    local_rows.update(gazetteer.find_nearby_landmarks(location.point, LANDMARK_RADIUS_KM).tolist())
    return {key for key in keys if local_rows.intersection(gazetteer.find_rows_by_name(key).tolist())}
