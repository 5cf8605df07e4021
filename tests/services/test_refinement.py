import os
import threading
import zlib
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from geotagger_desktop.features import extraction
from geotagger_desktop.features.checkpoint import get_weights_path, has_weights
from geotagger_desktop.features.encoder import ImageEncoder
from geotagger_desktop.features.errors import EncoderSelfTestError
from geotagger_desktop.model.arrays import EMBEDDING, LARGE_EMBEDDING
from geotagger_desktop.model.encoder_spec import BASE_ENCODER, LARGE_ENCODER
from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.services.analysis import AnalysisService
from tests.features.images import SEEDS, make_image
from tests.support import run_cli, write_photo

VENICE = 45.434, 12.339


def create_placeholder_weights(home, spec):
    path = get_weights_path(home / "models", spec)
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        file.truncate(spec.checkpoint.download_size)


@pytest.fixture
def embedding_counts(isolated_home, monkeypatch):
    """Install the base encoder as a seeded random function of the pixels, and count the images by encoder name."""
    counts = Counter()

    class RandomEncoder:
        def __init__(self, models_directory, spec):
            self.spec = spec

        def embed_images(self, images):
            counts[self.spec.name] += 1
            vector = np.random.default_rng(zlib.crc32(images[0].tobytes())).normal(size=(1, self.spec.dimension))
            return vector / np.linalg.norm(vector)

    monkeypatch.setattr(extraction, "ImageEncoder", RandomEncoder)
    create_placeholder_weights(isolated_home, BASE_ENCODER)
    yield counts
    for thread in threading.enumerate():  # A cancelled extraction's thread would count in the next test.
        if thread.name.startswith("extraction"):
            thread.join()


@pytest.fixture
def large_encoder(isolated_home, embedding_counts):
    create_placeholder_weights(isolated_home, LARGE_ENCODER)


@pytest.fixture
def unplaced_directory(photo_directory):
    for day in range(1, 4):
        write_photo(photo_directory / f"{day}.jpg", f"2024-05-0{day} 12:00", camera="Camera")
    return photo_directory


def locate_directory(library, directory):
    workspace = library.open_directory(directory)
    workspace.scan()
    workspace.analyze()
    workspace.locate()
    return workspace


def test_analysis_does_not_run_the_large_encoder(large_encoder, embedding_counts, photo_library, unplaced_directory):
    locate_directory(photo_library, unplaced_directory)
    assert embedding_counts == {EMBEDDING: 3}


def test_refined_photos_have_both_embeddings(large_encoder, photo_library, unplaced_directory):
    write_photo(unplaced_directory / "gps.jpg", "2023-01-01 12:00", VENICE)
    workspace = locate_directory(photo_library, unplaced_directory)
    assert workspace.refine() == 3
    photos = [state.photo for state in workspace.search()]
    features = AnalysisService(workspace.scope).load_features(photos)
    dimensions = {photo.path.name: sorted(map(len, features[photo.id].values())) for photo in photos}
    assert dimensions == {"1.jpg": [768, 1024], "2.jpg": [768, 1024], "3.jpg": [768, 1024], "gps.jpg": [768]}


def test_refinement_marks_only_the_embedded_photos_as_changed(large_encoder, photo_library, unplaced_directory):
    write_photo(unplaced_directory / "gps.jpg", "2023-01-01 12:00", VENICE)
    workspace = locate_directory(photo_library, unplaced_directory)
    revision = workspace.get_revision()
    workspace.refine()
    changed_states = workspace.get_photos(workspace.get_changes(revision).updated).values()
    assert {state.photo.path.name for state in changed_states} == {"1.jpg", "2.jpg", "3.jpg"}


def test_cancelled_refinement_resumes(large_encoder, photo_library, unplaced_directory):
    def cancel_after_first_photo(stage, done, total):
        if done:
            raise CancelledError

    workspace = locate_directory(photo_library, unplaced_directory)
    with pytest.raises(CancelledError):
        workspace.refine(cancel_after_first_photo)
    workspace.locate()
    assert workspace.refine() < 3
    photos = [state.photo for state in workspace.search()]
    assert all(
        LARGE_EMBEDDING in vectors for vectors in AnalysisService(workspace.scope).load_features(photos).values()
    )


def test_photo_that_cannot_be_decoded_does_not_stop_refinement(large_encoder, photo_library, unplaced_directory):
    workspace = locate_directory(photo_library, unplaced_directory)
    (unplaced_directory / "1.jpg").unlink()
    assert workspace.refine() == 2


def test_tag_embeds_each_unplaced_photo_once(large_encoder, embedding_counts, unplaced_directory):
    first, second = (run_cli("tag", unplaced_directory, "--json") for _ in range(2))
    assert embedding_counts[LARGE_EMBEDDING] == 3
    assert first.stdout == second.stdout
    assert "encoder large" not in first.stderr


def test_phone_and_camera_trip_needs_no_large_embedding(large_encoder, embedding_counts, photo_directory):
    for minute in range(10, 50, 10):
        write_photo(photo_directory / f"phone{minute}.jpg", f"2024-05-03 12:{minute}", VENICE, "Phone")
        write_photo(photo_directory / f"camera{minute}.jpg", f"2024-05-03 12:{minute + 2}", camera="Camera")
    run_cli("tag", photo_directory)
    assert embedding_counts == {EMBEDDING: 8}


def test_tag_without_pixels_runs_no_encoder(large_encoder, embedding_counts, unplaced_directory):
    run_cli("tag", unplaced_directory, "--use", "time,text")
    assert not embedding_counts


def test_tag_offers_the_large_encoder_for_unplaced_photos(embedding_counts, unplaced_directory):
    message = run_cli("tag", unplaced_directory).stderr
    assert "(1,264 MB), run: geotagger encoder large" in message


def test_tag_makes_no_offer_if_every_photo_is_placed(embedding_counts, photo_directory):
    write_photo(photo_directory / "gps.jpg", "2024-05-03 12:00", VENICE)
    assert "encoder large" not in run_cli("tag", photo_directory).stderr


def test_tag_keeps_the_base_estimates_if_the_large_encoder_fails(
    embedding_counts, isolated_home, unplaced_directory, monkeypatch
):
    def fail_self_test(models_directory, spec):
        raise EncoderSelfTestError(spec.name)

    expected = run_cli("tag", unplaced_directory, "--json").stdout
    create_placeholder_weights(isolated_home, LARGE_ENCODER)
    monkeypatch.setattr(extraction, "ImageEncoder", fail_self_test)
    result = run_cli("tag", unplaced_directory, "--json")
    assert (result.exit_code, result.stdout) == (0, expected)
    assert "The large encoder was not used: OpenVINO cannot run" in result.stderr


def test_real_large_encoder_agrees_with_its_float_model():
    directory = Path(os.environ.get("GEOTAGGER_TEST_LARGE_MODELS", ""))
    if not has_weights(directory, LARGE_ENCODER):
        pytest.skip("GEOTAGGER_TEST_LARGE_MODELS does not name a directory with the large encoder")
    images = [make_image(seed) for seed in SEEDS[:2]]
    actual, expected = (ImageEncoder(directory, name, LARGE_ENCODER).embed_images(images) for name in (None, "f32"))
    cosines = actual @ expected.T
    assert cosines.diagonal().min() > 0.98 > max(cosines[0, 1], cosines[1, 0])


def test_library_update_refines_unless_analysis_is_disabled(large_encoder, embedding_counts, unplaced_directory):
    run_cli("library", "add", unplaced_directory, "--no-analysis")
    assert not embedding_counts
    run_cli("library", "update")
    assert embedding_counts == {EMBEDDING: 3, LARGE_EMBEDDING: 3}


def test_offline_photos_are_skipped_until_they_return(large_encoder, embedding_counts, unplaced_directory):
    run_cli("library", "add", unplaced_directory, "--no-analysis")
    moved_directory = unplaced_directory.rename(unplaced_directory.with_name("unplugged"))
    result = run_cli("library", "update")
    assert (result.exit_code, "Failed" in result.stderr) == (0, False)
    moved_directory.rename(unplaced_directory)
    run_cli("library", "update")
    assert embedding_counts == {EMBEDDING: 3, LARGE_EMBEDDING: 3}
