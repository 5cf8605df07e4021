import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from geotagger_desktop import open_library
from geotagger_desktop.features.checkpoint import has_weights
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.util.app_directories import AppDirectories

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

MODELS_DIRECTORY = AppDirectories.from_environment().models
TEST_DATA_DIRECTORY = os.environ.get("GEOTAGGER_TEST_DATA")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    """Give every test an empty state directory without an encoder, and disable model downloads."""
    root = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GEOTAGGER_HOME", str(root))
    monkeypatch.setenv("GEOTAGGER_MODELS", str(root / "models"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    return root


@pytest.fixture
def real_encoder(isolated_home, monkeypatch):
    """Enable the real encoder, which scripts/test downloads. Request this fixture before one that opens the library."""
    if not has_weights(MODELS_DIRECTORY):
        pytest.skip("the encoder is not downloaded")
    monkeypatch.setenv("GEOTAGGER_MODELS", str(MODELS_DIRECTORY))
    return MODELS_DIRECTORY


@pytest.fixture
def service_context(isolated_home):
    with ServiceContext.from_environment() as context:
        yield context


@pytest.fixture
def photo_library(isolated_home):
    with open_library() as library:
        yield library


@pytest.fixture(scope="session")
def test_data_directory():
    """Return the directory of third-party test data, which is not part of the repository."""
    if not TEST_DATA_DIRECTORY:
        pytest.skip("GEOTAGGER_TEST_DATA does not name the measuring data")
    return Path(TEST_DATA_DIRECTORY).resolve()


@pytest.fixture
def photo_directory(tmp_path):
    directory = tmp_path / "photos"
    directory.mkdir()
    return directory
