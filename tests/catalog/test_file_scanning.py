"""Scanning a directory into the catalog, and rescanning only what changed."""

import os
import subprocess
import sys

import pytest

from geotagger_desktop import open_library
from geotagger_desktop.metadata.listing import list_directory
from geotagger_desktop.metadata.reading import read_file_info
from geotagger_desktop.model.errors import CancelledError
from geotagger_desktop.util.app_directories import AppDirectories
from tests.media.factories import build_subject_xmp, create_raw, create_still
from tests.metadata.scanning import scan_directory
from tests.support import run_cli, run_cli_json


def count_read_files(directory):
    """Scan `directory` and return the number of files that had to be read."""
    totals = [0]
    with open_library() as library:
        library.read_directory(directory, lambda stage, done, total: totals.append(total))
    return max(totals)


def create_distinct_copies(directory, count):
    content = create_still(directory / "0.jpg").read_bytes()
    for index in range(count):
        (directory / f"{index}.jpg").write_bytes(content + bytes(index))


def test_rescan_reads_no_unchanged_file(photo_directory):
    create_distinct_copies(photo_directory, 4)
    files = scan_directory(photo_directory)
    assert count_read_files(photo_directory) == 0
    assert scan_directory(photo_directory) == files


def test_rescan_detects_added_sidecar_and_deleted_file(photo_directory):
    create_distinct_copies(photo_directory, 4)
    scan_directory(photo_directory)
    (photo_directory / "1.jpg.xmp").write_bytes(build_subject_xmp("sea"))
    (photo_directory / "2.jpg").unlink()
    assert count_read_files(photo_directory) == 1
    keywords = {file.path.name: file.info.metadata.flat_keywords for file in scan_directory(photo_directory)}
    assert keywords == {"0.jpg": (), "1.jpg": ("sea",), "3.jpg": ()}


def test_rescan_detects_deleted_sidecar(photo_directory):
    create_still(photo_directory / "a.jpg")
    files = scan_directory(photo_directory)
    (photo_directory / "a.jpg.xmp").write_bytes(build_subject_xmp("sea"))
    scan_directory(photo_directory)
    (photo_directory / "a.jpg.xmp").unlink()
    assert scan_directory(photo_directory) == files


def test_rescan_detects_edit_with_same_size_and_mtime(photo_directory):
    path = create_still(photo_directory / "a.jpg", xmp=build_subject_xmp("sea"))
    before = path.stat()
    scan_directory(photo_directory)
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        create_still(path, xmp=build_subject_xmp("sky"))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert scan_directory(photo_directory)[0].info.metadata.flat_keywords == ("sky",)


def test_scan_excludes_directories_with_same_name_prefix(photo_directory):
    for name in ("trip", "trip 2", "trip0"):
        scan_directory(create_still(photo_directory / name / "a.jpg").parent)
    assert len(scan_directory(photo_directory / "trip")) == 1
    assert count_read_files(photo_directory) == 0


def test_worker_processes_give_same_results_as_one_process(photo_directory):
    create_distinct_copies(photo_directory, 250)
    (photo_directory / "7.jpg").write_bytes(b"nothing")
    infos = {file.path: file.info for file in scan_directory(photo_directory)}
    assert infos == {file.path: read_file_info(file) for file in list_directory(photo_directory).files}
    assert len({info.fingerprint for info in infos.values()}) == 250


def test_canceled_scan_keeps_completed_files(photo_library, photo_directory):
    def cancel_after_three_files(stage, done, total):
        if done == 3 and total:
            raise CancelledError

    create_distinct_copies(photo_directory, 5)
    with pytest.raises(CancelledError):
        photo_library.read_directory(photo_directory, cancel_after_three_files)
    assert count_read_files(photo_directory) == 2


def test_partial_scan_reads_only_first_files(service_context, photo_directory):
    create_distinct_copies(photo_directory, 5)
    service_context.indexing.index_first_files(photo_directory, 2)
    assert count_read_files(photo_directory) == 3


def test_partial_scan_keeps_other_rows(service_context, photo_directory):
    create_distinct_copies(photo_directory, 5)
    scan_directory(photo_directory)
    service_context.indexing.index_first_files(photo_directory, 2)
    assert count_read_files(photo_directory) == 0


def test_identified_file_includes_its_pair(photo_library, photo_directory):
    create_raw(photo_directory / "a.nef")
    create_still(photo_directory / "b.jpg")
    photos, failures = photo_library.identify_files(
        [create_still(photo_directory / "a.jpg"), photo_directory / "notes.txt"]
    )
    assert [file.path.name for photo in photos for file in photo.files] == ["a.jpg", "a.nef"]
    assert [failure.path.name for failure in failures] == ["notes.txt"]


def test_corrupt_catalog_is_rebuilt(photo_directory):
    create_distinct_copies(photo_directory, 3)
    files = scan_directory(photo_directory)
    (catalog_path,) = AppDirectories.from_environment().cache.glob("catalog-*.sqlite")
    catalog_path.write_bytes(b"rubbish" * 1000)
    assert scan_directory(photo_directory) == files
    assert count_read_files(photo_directory) == 0


def test_scan_works_without_writable_cache_directory(photo_directory):
    AppDirectories.from_environment().cache.write_text("a file instead of the directory")
    create_distinct_copies(photo_directory, 2)
    assert [record["place"]["city"] for record in run_cli_json("scan", photo_directory).values()] == [
        "Sydney",
        "Sydney",
    ]


def test_unreadable_files_are_reported_without_stopping_scan(photo_directory):
    create_still(photo_directory / "good.jpg")
    create_still(photo_directory / "sidecar.jpg")
    (photo_directory / "sidecar.jpg.xmp").write_text("<broken")
    (photo_directory / "empty.jpg").touch()
    (photo_directory / "page.jpg").write_text("<html>404</html>")
    (photo_directory / "link.jpg").symlink_to("missing")
    os.mkfifo(photo_directory / "pipe.jpg")
    result = run_cli("scan", photo_directory)
    assert result.exit_code == 1
    assert "Sydney" in result.stdout
    causes = {
        "empty": "the file is empty",
        "link": "No such file",
        "page": "not a photo",
        "pipe": "not a regular file",
        "sidecar": "its sidecar sidecar.jpg.xmp cannot be read",
    }
    for line, (name, cause) in zip(result.stderr.splitlines(), causes.items(), strict=True):
        assert f"{name}.jpg: {cause}" in line


def test_unusual_file_names_round_trip_through_catalog_and_output(photo_directory):
    names = [os.fsdecode(b"caf\xe9.jpg"), "Ko\u0308ln/new\nline.JPG"]
    for name in names:
        create_still(photo_directory / name)
    first_records = run_cli_json("scan", photo_directory)
    assert {name: record["place"]["city"] for name, record in first_records.items()} == dict.fromkeys(names, "Sydney")
    assert run_cli_json("scan", photo_directory) == first_records
    assert len(run_cli("scan", photo_directory).stdout.splitlines()) == 4


@pytest.mark.skipif(sys.version_info < (3, 15), reason="requires lazy imports")
def test_numpy_is_not_imported_before_files_are_read(photo_directory):
    """NumPy starts threads, after which the workers must be spawned instead of forked."""
    create_still(photo_directory / "a.jpg")
    script = """
import sys
from geotagger_desktop import open_library
with open_library() as library:
    library.read_directory(sys.argv[1], lambda stage, *_: stage == "Reading" and print("numpy" in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, photo_directory], text=True).split() == ["False"]
