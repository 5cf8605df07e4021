"""A pack in format 1 installs with all its rows, tags and descriptors."""

import numpy as np
import pytest

from tests.support import run_cli

DESCRIPTOR_DIMENSIONS = {"siglip2": 768, "gist": 512, "ehd": 80, "htd": 48, "cld": 18, "sift": 11_110}


@pytest.fixture
def pack(fixture_directory, service_context):
    result = run_cli("pack", "install", fixture_directory / "pack.zip")
    assert result.exit_code == 0, result.stderr
    return service_context.pack_registry.get_pack("Harbours")


def test_rows_load(pack):
    rows = {
        tuple(pack.get_point(index)): sorted(pack.get_tag_path(tag) for tag in pack.tags[index])
        for index in range(len(pack))
    }
    assert rows == {
        (45.4375, 12.3125): [("canal",), ("gondola",)],
        (45.5, 12.25): [("gondola",)],
        (-33.875, 151.25): [("ferry",)],
    }
    assert pack.owner_count == 2


@pytest.mark.usefixtures("pack")
def test_credits_are_listed():
    assert run_cli("pack", "credits", "Harbours").stdout.splitlines() == [
        "Licence: CC0-1.0",
        "Synthetic images",
        "Ann; CC0",
        "Bob; CC0",
        "Bob; CC0",
    ]


@pytest.mark.parametrize(("name", "dimension"), DESCRIPTOR_DIMENSIONS.items())
def test_descriptor_index_finds_each_row(pack, name, dimension):
    assert name in pack.descriptor_names
    vectors = pack.get_vectors(name, np.arange(3))
    assert vectors.shape == (3, dimension)
    assert [pack.find_nearest(name, vector, 1)[0].tolist() for vector in vectors] == [[0], [1], [2]]
