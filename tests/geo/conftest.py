import pytest

from geotagger_desktop.packs.world import open_world_pack


@pytest.fixture(scope="package")
def world():
    return open_world_pack()


@pytest.fixture
def gazetteer(world):
    return world.gazetteer
