import hashlib
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.errors import CancelledError, GeotaggerError
from geotagger_desktop.packs import archive
from geotagger_desktop.packs.format import write_manifest
from geotagger_desktop.services.packs.downloads import install_pack
from tests.packs.factories import SYDNEY, VENICE, list_rows, make_pack, make_references, zip_test_pack
from tests.support import run_cli


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def rewrite_zip(source, transform):
    with zipfile.ZipFile(source) as source_archive:
        members = {name: source_archive.read(name) for name in source_archive.namelist()}
    with zipfile.ZipFile(target := source.with_name("changed.zip"), "w") as output_archive:
        for name, data in transform(members).items():
            output_archive.writestr(name, data)
    return target


def patch_manifest(**changes):
    return lambda members: members | {"manifest.json": json.dumps(json.loads(members["manifest.json"]) | changes)}


def test_install_prints_counts(towns_pack):
    assert "55 photos by 30 owners" in run_cli("pack", "install", zip_test_pack(towns_pack)).stderr


@pytest.fixture
def installed_pack(service_context, towns_pack):
    return service_context.pack_registry.install_archive(zip_test_pack(towns_pack))


def test_list_prints_summary(installed_pack):
    assert run_cli("pack", "list").stdout.splitlines()[1].split()[:5] == ["Two", "towns", "55", "30", "4"]


def test_credits_prints_license(installed_pack):
    assert run_cli("pack", "credits", "two-towns").stdout == "Licence: CC0\n"


def test_removing_unknown_pack_lists_installed_names(installed_pack):
    assert "Installed: two-towns" in run_cli("pack", "remove", "other").stderr


def test_remove_ignores_case(installed_pack):
    assert run_cli("pack", "remove", "TWO TOWNS").exit_code == 0
    assert "No packs" in run_cli("pack", "list").stderr


def test_replaced_pack_stays_usable_while_open(service_context, towns_pack, tmp_path):
    old_pack = service_context.pack_registry.install_archive(zip_test_pack(towns_pack))
    assert service_context.pack_registry.list_packs() == [old_pack]
    run_cli(
        "pack", "install", zip_test_pack(make_pack(tmp_path / "new", make_references(SYDNEY, 3, "opera"), "Two towns"))
    )
    assert [len(pack) for pack in service_context.pack_registry.list_packs()] == [3]
    assert list_rows(old_pack) == list_rows(towns_pack)


def test_archive_with_top_level_directory_is_installed(service_context, towns_pack):
    rewritten = rewrite_zip(
        zip_test_pack(towns_pack),
        lambda source_archive: (
            {f"towns/{name}": source_archive[name] for name in source_archive} | {"__MACOSX/._x": b""}
        ),
    )
    assert list_rows(service_context.pack_registry.install_archive(rewritten)) == list_rows(towns_pack)


INVALID_ARCHIVES = {
    "newer format 2": patch_manifest(format_version=2, about="something else"),
    "oversized": patch_manifest(files={"lats.npy": {"size": 1 << 40, "sha256": ""}}),
    "manifest is corrupt": patch_manifest(files={"../outside.npy": {"size": 0, "sha256": ""}}),
    "'../outside' escapes": lambda members: members | {"../outside": b""},
    "'C:/outside' escapes": lambda members: members | {"C:/outside": b""},
    "checksum is wrong": lambda members: members | {"lats.npy": members["lats.npy"][:-1] + b"\1"},
    "lats.npy is missing": lambda members: {name: members[name] for name in members if name != "lats.npy"},
    "no manifest.json": lambda members: {"photo.jpg": b""},
    "world pack": patch_manifest(about={"kind": "world", "name": "Two towns", "licence": ""}),
}


@pytest.mark.parametrize("cause", INVALID_ARCHIVES)
def test_invalid_archive_is_rejected_without_side_effects(service_context, towns_pack, cause):
    service_context.pack_registry.install_archive(zip_test_pack(towns_pack))
    before = read_files(service_context.directories.data)
    result = run_cli("pack", "install", rewrite_zip(zip_test_pack(towns_pack), INVALID_ARCHIVES[cause]))
    assert result.exit_code == 1
    assert "changed.zip is refused" in result.stderr
    assert cause in result.stderr
    assert read_files(service_context.directories.data) == before


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("tags.values", np.full(140, 99)),
        ("lats", np.zeros(3)),
        ("owners", np.array([None])),
        ("grid.leaves", np.array(1)),
    ],
)
def test_inconsistent_arrays_are_rejected_despite_valid_checksums(service_context, towns_pack, name, array):
    np.save(towns_pack.directory.path / f"{name}.npy", array)
    write_manifest(towns_pack.directory.path, towns_pack.directory.metadata)
    with pytest.raises(GeotaggerError, match=r"refused: .*corrupt"):
        service_context.pack_registry.install_archive(zip_test_pack(towns_pack))


def test_annoy_index_with_invalid_child_is_rejected(service_context, tmp_path):
    pack = make_pack(tmp_path / "indexed", make_references(VENICE, 500), ehd=np.random.default_rng(0).random((500, 80)))
    assert service_context.pack_registry.install_archive(zip_test_pack(pack)).descriptor_names == ("ehd",)
    np.memmap(pack.directory.path / "ehd.ann", np.int32).reshape(-1, 68)[-1, 2] = 10**8
    write_manifest(pack.directory.path, pack.directory.metadata)
    with pytest.raises(GeotaggerError, match="ehd trees"):
        service_context.pack_registry.install_archive(zip_test_pack(pack))


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_flipped_byte_is_rejected_or_has_no_effect(service_context, towns_pack, position, xor_mask):
    data = bytearray(zip_test_pack(towns_pack).read_bytes())
    data[-1 - position % len(data)] ^= xor_mask
    (changed := towns_pack.directory.path.with_name("changed.zip")).write_bytes(data)
    try:
        installed = service_context.pack_registry.install_archive(changed)
    except GeotaggerError:
        return
    assert list_rows(installed) == list_rows(towns_pack)


def test_descriptors_of_another_version_are_ignored(service_context, tmp_path):
    pack = make_pack(tmp_path / "old", make_references(VENICE, 2, "canal"), cld=np.ones((2, 18)))
    metadata = {"kind": "community", "name": "old", "licence": "", "descriptors": {"cld": 0, "unknown": 1}}
    assert (
        "cld, unknown"
        in run_cli("pack", "install", rewrite_zip(zip_test_pack(pack), patch_manifest(about=metadata))).stderr
    )
    assert service_context.pack_registry.list_packs()[0].descriptor_names == ()


def test_vectors_of_wrong_dimension_are_rejected(service_context, tmp_path):
    directory = make_pack(tmp_path / "wide", make_references(VENICE, 2), cld=np.ones((2, 18))).directory
    np.save(directory.path / "cld.vectors.npy", np.ones((2, 19), np.float16))
    write_manifest(directory.path, directory.metadata)
    archive.zip_pack(directory.path, tmp_path / "wide.zip")
    with pytest.raises(GeotaggerError, match="dimension 19; expected 18"):
        service_context.pack_registry.install_archive(tmp_path / "wide.zip")


def test_corrupt_pack_is_reported_and_removable(towns_pack, service_context):
    run_cli("pack", "install", zip_test_pack(towns_pack))
    next(service_context.directories.packs.glob("*/lats.npy")).write_bytes(b"")
    assert service_context.pack_registry.list_packs() == []
    assert "two-towns: lats.npy is corrupt" in run_cli("pack", "list").stderr
    assert run_cli("pack", "remove", "two-towns").exit_code == 0
    assert service_context.pack_registry.list_corrupt_packs() == {}


def test_staging_directory_of_killed_install_is_ignored_and_deleted(service_context, towns_pack):
    (leftover := service_context.directories.packs / ".staged-0").mkdir(parents=True)
    (leftover / "lats.npy").write_bytes(b"half")
    assert (service_context.pack_registry.list_packs(), service_context.pack_registry.list_corrupt_packs()) == ([], {})
    service_context.pack_registry.install_archive(zip_test_pack(towns_pack))
    assert not leftover.exists()


def test_cancelled_download_is_resumed(service_context, towns_pack, mock_server):
    mock_server.files["/towns.zip"] = data = zip_test_pack(towns_pack).read_bytes()
    mock_server.max_body_bytes = 3000

    def stop_at_second_request(stage, done, total):
        if len(mock_server.requests) == 2:
            raise CancelledError

    with pytest.raises(CancelledError):
        install_pack(service_context, f"{mock_server.url}/towns.zip", stop_at_second_request)
    assert service_context.pack_registry.list_packs() == []
    mock_server.max_body_bytes = None
    result = run_cli("pack", "install", f"{mock_server.url}/towns.zip", "--sha256", hashlib.sha256(data).hexdigest())
    assert "Installed Two towns" in result.stderr
    assert mock_server.requests[-1].headers["Range"] != "bytes=0-"
    assert not list(service_context.directories.cache.rglob("*.zip"))


def test_download_with_wrong_checksum_is_rejected(service_context, towns_pack, mock_server):
    mock_server.files["/towns.zip"] = zip_test_pack(towns_pack).read_bytes()
    assert "checksum" in run_cli("pack", "install", f"{mock_server.url}/towns.zip", "--sha256", "0" * 64).stderr
    assert service_context.pack_registry.list_packs() == []


def test_missing_download_is_reported(mock_server):
    assert "gone.zip is not installed" in run_cli("pack", "install", f"{mock_server.url}/gone.zip").stderr


def test_oversized_download_is_rejected(service_context, mock_server):
    mock_server.override_response = lambda request: (200, b"", {"Content-Length": archive.MAX_PACK_BYTES + 1})
    assert "exceeds the limit" in run_cli("pack", "install", f"{mock_server.url}/towns.zip").stderr
    assert service_context.pack_registry.list_packs() == []


@pytest.mark.parametrize(
    ("url", "path"),
    [
        ("hf://ann/packs", "/ann/packs/resolve/main/towns.zip"),
        ("hf://datasets/ann/packs@v2/two towns.zip", "/datasets/ann/packs/resolve/v2/two towns.zip"),
        ("https://huggingface.co/datasets/ann/packs/blob/main/towns.zip", "/datasets/ann/packs/resolve/main/towns.zip"),
    ],
)
def test_hugging_face_urls_are_resolved(service_context, towns_pack, mock_server, url, path):
    mock_server.files[path] = zip_test_pack(towns_pack).read_bytes()
    assert list_rows(install_pack(service_context, url)) == list_rows(towns_pack)


def test_repository_with_several_archives_lists_them(mock_server):
    mock_server.files["/ann/packs/resolve/main/a.zip"] = mock_server.files["/ann/packs/resolve/main/b.zip"] = b"listed"
    assert "a.zip, b.zip" in run_cli("pack", "install", "hf://ann/packs").stderr


def test_hub_checksum_is_verified(towns_pack, mock_server):
    mock_server.files["/ann/packs/resolve/main/a.zip"] = b"listed"
    mock_server.override_response = lambda request: (
        "resolve" in request.path and (200, zip_test_pack(towns_pack).read_bytes(), {})
    )
    assert "checksum" in run_cli("pack", "install", "hf://ann/packs/a.zip").stderr
