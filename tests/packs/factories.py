"""Small packs for tests, written by the real builder."""

import numpy as np

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.packs.archive import zip_pack
from geotagger_desktop.packs.builder import DescriptorMatrix, write_reference_pack
from geotagger_desktop.packs.format import PackDirectory, PackMetadata
from geotagger_desktop.packs.reference_pack import COMMUNITY_KIND, ReferencePack
from geotagger_desktop.packs.references import ReferencePhoto

VENICE, DRESDEN, SYDNEY = (45.434, 12.339), (51.052, 13.741), (-33.857, 151.215)


def pad_vector(name, *values):
    """Return a vector of the descriptor `name` that starts with `values` and is zero after them."""
    return np.pad(np.array(values, np.float32), (0, DESCRIPTORS[name].dimension - len(values)))


def make_pack(directory, references, name="test", **vectors):
    versions = {key: DESCRIPTORS[key].version for key in vectors}
    matrices = {key: DescriptorMatrix(np.arange(len(rows)), np.array(rows)) for key, rows in vectors.items()}
    write_reference_pack(
        directory,
        PackMetadata(kind=COMMUNITY_KIND, name=name, licence="CC0", descriptors=versions),
        references,
        matrices,
    )
    return ReferencePack(PackDirectory(directory))


def zip_test_pack(pack):
    archive_path = pack.directory.path.with_suffix(".zip")
    zip_pack(pack.directory.path, archive_path)
    return archive_path


def make_references(point, count, *tags, spread=0.0005, owner="visitor"):
    """Return `count` photos near `point`, each by a different owner."""
    offsets = np.random.default_rng(count).uniform(-spread, spread, (count, 2))
    return [
        ReferencePhoto(f"{owner} {index}", *map(float, point + offset), tags) for index, offset in enumerate(offsets)
    ]


def get_tag_names(pack, tags):
    return [pack.tag_names[tag] for tag in tags]


def list_rows(pack):
    """Return the owner id, position and tag names of each photo."""
    return [
        (
            int(pack.owners[row]),
            *(round(degrees, 5) for degrees in pack.get_point(row)),
            sorted(get_tag_names(pack, pack.tags[row])),
        )
        for row in range(len(pack))
    ]
