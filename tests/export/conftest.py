import pytest

from tests.export.factories import create_trip


@pytest.fixture
def trip_directory(photo_directory):
    return create_trip(photo_directory)


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "out"
