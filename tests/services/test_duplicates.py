import json
import os
import shutil

import pytest
from PIL import ImageFilter

from geotagger_desktop.model.duplicates import DuplicateFile, DuplicateGroup, GroupKind, select_redundant_ids
from geotagger_desktop.model.edits import SetRating
from geotagger_desktop.model.errors import CancelledError
from tests.similarity.scenes import create_scene, save_image
from tests.support import run_cli, write_photo


@pytest.fixture
def scan_library(photo_library, photo_directory):
    def scan(*roots):
        for root in roots or [photo_directory]:
            photo_library.roots.add(root)
        workspace = photo_library.open_all()
        workspace.scan()
        return workspace

    return scan


@pytest.fixture
def service(photo_library):
    return photo_library.duplicates


@pytest.fixture
def original(photo_directory):
    return save_image(create_scene(1), photo_directory / "a.jpg", "10:00:00")


@pytest.fixture
def burst(photo_directory):
    for index, blur in enumerate((1.5, 0, 0.8)):
        frame = create_scene(1).crop((6 * index, 0, 450 + 6 * index, 360)).filter(ImageFilter.GaussianBlur(blur))
        save_image(frame, photo_directory / f"{index}.jpg", f"10:00:0{index}")


def summarize_groups(report):
    return [(group.kind, [file.path.name for file in group.files]) for group in report.groups]


def get_ids(workspace):
    return {state.photo.path.name: state.id for state in workspace.search()}


def get_stack_names(service, workspace):
    names, stacks = {id_: name for name, id_ in get_ids(workspace).items()}, service.get_stacks(workspace)
    return [[names[id_] for id_ in stacks.get_stack(index)] for index in range(len(stacks))]


def test_exact_copies_across_roots_report_reclaimable_bytes(service, scan_library, original, tmp_path):
    (other_root := tmp_path / "drive").mkdir()
    for name in ("a copy.jpg", "a copy 2.jpg"):
        shutil.copy(original, other_root / name)
    report = service.find_all(scan_library(original.parent, other_root))
    assert summarize_groups(report) == [(GroupKind.EXACT, ["a.jpg", "a copy.jpg", "a copy 2.jpg"])]
    assert report.reclaimable_bytes == 2 * original.stat().st_size
    assert report.groups[0].is_confirmed


def test_change_outside_the_fingerprint_samples_is_not_exact(service, scan_library, original):
    content = bytearray(original.read_bytes() + bytes(400_000))
    original.write_bytes(content)
    (copy := original.with_name("b.jpg")).write_bytes(content)
    assert len(service.find_exact(scan_library()).groups) == 1
    content[120_000] = 1
    copy.write_bytes(content)
    os.utime(copy, ns=(0, original.stat().st_mtime_ns + 10**9))
    workspace = scan_library()
    assert len({state.photo.fingerprint for state in workspace.search()}) == 1
    assert service.find_exact(workspace).groups == ()


def test_unchanged_files_are_not_hashed_again(service, scan_library, original):
    shutil.copy(original, original.with_name("b.jpg"))
    workspace, stages = scan_library(), []
    first_report = service.find_exact(workspace)
    assert service.find_exact(workspace, lambda stage, *_: stages.append(stage)) == first_report
    assert stages == ["Comparing files"]  # Each block that is read adds an empty stage.


@pytest.mark.parametrize("create_link", [os.link, os.symlink])
def test_links_to_one_file_are_not_duplicates(service, scan_library, original, create_link):
    create_link(original, original.with_name("b.jpg"))
    assert service.find_all(scan_library()).groups == ()


def test_link_to_the_best_file_is_neither_reclaimable_nor_redundant(service, scan_library, original):
    os.link(original, original.with_name("b.jpg"))
    shutil.copy(original, original.with_name("c.jpg"))
    (group,) = service.find_exact(workspace := scan_library()).groups
    assert [file.is_link for file in group.files] == [False, True, False]
    assert (group.reclaimable_bytes, group.redundant_ids) == (original.stat().st_size, (get_ids(workspace)["c.jpg"],))


def test_copy_with_a_hard_link_outside_the_library_is_not_reclaimable(service, scan_library, original, tmp_path):
    os.link(shutil.copy(original, original.with_name("b.jpg")), tmp_path / "outside.jpg")
    assert [group.reclaimable_bytes for group in service.find_exact(scan_library()).groups] == [0]


def test_offline_copy_is_unconfirmed_and_not_redundant(service, scan_library, original, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    shutil.copy(original, drive / "0.jpg")
    workspace = scan_library(original.parent, drive)
    drive.rename(tmp_path / "unplugged")
    report = service.find_all(workspace)
    (group,) = report.groups
    assert [(file.path.name, file.is_offline) for file in group.files] == [("a.jpg", False), ("0.jpg", True)]
    assert (group.is_confirmed, group.reclaimable_bytes, group.redundant_ids, report.failures) == (False, 0, (), ())


def test_oldest_identical_file_is_the_best(service, scan_library, original):
    os.utime(shutil.copy(original, original.with_name("older.jpg")), (0, 10**9))
    assert summarize_groups(service.find_exact(scan_library())) == [(GroupKind.EXACT, ["older.jpg", "a.jpg"])]


@pytest.fixture
def raw_path(original):
    """A RAW file that forms one photo with `original`."""
    tiff_path = write_photo(original.with_suffix(".tif"), "2024-05-03 10:00:00", camera="Camera")
    return tiff_path.rename(original.with_suffix(".dng"))


def test_raw_file_of_a_pair_is_compared_too(service, scan_library, raw_path):
    shutil.copy(raw_path, raw_path.with_name("b.dng"))
    assert (workspace := scan_library()).count() == 2
    assert summarize_groups(service.find_exact(workspace)) == [(GroupKind.EXACT, ["a.dng", "b.dng"])]


def test_photo_with_the_only_raw_file_is_not_redundant(service, scan_library, original, raw_path):
    shutil.copy(original, original.with_name("b.jpg"))
    workspace = scan_library()
    workspace.edit([get_ids(workspace)["b.jpg"]], SetRating(5))
    (group,) = service.find_exact(workspace).groups
    assert (group.files[0].path.name, group.redundant_ids) == ("b.jpg", ())


def test_two_groups_do_not_reject_each_others_best_photo(tmp_path):
    files = tuple(DuplicateFile(photo_id, tmp_path, None, None) for photo_id in (1, 2))
    groups = DuplicateGroup(GroupKind.EXACT, files, (2,)), DuplicateGroup(GroupKind.COPIES, files[::-1], (1,))
    assert select_redundant_ids(groups) == {2}


def test_file_deleted_after_the_scan_is_omitted(service, scan_library, original):
    shutil.copy(original, original.with_name("b.jpg"))
    workspace = scan_library()
    original.unlink()
    assert service.find_exact(workspace).groups == ()


def test_copies_without_metadata_stack_under_the_original(service, scan_library, original):
    save_image(create_scene(1).resize((240, 180)).filter(ImageFilter.SHARPEN), original.with_name("0 small.jpg"))
    save_image(create_scene(1).crop((40, 30, 440, 330)), original.with_name("0 crop.png"))
    save_image(create_scene(2), original.with_name("other.jpg"), "10:00:01")
    expected = [(GroupKind.COPIES, ["a.jpg", "0 crop.png", "0 small.jpg"])]
    assert summarize_groups(service.find_similar(scan_library())) == expected


def test_burst_has_the_sharpest_frame_on_top(service, scan_library, burst):
    assert summarize_groups(service.find_similar(scan_library())) == [(GroupKind.BURST, ["1.jpg", "2.jpg", "0.jpg"])]


@pytest.mark.parametrize(
    ("ratings", "expected"),
    [
        ({"0.jpg": 3}, [["0.jpg", "1.jpg", "2.jpg"]]),
        ({"1.jpg": -1}, [["2.jpg", "0.jpg", "1.jpg"]]),
        ({"0.jpg": -1, "1.jpg": -1, "2.jpg": -1}, []),
    ],
)
def test_pending_rating_takes_precedence_over_sharpness(service, scan_library, burst, ratings, expected):
    service.update_stacks(workspace := scan_library())
    workspace.edit_each({get_ids(workspace)[name]: [SetRating(rating)] for name, rating in ratings.items()})
    assert get_stack_names(service, workspace) == expected


@pytest.mark.parametrize(
    ("time", "size", "expected"),
    [
        ("10:00:02", (480, 360), [GroupKind.BURST]),
        ("10:01:00", (480, 360), []),
        ("12:00:00", (320, 240), [GroupKind.COPIES]),
    ],
)
def test_capture_time_classifies_equal_pixels(service, scan_library, original, time, size, expected):
    save_image(create_scene(1).resize(size), original.with_name("b.jpg"), time)
    assert [group.kind for group in service.find_similar(scan_library()).groups] == expected


def test_update_processes_only_new_photos(service, scan_library, burst, photo_directory):
    service.update_stacks(workspace := scan_library())
    reports = []
    service.update_stacks(workspace, lambda *report: reports.append(report))
    assert reports == []
    save_image(create_scene(1).crop((6, 0, 456, 360)).resize((225, 180)), photo_directory / "small.jpg")
    service.update_stacks(scan_library(), lambda *report: reports.append(report))
    assert ("Hashing photos", 0, 1) in reports
    assert [sorted(names) for names in get_stack_names(service, workspace)] == [
        ["0.jpg", "1.jpg", "2.jpg", "small.jpg"]
    ]


@pytest.mark.parametrize("cancelled_stage", ["Searching for copies", "Comparing photos", "Measuring sharpness"])
def test_cancelled_update_is_resumed(service, scan_library, burst, cancelled_stage):
    def cancel_stage(stage, *_):
        if stage == cancelled_stage:
            raise CancelledError

    with pytest.raises(CancelledError):
        service.update_stacks(workspace := scan_library(), cancel_stage)
    service.update_stacks(workspace)
    assert get_stack_names(service, workspace) == [["1.jpg", "2.jpg", "0.jpg"]]


def test_directory_workspace_omits_copies_outside_it(photo_library, service, scan_library, original):
    save_image(create_scene(1).resize((240, 180)), original.parent / "web/b.jpg")
    service.update_stacks(workspace := scan_library())
    assert len(service.get_stacks(workspace)) == 1
    assert len(service.get_stacks(photo_library.open_directory(original.parent / "web"))) == 0


def test_command_reports_an_undecodable_file_and_lists_the_rest(scan_library, original):
    original.with_name("broken.jpg").write_bytes(b"\xff\xd8\xff\xe0 not an image")
    copy = shutil.copy(original, original.with_name("b.jpg"))
    scan_library()
    result = run_cli("duplicates", "--json")
    assert (result.exit_code, "broken.jpg" in result.stderr) == (1, True)
    assert json.loads(result.stdout) == {
        "kind": "exact",
        "files": [str(original), str(copy)],
        "offline": [],
        "links": [],
        "confirmed": True,
        "reclaimable_bytes": original.stat().st_size,
    }


def test_command_prints_groups_as_text(scan_library, burst):
    scan_library()
    title, best, *_ = run_cli("duplicates").stdout.splitlines()
    assert (title, "1.jpg" in best, best.endswith("360, best)")) == ("Burst of 3 photos", True, True)


def test_command_explains_an_empty_library():
    assert "library add" in run_cli("duplicates").stderr
