"""Known positions, countries, UTC offsets and large embeddings as observations of the one model."""

from copy import replace

import numpy as np
import pytest

from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.model.arrays import EMBEDDING, LARGE_EMBEDDING
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.services.locator_factory import create_locator, create_world_models
from tests.geolocation.factories import (
    LISBON,
    PARIS,
    ROOT,
    TOKYO,
    VENICE,
    compute_error_km,
    create_embedding,
    create_landmark_embedding,
    create_photo,
    locate_photos,
    normalize_vector,
)

PORTSMOUTH, LAS_VEGAS, TAJ_MAHAL, FOREST = (50.8, -1.1), (36.1125, -115.172), (27.1745, 78.0421), (61.5, 9.9)
MINUTES_PER_DAY = 24 * 60


@pytest.fixture
def locator(service_context):
    return create_locator(service_context, ROOT, (), list(EvidenceKind))


def create_weak_embeddings(photos):
    return {photo: create_embedding(index) / 3 for index, photo in enumerate(photos)}


def get_country_codes(service_context, estimate):
    locations = [estimate.location, *(alternative.location for alternative in estimate.alternatives)]
    points = [Location(*location.point, LocationOrigin.USER) for location in locations]
    return {place.country_code for place in service_context.world.gazetteer.reverse_geocode(points)}


def test_correction_keeps_landmark_estimate_of_later_day(service_context):
    ferry, landmark = create_photo(0, PORTSMOUTH, LocationOrigin.USER), create_photo(2 * MINUTES_PER_DAY)
    embeddings = {ferry: create_embedding(1) / 3, landmark: create_landmark_embedding(service_context, "eiffeltower")}
    estimates = locate_photos(service_context, [ferry, landmark], embeddings).estimates
    assert compute_error_km(estimates[landmark.id], PARIS) < 1


def test_correction_overrides_many_photos_of_replica(service_context):
    photos = [create_photo(20 * index) for index in range(1, 11)]
    embeddings = {photo: create_landmark_embedding(service_context, "eiffeltower", photo.id) for photo in photos}
    placed = create_photo(0, LAS_VEGAS, LocationOrigin.USER)
    estimates = locate_photos(service_context, [placed, *photos], embeddings).estimates
    assert max(compute_error_km(estimate, LAS_VEGAS) for estimate in estimates.values()) < 10


def test_uninformative_photos_follow_fix_through_day(service_context):
    photos = [create_photo(15 * index) for index in range(1, 33)]
    placed = create_photo(0, FOREST, LocationOrigin.USER)
    estimates = locate_photos(service_context, [placed, *photos], create_weak_embeddings(photos)).estimates
    assert max(compute_error_km(estimates[photo.id], FOREST) for photo in photos) < 0.01


def test_devices_that_travel_apart_follow_their_own_fixes(service_context):
    fixes, queries = [], {}
    for name, position, offset in (("Anna", VENICE, 0), ("Ben", LISBON, 3)):
        fixes += [create_photo(minutes + offset, position, camera=name, directory=name) for minutes in (0, 20, 600)]
        queries[create_photo(200 + offset, camera=name, directory=name)] = position
    estimates = locate_photos(service_context, [*fixes, *queries], create_weak_embeddings(queries)).estimates
    assert max(compute_error_km(estimates[photo.id], position) for photo, position in queries.items()) < 1


def test_accepted_photo_still_contributes_its_pixels(service_context):
    accepted, later = create_photo(0, TOKYO, LocationOrigin.ACCEPTED), create_photo(60)
    embeddings = {accepted: create_landmark_embedding(service_context, "eiffeltower")}
    assert (
        compute_error_km(locate_photos(service_context, [accepted, later], embeddings).estimates[later.id], PARIS) < 10
    )


@pytest.mark.parametrize("country_codes", [{"TH", "VN"}, {"CA"}, {"TV"}])
def test_estimate_and_alternatives_lie_in_allowed_countries(service_context, locator, country_codes):
    photo = create_photo(0)
    descriptors = {photo.id: {EMBEDDING: create_landmark_embedding(service_context, "eiffeltower")}}
    locator.locate([photo], descriptors, (), {})
    result = locator.locate([photo], descriptors, (), {}, allowed_country_codes={photo.id: frozenset(country_codes)})
    assert get_country_codes(service_context, result.estimates[photo.id]) <= country_codes


@pytest.mark.parametrize(("camera", "is_evidence"), [("iPhone 13", True), ("NIKON D750", False)])
def test_utc_offset_is_evidence_only_from_phone(service_context, camera, is_evidence):
    photo = create_photo(0, camera=camera, utc_offset_hours=9)
    estimate = locate_photos(service_context, [photo], {photo: create_embedding(1) / 10}).estimates[photo.id]
    assert (compute_error_km(estimate, TOKYO) < 1500) == is_evidence


def test_landmark_outweighs_utc_offset(service_context):
    photo = create_photo(0, camera="iPhone 13", utc_offset_hours=9)
    estimates = locate_photos(service_context, [photo], {photo: create_landmark_embedding(service_context, "tajmahal")})
    assert compute_error_km(estimates.estimates[photo.id], TAJ_MAHAL) < 1


def test_large_embedding_that_arrives_later_changes_estimate(service_context, locator):
    world, photo = service_context.world, create_photo(0)
    part, site_ids = world.get_part("place_prompts_large"), world.get_part("place_prompts")["ids"]
    [site] = np.flatnonzero(site_ids == world.gazetteer.ids[world.gazetteer.find_rows_by_name("tajmahal")[0]])
    descriptors = {EMBEDDING: create_embedding(1) / 10}
    before = locator.locate([photo], {photo.id: descriptors}, (), {}).estimates[photo.id]
    descriptors[LARGE_EMBEDDING] = 0.4 * normalize_vector(part["vectors"][part["site_rows"][site]].astype(np.float32))
    after = locator.locate([photo], {photo.id: descriptors}, (), {}).estimates[photo.id]
    assert compute_error_km(after, TAJ_MAHAL) < 1 < 1000 < compute_error_km(before, TAJ_MAHAL)


def test_changed_pixels_are_classified_again(service_context, locator):
    photo = create_photo(0)
    locator.locate([photo], {photo.id: {EMBEDDING: create_landmark_embedding(service_context, "eiffeltower")}}, (), {})
    photo = replace(create_photo(0), id=photo.id)
    descriptors = {photo.id: {EMBEDDING: create_landmark_embedding(service_context, "tajmahal")}}
    assert compute_error_km(locator.locate([photo], descriptors, (), {}).estimates[photo.id], TAJ_MAHAL) < 1


def test_library_root_names_are_not_places(service_context):
    in_root, below_root = create_photo(directory="Lisboa/Tokyo"), create_photo(directory="Venezia/Lisboa 2019")
    roots = [ROOT / "Lisboa/Tokyo", ROOT / "Venezia"]
    locator = Locator(create_world_models(service_context), (), ROOT, (), list(EvidenceKind), roots)
    estimates = locator.locate([in_root, below_root], {}, (), {}).estimates
    assert list(estimates) == [below_root.id]
    assert compute_error_km(estimates[below_root.id], LISBON) < 10
