import numpy as np
import pytest

from geotagger_desktop.model.encoder_spec import BASE_ENCODER
from geotagger_desktop.packs.errors import WorldPackError
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.packs.world import WorldPack


@pytest.mark.parametrize(
    ("versions", "dimension", "attribute"),
    [({}, 768, "version"), ({BASE_ENCODER.name: 99}, 768, "version"), ({BASE_ENCODER.name: 1}, 1024, "dimension")],
)
def test_part_with_embeddings_of_another_encoder_is_rejected(tmp_path, versions, dimension, attribute):
    metadata = PackMetadata(kind="world", name="vocabulary", licence="MIT", descriptors=versions)
    write_pack(tmp_path / "vocabulary", metadata, {"embeddings": np.zeros((2, dimension))})
    with pytest.raises(WorldPackError) as error:
        WorldPack(tmp_path).get_part("vocabulary")
    assert error.value.cause.attribute == attribute
