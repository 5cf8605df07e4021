import pytest

from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.tagging.vocabulary import Vocabulary
from tests.tagging.harness import EmbeddingFactory, TaggerHarness


@pytest.fixture(scope="session")
def world():
    return open_world_pack()


@pytest.fixture(scope="session")
def vocabulary(world):
    return Vocabulary(world.get_part("vocabulary"))


@pytest.fixture
def embeddings(vocabulary):
    return EmbeddingFactory(vocabulary)


@pytest.fixture
def create_tagger(world, embeddings, tmp_path):
    """A factory of harnesses for directories of one library."""
    with ServiceContext.from_environment() as context:
        context.world = world
        yield lambda name, **scope_options: TaggerHarness(context, tmp_path / name, embeddings, **scope_options)


@pytest.fixture
def tagger(create_tagger):
    return create_tagger("photos")
