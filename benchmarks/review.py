"""The answers that a simulated user needs to bring 90% of each album within 25 km, in time order and in ranked order.

The user accepts a question whose estimates are all right and can be stored as coordinates. Otherwise the user moves
its photos to their true position, at the cost of one answer for each distinct place among them.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import replace
from datetime import datetime
from pathlib import Path

import numpy as np
from locating_cases import ROOT, create_photo, open_empty_library, parse_position
from measuring_data import read_rows

from geotagger_desktop.geolocation.evidence_provider import WorldModels
from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.geolocation.review_order import TOLERANCE_KM, rank_questions
from geotagger_desktop.geolocation.stops import find_outings
from geotagger_desktop.model.arrays import EMBEDDING, FloatArray
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.locator_factory import create_world_models

TARGET_SHARE = 0.9
MIN_ALBUM_SIZE = 10
STRATEGIES = ("time", "ranked", "countries")
"""The last is the ranked order after one more answer, which names the album's countries."""

type Row = dict[str, str]


class ReviewSimulation:
    def __init__(
        self, context: ServiceContext, models: WorldModels, rows: Sequence[Row], vectors: Mapping[str, FloatArray]
    ) -> None:
        self._gazetteer = context.world.gazetteer
        photos = [create_photo(datetime.fromisoformat(row["taken"])) for row in rows]
        self._photos = {photo.id: photo for photo in photos}
        self._truth = dict(zip(self._photos, map(parse_position, rows), strict=True))
        self._descriptors = {
            id_: {EMBEDDING: vectors[row["file"]]} for id_, row in zip(self._photos, rows, strict=True)
        }
        self._locator = Locator(models, (), ROOT, (), [EvidenceKind.TIME, EvidenceKind.PIXELS])
        self._country_codes: dict[PhotoId, frozenset[str]] = {}

    def count_answers(self, strategy: str) -> int:
        answer_count, states = 0, self._locate_photos()
        if strategy == "countries" and not self._is_finished(states):
            places = self._gazetteer.reverse_geocode(
                [Location(*at, LocationOrigin.USER) for at in self._truth.values()]
            )
            codes = frozenset(place.country_code for place in places if place.country_code)
            self._country_codes = dict.fromkeys(self._photos, codes)
            answer_count, states = 1, self._locate_photos()
        while not self._is_finished(states):
            listing = self._build_listing(states)
            indexes: Sequence[int] = [int(listing.stops["is_settled"].argmin())]
            if strategy != "time":
                indexes = rank_questions(listing).get_stop_indexes(0)
            photo_ids = [id_ for index in indexes for id_ in listing.get_stop(index).photo_ids]
            for locations in self._iter_answers(
                [states[id_] for id_ in photo_ids if not self._photos[id_].metadata.location]
            ):
                answer_count += 1
                for photo_id, location in locations.items():
                    photo = self._photos[photo_id]
                    self._photos[photo_id] = replace(photo, metadata=replace(photo.metadata, location=location))
            states = self._locate_photos()
        return answer_count

    def _iter_answers(self, states: Sequence[PhotoState]) -> Iterator[dict[PhotoId, Location]]:
        if all(
            self._is_right(state.id, state.location) and state.location and not state.location.is_wide_estimate
            for state in states
        ):
            yield {state.id: state.estimate.accepted_location for state in states if state.estimate}
            return
        remaining_ids = [state.id for state in states]
        while remaining_ids:
            location = Location(*self._truth[remaining_ids[0]], LocationOrigin.USER)
            answer = {photo_id: location for photo_id in remaining_ids if self._is_right(photo_id, location)}
            remaining_ids = [photo_id for photo_id in remaining_ids if photo_id not in answer]
            yield answer

    def _is_right(self, photo_id: PhotoId, location: Location | None) -> bool:
        return bool(location and compute_distance_km(*location.point, *self._truth[photo_id]) <= TOLERANCE_KM)

    def _is_finished(self, states: Mapping[PhotoId, PhotoState]) -> bool:
        return sum(self._is_right(id_, state.location) for id_, state in states.items()) >= TARGET_SHARE * len(states)

    def _locate_photos(self) -> dict[PhotoId, PhotoState]:
        photos = list(self._photos.values())
        result = self._locator.locate(photos, self._descriptors, (), {}, allowed_country_codes=self._country_codes)
        return {photo.id: PhotoState(photo, result.estimates.get(photo.id)) for photo in photos}

    def _build_listing(self, states: Mapping[PhotoId, PhotoState]) -> PhotoListing:
        locations = {photo_id: state.location for photo_id, state in states.items() if state.location}
        places = dict(zip(locations, self._gazetteer.reverse_geocode(list(locations.values())), strict=True))
        named = [replace(state, place=places.get(state.id, state.place)) for state in states.values()]
        stops = [stop for outing in find_outings(named, (), self._gazetteer) for stop in outing]
        return PhotoListing.from_stops(stops, {state.id: state.location for state in named})


def load_albums(data_directory: Path) -> list[list[Row]]:
    """Return the albums of at least `MIN_ALBUM_SIZE` photos by the owners that version 0.1.0 was not tuned on."""
    albums = defaultdict(list)
    for row in sorted(read_rows(data_directory / "flickr/manifest.csv"), key=lambda row: row["taken"]):
        albums[row["owner"]].append(row)
    return [
        rows for rows in albums.values() if len(rows) >= MIN_ALBUM_SIZE and not any(row["source_id"] for row in rows)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds flickr/")
    parser.add_argument("embeddings", type=Path, help="the flickr.npz that the other benchmarks cache")
    parser.add_argument("--strategy", choices=STRATEGIES, action="append", help="default: all")
    options = parser.parse_args()
    with np.load(options.embeddings) as archive:
        vectors = dict(zip((Path(file).name for file in archive["files"].tolist()), archive["embeddings"], strict=True))
    albums = load_albums(options.data)
    print(f"{len(albums)} albums, {sum(map(len, albums))} photos")
    with open_empty_library() as context:
        models = create_world_models(context)
        for strategy in options.strategy or STRATEGIES:
            counts = [ReviewSimulation(context, models, rows, vectors).count_answers(strategy) for rows in albums]
            print(f"{strategy:10} {sum(counts)} answers; by album {counts}")


if __name__ == "__main__":
    main()
