import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from geotagger_desktop.model.errors import CancelledError, FileFailure, GeotaggerError
from geotagger_desktop.services.feature_extraction import FeatureExtractor
from geotagger_desktop.services.images import ImageService
from tests.features.images import make_image
from tests.support import run_cli, write_photo


def make_photos(service_context, directory, count, **options):
    paths = [write_photo(directory / f"{index:03}.jpg", **options) for index in range(count)]
    return sorted(service_context.indexing.identify_files(paths)[0], key=lambda photo: photo.path)


def extract_all(service_context, photos):
    return {photo.id: result for photo, result in FeatureExtractor(service_context).extract_features(photos)}


def test_stored_vectors_equal_extracted_vectors(service_context, photo_directory):
    (photo,) = make_photos(service_context, photo_directory, 1)
    assert FeatureExtractor(service_context).load_cached([photo]) == {}
    vectors = extract_all(service_context, [photo])[photo.id]
    photo.path.unlink()
    assert list(vectors) == ["gist"]
    assert np.array_equal(FeatureExtractor(service_context).load_cached([photo])[photo.id]["gist"], vectors["gist"])
    assert np.array_equal(extract_all(service_context, [photo])[photo.id]["gist"], vectors["gist"])


def test_extraction_writes_thumbnail(service_context, photo_directory):
    (photo,) = make_photos(service_context, photo_directory, 1, size=(1200, 800))
    extract_all(service_context, [photo])
    photo.path.unlink()
    with Image.open(ImageService(service_context).get_thumbnail_path(photo)) as thumbnail:
        assert thumbnail.size == (320, 213)


def test_undecodable_file_is_reported_and_others_are_extracted(service_context, photo_directory):
    corrupt, *others = make_photos(service_context, photo_directory, 3)
    corrupt.path.write_bytes(b"not an image")
    results = extract_all(service_context, [corrupt, *others])
    assert [result.path for result in results.values() if isinstance(result, FileFailure)] == [corrupt.path]
    assert list(FeatureExtractor(service_context).load_cached([corrupt, *others])) == [photo.id for photo in others]


def test_thumbnail_of_undecodable_file_raises_error(service_context, photo_directory):
    (photo,) = make_photos(service_context, photo_directory, 1)
    photo.path.write_bytes(b"not an image")
    with pytest.raises(GeotaggerError):
        ImageService(service_context).get_thumbnail_path(photo)


def test_cancelled_extraction_has_stored_prioritized_photos(service_context, photo_directory, monkeypatch):
    def cancel_after_four(stage, process, total):
        if process >= 4:
            raise CancelledError

    monkeypatch.setattr("geotagger_desktop.features.extraction.get_core_count", lambda: 1)
    photos = make_photos(service_context, photo_directory, 30)
    extractor, completed_ids = FeatureExtractor(service_context), []
    extractor.prioritize_photos(photo.id for photo in photos[-10:])
    with pytest.raises(CancelledError):
        completed_ids.extend(photo.id for photo, _ in extractor.extract_features(photos, cancel_after_four))
    assert len(completed_ids) >= 4
    assert set(extractor.load_cached(photos)) == set(completed_ids) <= {photo.id for photo in photos[-10:]}


def overwrite_file(path):
    path.write_bytes(b"garbage" * 5000)


def truncate_file(path):
    path.write_bytes(path.read_bytes()[:20_000])


def overwrite_vector(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE vectors SET vector = zeroblob(1024)")


@pytest.mark.parametrize("corrupt_file", [overwrite_file, truncate_file, overwrite_vector])
def test_corrupt_cache_is_rebuilt(service_context, photo_directory, corrupt_file):
    (photo,) = make_photos(service_context, photo_directory, 1)
    expected = extract_all(service_context, [photo])[photo.id]["gist"]
    (database,) = service_context.directories.cache.glob("descriptors/*")
    (thumbnail,) = service_context.directories.cache.glob("thumbnails/*/*")
    jpeg = thumbnail.read_bytes()
    corrupt_file(database)
    thumbnail.write_bytes(jpeg[:100])
    assert FeatureExtractor(service_context).load_cached([photo]) == {}
    extract_all(service_context, [photo])
    assert np.array_equal(FeatureExtractor(service_context).load_cached([photo])[photo.id]["gist"], expected)
    assert thumbnail.read_bytes() == jpeg


def test_extraction_succeeds_with_unwritable_cache(service_context, photo_directory):
    (photo,) = make_photos(service_context, photo_directory, 1)
    for name in ("descriptors", "thumbnails"):
        (service_context.directories.cache / name).touch()
    assert list(extract_all(service_context, [photo])[photo.id]) == ["gist"]


def test_installed_pack_adds_its_descriptors_to_the_embedding(real_encoder, service_context, photo_directory, tmp_path):
    write_photo(photo_directory / "reference.jpg")
    (photo_directory / "rows.csv").write_text("owner,lat,lon,tags,file\nann,45.43,12.33,canal,reference.jpg\n")
    extractor = FeatureExtractor(service_context)
    assert extractor.descriptor_names == {"siglip2"}
    run_cli("pack", "build", photo_directory / "rows.csv", "--to", tmp_path / "pack.zip", "--descriptors", "ehd,cld")
    run_cli("pack", "install", tmp_path / "pack.zip")
    assert extractor.descriptor_names == {"siglip2", "ehd", "cld"}


AUDIT_HOOK_SOURCE = """
import os, sys

def watch(event, arguments):
    network = event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple)
    network = network or event.startswith(("socket.getaddr", "socket.gethostby"))
    if network or event == "import":
        with open(os.environ["WATCH_LOG"], "a") as log:
            print("network" if network else arguments[0], file=log)
    if network:
        raise PermissionError("no network in this test")

sys.addaudithook(watch)
"""


def test_tag_opens_no_socket_and_imports_openvino_only_on_first_run(real_encoder, photo_directory, tmp_path):
    def run_and_trace(*arguments):
        """Run Python, and return the process with the imports and network calls of it and its children."""
        log = tmp_path / "events"
        log.write_text("")
        # CI would disable the telemetry, and HF_HUB_OFFLINE the download.
        environment = {name: value for name, value in os.environ.items() if name not in ("CI", "HF_HUB_OFFLINE")}
        traced_environment = environment | {"PYTHONPATH": str(tmp_path), "WATCH_LOG": str(log)}
        process = subprocess.run([sys.executable, *arguments], env=traced_environment, capture_output=True, text=True)
        return process, set(log.read_text().split())

    (tmp_path / "sitecustomize.py").write_text(AUDIT_HOOK_SOURCE)
    assert "network" in run_and_trace("-c", "import socket; socket.getaddrinfo('127.0.0.1', 80)")[1]

    make_image(1).save(photo_directory / "a.jpg")
    first, events = run_and_trace("-m", "geotagger_desktop", "tag", photo_directory, "--json")
    assert first.returncode == 0, first.stderr
    assert "openvino" in events
    assert not events & {"network", "openvino_telemetry"}

    second, events = run_and_trace("-m", "geotagger_desktop", "tag", photo_directory, "--json")
    assert second.stdout == first.stdout
    assert not events & {"network", "openvino"}
