from copy import replace

import numpy as np
import pytest

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.features.errors import DescriptorMismatchError
from geotagger_desktop.features.vector_store import VectorStore


@pytest.fixture
def store(tmp_path):
    store = VectorStore(tmp_path)
    store.save_vectors({"a": {"cld": np.full(18, 1.5), "htd": np.ones(48)}, "b": {"cld": np.full(18, 2.5)}})
    return store


def test_keys_with_the_same_fingerprint_each_get_the_vector(store):
    table = store.load_vectors({7: "b", 8: "unknown", 5: "a", 6: "b"}, ["cld"])
    assert {key: vectors["cld"][0] for key, vectors in table.items()} == {7: 2.5, 5: 1.5, 6: 2.5}
    assert table.get_matrix("cld")[:, 0].tolist() == [2.5, 1.5, 2.5]


def test_key_that_lacks_a_descriptor_is_omitted(store):
    assert list(store.load_vectors({1: "a", 2: "b"}, ["cld", "htd"])) == [1]


def test_vector_of_wrong_dimension_is_not_stored(store):
    with pytest.raises(DescriptorMismatchError, match="dimension 17; expected 18"):
        store.save_vectors({"c": {"cld": np.ones(17)}})


@pytest.mark.parametrize("change", [{"version": 2}, {"dimension": 36}])
def test_vectors_of_another_specification_are_missing(store, monkeypatch, change):
    monkeypatch.setitem(DESCRIPTORS, "cld", replace(DESCRIPTORS["cld"], **change))
    assert store.find_missing(["a", "b"], "cld") == {"a", "b"}
