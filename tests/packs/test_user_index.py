from copy import replace
from pathlib import Path

import numpy as np
import pytest

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.geolocation.tag_geolocation import locate_by_tags
from geotagger_desktop.model.date_parsing import parse_date
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata, Provenance
from geotagger_desktop.model.photo import FileInfo, MediaFile, MediaKind, Photo
from geotagger_desktop.packs.user_index import UserReferenceIndex
from tests.packs.factories import DRESDEN, VENICE


def make_photo_record(photo_id, point=VENICE, origin=LocationOrigin.MEASURED, radius_km=0, camera=None, **fields):
    metadata = Metadata(point and Location(*point, origin, radius_km), **fields)
    return Photo(
        photo_id,
        (MediaFile(Path(f"{photo_id}.jpg"), FileInfo(f"bytes {photo_id}", MediaKind.IMAGE, metadata, camera)),),
        metadata,
    )


def make_gist(photo_id):
    return np.random.default_rng(photo_id).random(512, np.float32)


def make_descriptors(*photos):
    return {photo.id: {"gist": make_gist(photo.id)} for photo in photos}


def find_nearest_point(user_index, photo_id):
    (pack,) = user_index.get_packs()
    (row,), (distance,) = pack.find_nearest("gist", make_gist(photo_id), 1)
    return pack.get_point(row) if distance < 1 else None


@pytest.fixture
def user_index(tmp_path):
    return UserReferenceIndex(tmp_path / "index")


def test_only_measured_and_user_metadata_is_indexed(user_index):
    provenance = Provenance(content_tags=(("beach",),))
    photos = [
        make_photo_record(1, keywords=(("People", "Anna"), ("beach",), ("Canon",)), provenance=provenance),
        make_photo_record(2, DRESDEN, LocationOrigin.ACCEPTED),
        make_photo_record(3, DRESDEN, LocationOrigin.USER, radius_km=400),
        make_photo_record(4, None, keywords=(("Oma",),)),
    ]
    user_index.update_photos(photos, make_descriptors(*photos))
    (pack,) = user_index.get_packs()
    assert (pack.is_personal, len(pack), pack.get_point(0), np.isnan(pack.lats[1])) == (True, 2, VENICE, True)
    assert [pack.get_tag_path(tag) for tag in pack.tags.values] == [("People", "Anna"), ("Oma",)]
    assert pack.find_tags("anna") == pack.tags[0].tolist()
    assert locate_by_tags(pack, ["Oma"]) is None


def test_unchanged_photos_publish_no_version(user_index, tmp_path):
    user_index.update_photos([make_photo_record(9, None)], {})
    assert not (tmp_path / "index").exists()
    user_index.update_photos([make_photo_record(1), make_photo_record(2)], make_descriptors(make_photo_record(1)))
    before = user_index.get_packs()
    user_index.update_photos(
        [make_photo_record(1), make_photo_record(2), make_photo_record(9, None)],
        make_descriptors(make_photo_record(1), make_photo_record(9)),
    )
    UserReferenceIndex(tmp_path / "index").update_photos([make_photo_record(1)], {})
    assert user_index.get_packs() == before


@pytest.mark.parametrize("max_unindexed_count", [0, 2, 1000])
def test_additions_moves_and_removals_apply_to_both_segments(user_index, monkeypatch, max_unindexed_count):
    monkeypatch.setattr("geotagger_desktop.packs.user_index.MAX_UNINDEXED_COUNT", max_unindexed_count)
    initial_photos = [make_photo_record(photo_id, (photo_id, 1), keywords=(("old",),)) for photo_id in (5, 6, 7)]
    user_index.update_photos(initial_photos, make_descriptors(*initial_photos))
    user_index.update_photos(
        [make_photo_record(1, (1, 1)), make_photo_record(2, (2, 1))], make_descriptors(make_photo_record(1))
    )
    assert [find_nearest_point(user_index, photo_id) for photo_id in (1, 2, 5, 7)] == [(1, 1), None, (5, 1), (7, 1)]
    user_index.update_photos(
        [
            make_photo_record(2, (2, 1)),
            make_photo_record(5, DRESDEN),
            make_photo_record(6, None),
            make_photo_record(7, (7, 1)),
        ],
        make_descriptors(make_photo_record(2)),
    )
    assert [find_nearest_point(user_index, photo_id) for photo_id in (1, 2, 5, 6, 7)] == [
        (1, 1),
        (2, 1),
        DRESDEN,
        None,
        (7, 1),
    ]
    assert not len(user_index.get_packs()[0].tag_keys)
    user_index.update_photos([make_photo_record(6, (6, 6))], make_descriptors(make_photo_record(6)))
    assert find_nearest_point(user_index, 6) == (6, 6)
    user_index.update_photos([make_photo_record(photo_id, None) for photo_id in range(8)], {})
    assert user_index.get_packs() == []


def test_small_addition_does_not_rebuild_annoy_index(user_index, tmp_path):
    photos = [make_photo_record(photo_id, (photo_id / 100, 1)) for photo_id in range(1, 1102)]
    user_index.update_photos(photos, make_descriptors(*photos))
    (annoy_path,) = (tmp_path / "index").glob("*/gist.ann")
    user_index.update_photos([make_photo_record(5000, DRESDEN)], make_descriptors(make_photo_record(5000)))
    assert list((tmp_path / "index").glob("*/gist.ann")) == [annoy_path]
    assert (find_nearest_point(user_index, 5000), find_nearest_point(user_index, 700)) == (DRESDEN, (7, 1))


def test_search_excludes_duplicates_of_query_photo(user_index):
    camera_fields = {"camera": "X100", "capture_time": parse_date("2024:05:03 14:21:07")}
    original, export, duplicate, other = (
        make_photo_record(1, **camera_fields),
        make_photo_record(2, **camera_fields),
        replace(make_photo_record(1), id=3),
        make_photo_record(4, DRESDEN),
    )
    user_index.update_photos(
        [original, export, duplicate, other], {photo_id: {"gist": make_gist(1)} for photo_id in range(1, 5)}
    )
    rows, _ = user_index.get_packs()[0].find_nearest("gist", make_gist(1), 4, original.duplicate_keys)
    assert rows.tolist() == [3]


@pytest.mark.parametrize("pattern", ["current*/lats.npy", "current*/manifest.json", "indexed*/gist.vectors.npy"])
def test_corrupt_index_is_rebuilt(user_index, tmp_path, monkeypatch, pattern):
    monkeypatch.setattr("geotagger_desktop.packs.user_index.MAX_UNINDEXED_COUNT", 0)
    user_index.update_photos([make_photo_record(1)], make_descriptors(make_photo_record(1)))
    (path,) = (tmp_path / "index").glob(pattern)
    path.write_bytes(path.read_bytes()[:-4] + b"\x55" * 4)
    reopened = UserReferenceIndex(tmp_path / "index")
    assert reopened.get_packs() == []
    reopened.update_photos([make_photo_record(1)], make_descriptors(make_photo_record(1)))
    assert find_nearest_point(reopened, 1) == VENICE


def test_batches_publish_one_version(user_index):
    photos = [make_photo_record(photo_id, (photo_id, 1)) for photo_id in (9, 3, 6, 1)]
    with user_index.begin_update() as update:
        for batch in (photos[:2], photos[2:]):
            update.add_photos(batch, make_descriptors(*batch))
            assert user_index.get_packs() == []
    assert [find_nearest_point(user_index, photo.id) for photo in photos] == [(9, 1), (3, 1), (6, 1), (1, 1)]


def test_index_of_another_descriptor_version_is_discarded(user_index, tmp_path, monkeypatch):
    user_index.update_photos([make_photo_record(1)], make_descriptors(make_photo_record(1)))
    monkeypatch.setitem(DESCRIPTORS, "gist", replace(DESCRIPTORS["gist"], version=2))
    assert UserReferenceIndex(tmp_path / "index").get_packs() == []
