from copy import replace

import numpy as np
import pytest

from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.explanations import format_explanation
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.services.locator_factory import create_locator
from tests.geolocation.factories import (
    PARIS,
    ROOT,
    VENICE,
    compute_error_km,
    create_embedding,
    create_landmark_embedding,
    create_photo,
    locate_photos,
)

TAJ_MAHAL, LAS_VEGAS, VILLAGE = (27.1745, 78.0421), (36.1125, -115.172), (61.5, 9.9)
MINUTES_PER_DAY = 24 * 60


def test_landmark_evidence_propagates_to_later_photo(service_context):
    landmark, later = create_photo(0), create_photo(120)
    estimates = locate_photos(
        service_context, [landmark, later], {landmark: create_landmark_embedding(service_context, "eiffeltower")}
    ).estimates
    assert compute_error_km(estimates[landmark.id], PARIS) < 0.5
    assert format_explanation(estimates[landmark.id].location.reason) == "looks like Eiffel Tower"
    assert compute_error_km(estimates[later.id], PARIS) < 10
    assert estimates[later.id].location.radius_km > estimates[landmark.id].location.radius_km
    assert (
        format_explanation(estimates[later.id].location.reason)
        == "taken 2 hours after a photo that looks like Eiffel Tower"
    )


def test_trips_in_one_directory_get_separate_positions(service_context):
    photos = [
        create_photo(0),
        create_photo(60),
        create_photo(3 * MINUTES_PER_DAY),
        create_photo(3 * MINUTES_PER_DAY + 60),
    ]
    embeddings = {
        photos[0]: create_landmark_embedding(service_context, "eiffeltower"),
        photos[3]: create_landmark_embedding(service_context, "tajmahal"),
    }
    estimates = locate_photos(service_context, photos, embeddings).estimates
    assert compute_error_km(estimates[photos[1].id], PARIS) < 10
    assert compute_error_km(estimates[photos[2].id], TAJ_MAHAL) < 10


def test_uninformative_embedding_gives_wide_radius(service_context):
    photo = create_photo()
    assert (
        locate_photos(service_context, [photo], {photo: create_embedding(1) / 10})
        .estimates[photo.id]
        .location.radius_km
        > 2500
    )


def test_photo_between_trips_has_other_trip_as_alternative(service_context):
    photos = [create_photo(0), create_photo(MINUTES_PER_DAY), create_photo(2.2 * MINUTES_PER_DAY)]
    embeddings = {
        photos[0]: create_landmark_embedding(service_context, "eiffeltower"),
        photos[2]: create_landmark_embedding(service_context, "tajmahal"),
    }
    estimate = locate_photos(service_context, photos, embeddings).estimates[photos[1].id]
    assert compute_error_km(estimate, PARIS) < 10
    assert compute_error_km(estimate.alternatives[0], TAJ_MAHAL) < 10
    assert 0.1 < estimate.alternatives[0].probability < 0.5


def test_user_position_overrides_same_error_in_neighbor(service_context):
    photos = [create_photo(0), create_photo(30)]
    descriptors = {
        photo.id: {EMBEDDING: create_landmark_embedding(service_context, "eiffeltower", photo.id)} for photo in photos
    }
    locator = create_locator(service_context, ROOT, (), list(EvidenceKind))
    assert compute_error_km(locator.locate(photos, descriptors, (), {}).estimates[photos[1].id], PARIS) < 1
    photos[0] = replace(
        photos[0], metadata=replace(photos[0].metadata, location=Location(*LAS_VEGAS, LocationOrigin.USER))
    )
    estimate = locator.locate(photos, descriptors, (), {}).estimates[photos[1].id]
    assert compute_error_km(estimate, LAS_VEGAS) < 0.01
    assert (
        format_explanation(estimate.location.reason)
        == f"taken 30 minutes after {photos[0].path.name}, which you placed"
    )


def test_landmark_outweighs_fix_from_previous_day(service_context):
    photo = create_photo(MINUTES_PER_DAY)
    estimates = locate_photos(
        service_context,
        [create_photo(0, VENICE), photo],
        {photo: create_landmark_embedding(service_context, "tajmahal")},
    ).estimates
    assert compute_error_km(estimates[photo.id], TAJ_MAHAL) < 1


def test_evidence_does_not_propagate_across_fix(service_context):
    landmark, later = create_photo(0), create_photo(3 * MINUTES_PER_DAY)
    photos = [landmark, create_photo(2 * MINUTES_PER_DAY, VENICE), later]
    estimate = locate_photos(
        service_context, photos, {landmark: create_landmark_embedding(service_context, "tajmahal")}
    ).estimates[later.id]
    assert compute_error_km(estimate, VENICE) < 0.01
    assert not estimate.alternatives


def test_rejected_fix_estimate_is_not_repeated(service_context):
    photos = [create_photo(0, VENICE), create_photo(1)]
    [first] = locate_photos(service_context, photos).estimates.values()
    assert not locate_photos(service_context, photos, rejections={photos[1].id: [first.location]}).estimates


def test_rejected_visual_estimate_gives_next_best(service_context):
    photo = create_photo()
    embeddings = {photo: create_landmark_embedding(service_context, "eiffeltower")}
    [first] = locate_photos(service_context, [photo], embeddings).estimates.values()
    [second] = locate_photos(
        service_context, [photo], embeddings, rejections={photo.id: [first.location]}
    ).estimates.values()
    assert compute_error_km(second, first.location.point) > first.location.radius_km
    assert second.radius_95_km > 200


@pytest.fixture
def embedding(service_context):
    """The embedding of a reference photo of the user's at `VILLAGE`."""
    reference, embedding = create_photo(-400 * MINUTES_PER_DAY, VILLAGE), create_embedding(2)
    service_context.user_references.update_photos([reference], {reference.id: {EMBEDDING: embedding}})
    return embedding


def test_near_duplicate_of_user_reference_is_located(service_context, embedding):
    query = create_photo()
    [estimate] = locate_photos(
        service_context, [query], {query: create_embedding(3, 0.98, embedding)}
    ).estimates.values()
    assert compute_error_km(estimate, VILLAGE) < 0.1
    assert format_explanation(estimate.location.reason).startswith("shows the same view as one of your located photos")


def test_copy_of_user_reference_is_not_its_own_evidence(service_context, embedding):
    copy = create_photo(-400 * MINUTES_PER_DAY)
    [estimate] = locate_photos(service_context, [copy], {copy: embedding}).estimates.values()
    assert compute_error_km(estimate, VILLAGE) > 5


def test_repeated_weak_evidence_keeps_wide_radius(service_context):
    weak_embedding = create_landmark_embedding(service_context, "tajmahal") * 0.25
    photos = [create_photo(3 * index) for index in range(100)]
    [single_estimate] = locate_photos(service_context, photos[:1], {photos[0]: weak_embedding}).estimates.values()
    estimates = locate_photos(service_context, photos, dict.fromkeys(photos, weak_embedding)).estimates
    assert single_estimate.location.radius_km > 2500
    assert min(estimate.radius_95_km for estimate in estimates.values()) > 2500


def test_landmark_outweighs_many_uninformative_photos(service_context):
    photos = [create_photo(2 * index) for index in range(100)]
    embeddings = {photo: create_embedding(index) / 3 for index, photo in enumerate(photos)} | {
        photos[40]: create_landmark_embedding(service_context, "tajmahal")
    }
    estimates = locate_photos(service_context, photos, embeddings).estimates
    assert np.median([compute_error_km(estimate, TAJ_MAHAL) for estimate in estimates.values()]) < 5


def test_museum_match_keeps_wide_95_radius(service_context):
    def estimate_radius_95_km(name):
        photo = create_photo()
        return (
            locate_photos(service_context, [photo], {photo: create_landmark_embedding(service_context, name)})
            .estimates[photo.id]
            .radius_95_km
        )

    assert estimate_radius_95_km("tajmahal") < 1000 < estimate_radius_95_km("nationalairandspacemuseum")


def test_undated_photos_share_evidence_only_if_it_is_consistent(service_context):
    def estimate_plain_photo_radius_km(*names):
        photos = [create_photo() for _ in range(len(names) + 1)]
        embeddings = {
            photo: create_landmark_embedding(service_context, name, photo.id)
            for photo, name in zip(photos, names, strict=False)
        }
        estimate = locate_photos(service_context, photos, embeddings).estimates.get(photos[-1].id)
        return estimate.location.radius_km if estimate else np.inf

    assert estimate_plain_photo_radius_km("pontneuf", "sacrecoeur", "arcdetriomphe", "eiffeltower") < 2500
    assert estimate_plain_photo_radius_km("tajmahal", "machupicchu", "sydneyoperahouse", "eiffeltower") > 3000


def test_screenshot_gets_no_estimate(service_context):
    photo, screenshot = create_photo(), service_context.world.get_part("place_prompts")["placeless"][0]
    assert not locate_photos(service_context, [photo], {photo: create_embedding(1, 0.3, screenshot)}).estimates


def test_long_sequence_is_located_in_parts(service_context):
    photos = [create_photo(index / 2) for index in range(1200)]
    embeddings = dict.fromkeys(photos[::100], create_landmark_embedding(service_context, "eiffeltower"))
    estimates = locate_photos(service_context, photos, embeddings).estimates
    assert max(compute_error_km(estimates[photo.id], PARIS) for photo in photos) < 10
