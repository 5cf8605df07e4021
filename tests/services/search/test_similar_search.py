import numpy as np
import pytest

from geotagger_desktop import Query
from geotagger_desktop.catalog import scopes
from geotagger_desktop.features.embedding_block import QuantizedEmbeddings
from geotagger_desktop.features.errors import EncoderMissingError
from geotagger_desktop.features.vector_store import VectorStore
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.query import SortKey
from geotagger_desktop.services.search import embedding_index
from geotagger_desktop.services.search.embedding_index import EmbeddingIndex

COSINES = [1.0, 0.8, 0.9, 0.3, 0.1, 0.95]


@pytest.fixture
def store_embeddings(workspace, service_context, monkeypatch):
    """Return a function that stores the embeddings of some photos, with `COSINES` to the first, as analysis does."""
    monkeypatch.setattr(embedding_index, "EXACT_COUNT", 2)
    monkeypatch.setattr(embedding_index, "BLOCK_SIZE", 4)
    photos = [state.photo for state in workspace.search(sort_key=SortKey.NAME)]

    def store(indexes):
        axes = np.eye(768)
        vectors = {
            index: COSINES[index] * axes[0] + (1 - COSINES[index] ** 2) ** 0.5 * axes[index] for index in indexes
        }
        store = VectorStore(service_context.directories.cache / "descriptors")
        store.save_vectors({photos[index].fingerprint: {EMBEDDING: vector} for index, vector in vectors.items()})
        with workspace.scope.write() as (connection, row):
            scopes.set_has_features(connection, row.id, [photos[index].id for index in indexes], True)
        return photos[0].id

    return store


def test_similar_photos_end_where_similarity_ends(store_embeddings, find_names):
    assert find_names("", similar_to=store_embeddings(range(5))) == ["opera", "munich", "manly"]


def test_limit_continues_beyond_relevance_but_omits_photos_without_embeddings(store_embeddings, find_names):
    assert find_names("", similar_to=store_embeddings(range(5)), limit=9)[3:] == ["bath", "tbilisi"]


def test_sort_key_orders_only_the_relevant_photos(store_embeddings, find_names):
    names = find_names("", similar_to=store_embeddings(range(5)), sort_key=SortKey.NEWEST, limit=9)
    assert names == ["manly", "munich", "opera"]


def test_text_filters_a_similarity_search(store_embeddings, find_names):
    assert find_names("2016", similar_to=store_embeddings(range(5))) == ["opera", "munich"]


def test_index_follows_the_analysis(store_embeddings, photo_library, workspace, find_names):
    example_id = store_embeddings(range(5))
    assert photo_library.search.find_matches(workspace, Query(), similar_to=example_id).unanalyzed_count == 1
    store_embeddings([5])
    assert find_names("", similar_to=example_id)[1] == "atlanta"


def test_corrupt_index_is_rebuilt(store_embeddings, workspace, service_context):
    store_embeddings(range(6))
    arguments = np.array(workspace.find_sorted_ids(Query(), SortKey.NAME)), np.eye(768)[0]
    EmbeddingIndex(service_context).compute_products(*arguments)
    first_path, second_path = (service_context.directories.cache / "search-index").rglob("*.npz")
    first_path.write_bytes(b"")
    second_path.write_bytes(second_path.read_bytes().replace(bytes(64), b"x" * 64))
    assert EmbeddingIndex(service_context).compute_products(*arguments) == pytest.approx(COSINES, abs=0.03)


def test_example_without_embedding_names_the_missing_encoder(workspace, find_names):
    with pytest.raises(EncoderMissingError):
        find_names("", similar_to=workspace.find_ids()[0])


@pytest.mark.parametrize("row_count", [1, 500, 501])
def test_quantized_products_are_close_to_exact_ones(row_count):
    generator = np.random.default_rng(0)
    vectors, direction = generator.normal(3, 1, (row_count, 768)), generator.normal(0, 1, 768)
    products = QuantizedEmbeddings.from_vectors(vectors).estimate_products(direction)[:row_count]
    assert np.sqrt(np.mean((products - vectors @ direction) ** 2)) < 0.35 * np.linalg.norm(direction)
