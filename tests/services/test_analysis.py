import shutil

import pytest

from geotagger_desktop import open_library
from tests.support import write_photo


def analyze_directory(directory):
    with open_library() as photo_library:
        workspace = photo_library.open_directory(directory)
        workspace.scan()
        workspace.analyze()


def truncate_latitudes(index_directory):
    next(index_directory.glob("current*/lats.npy")).write_bytes(b"")


@pytest.mark.parametrize("corrupt_index", [shutil.rmtree, truncate_latitudes])
def test_lost_user_index_is_refilled_from_unchanged_directories(service_context, photo_directory, corrupt_index):
    directories = [write_photo(photo_directory / name / f"{name}.jpg", gps=(45.4, 12.3)).parent for name in ("a", "b")]
    for directory in directories:
        analyze_directory(directory)
    corrupt_index(service_context.directories.cache / "my-photos")
    for directory in directories:
        analyze_directory(directory)
    (pack,) = service_context.user_references.get_packs()
    assert pack.indexes["gist"].rows.tolist() == [0, 1]


@pytest.mark.parametrize("gps", [None, (45.4, 12.3)])
def test_unchanged_directory_does_not_rewrite_user_index(service_context, photo_directory, gps):
    write_photo(photo_directory / "a.jpg", gps=gps)
    analyze_directory(photo_directory)
    expected_path = service_context.user_references.get_pack().directory.path
    analyze_directory(photo_directory)
    assert service_context.user_references.get_pack().directory.path == expected_path
