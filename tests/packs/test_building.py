"""Building packs from CSV files with images, and searching their vectors."""

import shutil

import distributed
import numpy as np
import pytest
from PIL import Image

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.geolocation.nearest_neighbors import find_near_duplicate
from geotagger_desktop.packs import extraction
from geotagger_desktop.packs.vector_index import to_float32
from geotagger_desktop.services.feature_extraction import FeatureExtractor
from tests.packs.factories import DRESDEN, SYDNEY, VENICE, make_pack, make_references
from tests.support import run_cli, run_cli_json, write_photo


@pytest.fixture
def csv_path(tmp_path):
    lines = ["file,owner,lat,lon,tags"]
    for index, (lat, lon) in enumerate([VENICE, DRESDEN, SYDNEY] * 2):
        write_photo(tmp_path / "references" / f"{index}.jpg", seed=index, size=(320, 240))
        lines.append(f"{index}.jpg,owner {index},{lat},{lon},spot {'abc'[index % 3]}x|canon")
    (path := tmp_path / "references" / "table.csv").write_text("\n".join(lines))
    return path


def build_and_install(service_context, source, archive_path, *options):
    result = run_cli("pack", "build", source, "--to", archive_path, *options)
    assert result.exit_code == 0, result.stderr
    return service_context.pack_registry.install_archive(archive_path)


@pytest.mark.parametrize(
    ("options", "expected_names"), [((), ("gist",)), (("--descriptors", "htd,cld"), ("htd", "cld"))]
)
def test_classical_descriptors_locate_cropped_image_but_not_duplicate(
    service_context, csv_path, photo_directory, tmp_path, options, expected_names
):
    assert (
        build_and_install(service_context, csv_path, tmp_path / "pack.zip", *options).descriptor_names == expected_names
    )
    for name in ("reframed", "copy"):
        (photo_directory / name).mkdir()
    Image.open(csv_path.with_name("2.jpg")).crop((4, 3, 320, 240)).save(photo_directory / "reframed" / "a.jpg")
    shutil.copy(csv_path.with_name("1.jpg"), photo_directory / "copy" / "a.jpg")
    results = run_cli_json("tag", photo_directory)
    assert results["reframed/a.jpg"]["location"]["lat"] == pytest.approx(SYDNEY[0], abs=0.01)
    assert results["copy/a.jpg"]["location"] is None


def test_manifest_lists_descriptor_versions(service_context, csv_path, tmp_path):
    pack = build_and_install(service_context, csv_path, tmp_path / "pack.zip", "--descriptors", "EHD,htd, cld,sift")
    assert pack.directory.metadata.descriptors == {
        name: DESCRIPTORS[name].version for name in ("ehd", "htd", "cld", "sift")
    }


def test_extracted_descriptors_follow_installed_packs(service_context, csv_path, tmp_path):
    assert FeatureExtractor(service_context).descriptor_names == {"gist"}
    build_and_install(service_context, csv_path, tmp_path / "pack.zip", "--descriptors", "ehd,htd,cld")
    assert FeatureExtractor(service_context).descriptor_names == {"gist", "ehd", "htd", "cld"}
    build_and_install(service_context, csv_path, tmp_path / "pack.zip", "--descriptors", "gist,ehd,cld")
    assert FeatureExtractor(service_context).descriptor_names == {"gist"}


def test_embedding_descriptor_requires_encoder(csv_path, tmp_path):
    assert (
        "needs the encoder"
        in run_cli("pack", "build", csv_path, "--to", tmp_path / "p.zip", "--descriptors", "siglip2").stderr
    )


def test_corrupt_and_missing_images_are_reported_and_keep_their_rows(service_context, csv_path, tmp_path):
    csv_path.with_name("1.jpg").write_bytes(b"not a photo")
    csv_path.with_name("4.jpg").unlink()
    result = run_cli("pack", "build", csv_path, "--to", tmp_path / "pack.zip")
    assert (result.exit_code, result.stderr.count("Failed: ")) == (1, 2)
    pack = service_context.pack_registry.install_archive(tmp_path / "pack.zip")
    assert (len(pack), pack.indexes["gist"].rows.tolist()) == (6, [0, 2, 3, 5])


def test_output_file_that_is_not_a_pack_is_not_overwritten(csv_path):
    before = csv_path.read_bytes()
    assert "is not a pack" in run_cli("pack", "build", csv_path, "--to", csv_path).stderr
    assert csv_path.read_bytes() == before


def test_dask_build_equals_local_build(service_context, csv_path, tmp_path, monkeypatch):
    monkeypatch.setattr(extraction, "SHARD_SIZE", 2)
    local_pack = build_and_install(service_context, csv_path, tmp_path / "alone.zip")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        cluster_pack = build_and_install(
            service_context, csv_path, tmp_path / "shared.zip", "--cluster", cluster.scheduler_address
        )
        assert cluster.scheduler.n_tasks == 3
    assert cluster_pack.directory.manifest.files == local_pack.directory.manifest.files


def test_to_float32_is_exact_for_every_finite_float16():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)]
    assert np.array_equal(to_float32(values), values.astype(np.float32))


def test_every_search_mode_finds_exact_neighbors_in_clustered_vectors(tmp_path):
    random = np.random.default_rng(0)
    vectors = random.random((30, 512))[random.integers(30, size=2001)] + random.normal(0, 0.05, (2001, 512))
    pack = make_pack(tmp_path, make_references(VENICE, 2000), gist=vectors[1:])
    stored = vectors[1:].astype(np.float16)
    assert (tmp_path / "gist.ann").exists()
    expected = np.abs(stored - vectors[0]).sum(axis=1).argsort()[:10]
    for mode in ("fastest", "exact", "annoy"):
        assert (
            pack.indexes["gist"].find_nearest(vectors[0], 10, np.zeros(0, int), mode)[0].tolist() == expected.tolist()
        )


def test_near_duplicate_must_be_close_and_geographically_unambiguous(tmp_path):
    tower, sky, other = np.random.default_rng(0).random((3, 512))
    references = make_references(VENICE, 3) + make_references(SYDNEY, 1)
    pack = make_pack(tmp_path, references, gist=[tower + 0.011, tower + 0.01, sky + 0.01, sky - 0.011])
    assert [find_near_duplicate(pack, {"gist": vector}) for vector in (tower, sky, other)] == [1, None, None]
