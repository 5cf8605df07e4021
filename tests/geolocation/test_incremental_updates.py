from copy import deepcopy, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.services.locator_factory import create_locator
from tests.geolocation.factories import LISBON, ROOT, TOKYO, VENICE, create_photo, locate_photos, move_north

EDITS = [
    {"location": Location(*TOKYO, LocationOrigin.USER)},
    {"location": Location(*move_north(3), LocationOrigin.USER)},
    {"location": None},
    {"keywords": (("Lisboa",),)},
    {"keywords": ()},
]


def edit_metadata(photo, **fields):
    return replace(photo, metadata=replace(photo.metadata, **fields))


def test_unaffected_estimate_is_reused_for_equal_photos(service_context):
    photos = [
        create_photo(0, VENICE),
        create_photo(5),
        create_photo(10, move_north(1)),
        create_photo(60),
        create_photo(70),
    ]
    locator = create_locator(service_context, ROOT, (), list(EvidenceKind))
    before = locator.locate(photos, {}, (), {}).estimates
    photos = deepcopy(photos)
    photos[3] = edit_metadata(photos[3], location=Location(*move_north(5), LocationOrigin.USER))
    after = locator.locate(photos, {}, (), {}).estimates
    assert after[photos[1].id] is before[photos[1].id]
    assert after[photos[4].id].location.point != before[photos[4].id].location.point


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(EDITS), st.booleans()), min_size=1, max_size=4))
def test_incremental_result_equals_full_recomputation(service_context, edits):
    photos = [
        create_photo(0, VENICE),
        create_photo(5),
        create_photo(600),
        create_photo(9000),
        create_photo(),
        create_photo(),
    ]
    locator = create_locator(service_context, ROOT, (), list(EvidenceKind))
    locator.locate(photos, {}, (), {})
    for row, fields, has_rejection in edits:
        photos[row] = edit_metadata(photos[row], **fields)
        rejections = {photos[2].id: [Location(*VENICE, LocationOrigin.ESTIMATED, 20)]} if has_rejection else {}
        assert locator.locate(photos, {}, (), rejections) == locate_photos(
            service_context, photos, rejections=rejections
        )


def test_cancelled_run_is_resumed(service_context):
    photos = [create_photo(directory=f"{name} 2019") for name in ("Lisboa", "Tokyo", "Venezia")]
    locator, totals = create_locator(service_context, ROOT, (), list(EvidenceKind)), []

    def cancel(stage, result, total):
        if stage == "Locating":
            totals.append(total)
            if len(totals) == 1:
                raise CancelledError

    with pytest.raises(CancelledError):
        locator.locate(photos, {}, (), {}, cancel)
    estimates = locator.locate(photos, {}, (), {}, cancel).estimates
    assert totals == [3, 2, 2]
    assert estimates[photos[0].id].location.point == pytest.approx(LISBON, abs=0.1)
