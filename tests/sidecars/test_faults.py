"""Writes under real faults. Small file systems are mounted in an unprivileged Linux user namespace."""

import os
import random
import shutil
import stat
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from PIL import Image

from geotagger_desktop.model import edits
from geotagger_desktop.services import saving
from geotagger_desktop.sidecars import atomic_replace
from tests.metadata.xmp.packets import build_array, build_packet
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo

ADD_TAG = edits.AddTags((("Anna",),))
GEOTAGGER = [sys.executable, "-m", "geotagger_desktop"]
EXTERNAL_PACKET = build_packet(build_array("dc:subject", "theirs"))


def create_two_photos(photo_directory):
    """Create a.jpg with a sidecar and b.jpg without one."""
    photos = [write_photo(photo_directory / name) for name in ("a.jpg", "b.jpg")]
    (photo_directory / "a.jpg.xmp").write_bytes(EXTERNAL_PACKET)
    return photos


def read_files(photo_directory):
    return {path.name: path.read_bytes() for path in photo_directory.iterdir()}


class TmpfsDrive:
    def __init__(self, mount_point, process_id):
        self.path = mount_point
        self.host_path = Path(f"/proc/{process_id}/root{mount_point}")
        self._nsenter_command = ["nsenter", f"--target={process_id}", "--user", "--mount", "--preserve-credentials"]

    def run(self, *command):
        return subprocess.run([*self._nsenter_command, *command], capture_output=True, text=True, check=False)

    def fill(self):
        with pytest.raises(OSError, match="No space"):
            (self.host_path / "filler").write_bytes(bytes(2_000_000))


@pytest.fixture
def drive(tmp_path):
    if not shutil.which("unshare"):
        pytest.skip("needs Linux")
    script = 'mkdir "$0" && mount -t tmpfs -o size=1m drive "$0" && echo mounted && read line'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path / "drive"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as namespace_process:
        if not namespace_process.stdout.readline():
            pytest.skip("user namespaces are disabled")
        yield TmpfsDrive(tmp_path / "drive", namespace_process.pid)


def assert_fails_with(result, cause):
    assert (result.returncode, cause in result.stderr, "Traceback" in result.stderr) == (1, True, False), result.stderr


def test_full_photo_drive_leaves_files_unchanged(drive):
    photos = [drive.path / photo.name for photo in create_two_photos(drive.host_path)]
    drive.fill()
    before = read_files(drive.host_path)
    assert_fails_with(drive.run(*GEOTAGGER, "set", *photos, "--add-tag", "Anna"), "No space left")
    assert read_files(drive.host_path) == before
    assert "Nothing to undo" in run_cli("undo").stderr


def test_full_journal_drive_prevents_write(drive, photo_directory, monkeypatch):
    monkeypatch.setenv("GEOTAGGER_HOME", str(drive.path))
    photos = create_two_photos(photo_directory)
    assert drive.run(*GEOTAGGER, "set", *photos, "--add-tag", "first").returncode == 0
    drive.fill()
    before = read_files(photo_directory)
    assert_fails_with(drive.run(*GEOTAGGER, "set", *photos, "--add-tag", "Anna"), "full")
    assert read_files(photo_directory) == before
    (drive.host_path / "filler").unlink()
    assert drive.run(*GEOTAGGER, "undo").returncode == 0
    assert (photo_directory / "a.jpg.xmp").read_bytes() == EXTERNAL_PACKET


@pytest.mark.parametrize("format_", ["folder", "zip"])
def test_export_to_full_drive_leaves_no_files(drive, photo_directory, format_):
    for index in range(3):
        Image.effect_noise((700, 700), 100).save(photo_directory / f"{index}.png")  # The third does not fit.
    result = drive.run(*GEOTAGGER, "export", photo_directory, "--to", drive.path / "copies", "--format", format_)
    assert_fails_with(result, "No space left")
    assert not read_files(drive.host_path)


def test_read_only_drive_is_reported(drive):
    photos = [drive.path / photo.name for photo in create_two_photos(drive.host_path)]
    assert drive.run("mount", "--bind", "-o", "remount,ro", drive.path).returncode == 0
    assert_fails_with(drive.run(*GEOTAGGER, "set", *photos, "--add-tag", "Anna"), "Read-only file system")


@pytest.mark.skipif(sys.platform != "linux", reason="needs setpriv")
def test_permission_errors_fail_only_their_photos(photo_directory):
    photos = [photo for name in ("folder", "read", "write") for photo in create_two_photos(photo_directory / name)]
    for path, mode in (("folder", 0o555), ("read/a.jpg.xmp", 0o000), ("write/a.jpg.xmp", 0o444)):
        (photo_directory / path).chmod(mode)
    drop_privileges = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []  # Root ignores file modes.
    result = subprocess.run(
        [*drop_privileges, *GEOTAGGER, "set", *photos, "--add-tag", "Anna"], capture_output=True, text=True
    )
    assert_fails_with(result, "Wrote 2 sidecars")
    assert (result.stderr.count("Permission denied"), result.stderr.count("read-only")) == (3, 1)
    (photo_directory / "read/a.jpg.xmp").chmod(0o644)
    assert {path.read_bytes() for path in photo_directory.glob("*/a.jpg.xmp")} == {EXTERNAL_PACKET}


def test_unparsable_sidecar_is_not_overwritten(harness, photo_directory):
    create_two_photos(photo_directory)
    photos = harness.scan_photos()
    (photo_directory / "a.jpg.xmp").write_bytes(EXTERNAL_PACKET[:-20])
    report = harness.write_edits(ADD_TAG, photos=photos)
    assert [(failure.path.name, "well-formed" in failure.cause) for failure in report.failures] == [("a.jpg", True)]
    assert (report.written, (photo_directory / "a.jpg.xmp").read_bytes()) == (
        [photo_directory / "b.jpg.xmp"],
        EXTERNAL_PACKET[:-20],
    )


def run_after_first_sync(monkeypatch, callback):
    fsync_path, pending_callbacks = atomic_replace.fsync_path, [callback]

    def sync_and_call_back(path):
        fsync_path(path)
        while pending_callbacks:
            pending_callbacks.pop()()

    monkeypatch.setattr(atomic_replace, "fsync_path", sync_and_call_back)


def test_write_can_be_repeated_after_drive_is_reconnected(harness, photo_directory, monkeypatch):
    create_two_photos(photo_directory)
    before = harness.read_files()
    monkeypatch.setattr(saving, "BATCH_SIZE", 1)
    run_after_first_sync(monkeypatch, lambda: photo_directory.rename(photo_directory.with_name("away")))
    report = harness.write_edits(ADD_TAG)
    assert ["No such file" in failure.cause for failure in report.failures] == [True, True]
    photo_directory.with_name("away").rename(photo_directory)
    assert len(harness.write_edits(ADD_TAG).written) == 2
    harness.library.undo_last_write()
    assert harness.read_files() == before


def test_repeated_interrupted_time_shift_is_applied_once(harness, photo_directory, monkeypatch):
    photos = [write_photo(photo_directory / name, taken="2019-05-03T14:00:00") for name in ("a.jpg", "b.jpg")]
    monkeypatch.setattr(saving, "BATCH_SIZE", 1)

    def interrupt(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        harness.write_edits(edits.ShiftTime(timedelta(hours=1)), progress=interrupt)
    for hour in (15, 16):
        run_cli("set", *photos, "--shift-time", "+1:00")
        assert [photo.metadata.capture_time.wall_time.hour for photo in harness.scan_photos()] == [hour, hour]


def test_concurrent_external_write_is_merged(harness, photo_directory, monkeypatch):
    write_photo(photo_directory / "a.jpg")
    run_after_first_sync(monkeypatch, lambda: (photo_directory / "a.jpg.xmp").write_bytes(EXTERNAL_PACKET))
    assert not harness.write_edits(ADD_TAG).failures
    assert harness.read_metadata().flat_keywords == ("theirs", "Anna")
    harness.library.undo_last_write()
    assert (photo_directory / "a.jpg.xmp").read_bytes() == EXTERNAL_PACKET


def test_concurrent_writers_lose_no_edit(harness, photo_directory):
    photos = [write_photo(photo_directory / f"{index}.jpg") for index in range(20)]
    scanned_photos = harness.scan_photos()
    commands = [subprocess.Popen([*GEOTAGGER, "set", *photos, "--add-tag", tag]) for tag in ("one", "two")]
    tags = ["one", "two"]
    while len(tags) < 3 or (len(tags) < 10 and any(command.poll() is None for command in commands)):
        tags.append(f"album {len(tags)}")
        assert not harness.write_edits(edits.AddTags(((tags[-1],),)), photos=scanned_photos).failures
    assert [command.wait() for command in commands] == [0, 0]
    assert all(sorted(photo.metadata.flat_keywords) == sorted(tags) for photo in harness.scan_photos())
    for _ in tags:
        assert not harness.library.undo_last_write().merged
    assert sorted(photo_directory.iterdir()) == sorted(photos)


def test_mode_owner_and_symlink_are_preserved(harness, photo_directory, tmp_path):
    create_two_photos(photo_directory)
    sidecar, link_target = photo_directory / "a.jpg.xmp", tmp_path / "elsewhere.xmp"
    sidecar.chmod(0o604)
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    os.chown(sidecar, owner, -1)
    link_target.write_bytes(EXTERNAL_PACKET)
    (photo_directory / "b.jpg.xmp").symlink_to(link_target)
    for step, subject in (
        (lambda: harness.write_edits(ADD_TAG), ["theirs", "Anna"]),
        (lambda: harness.library.undo_last_write(), "theirs"),
    ):
        assert not step().failures
        assert (stat.S_IMODE(sidecar.stat().st_mode), sidecar.stat().st_uid) == (0o604, owner)
        assert ((photo_directory / "b.jpg.xmp").is_symlink(), read_exiftool_tags(link_target)["Subject"]) == (
            True,
            subject,
        )


@pytest.mark.parametrize("damage", [lambda old: random.Random(1).randbytes(len(old)), lambda old: old[: len(old) // 2]])
def test_corrupt_cache_is_rebuilt(photo_directory, isolated_home, damage):
    write_photo(photo_directory / "a.jpg", taken="2019-05-03T14:21:07", gps=(41.9, 12.5))
    before = run_cli_json("tag", photo_directory)
    damaged = [path for path in (isolated_home / "cache").rglob("*") if path.is_file()]
    for path in damaged:
        path.write_bytes(damage(path.read_bytes()))
    assert damaged
    assert run_cli_json("tag", photo_directory) == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_killed_commands_recover():
    script = Path(__file__).parents[2] / "scripts" / "faults" / "kills.py"
    result = subprocess.run([sys.executable, script, "--kills", "8", "--photos", "4"], capture_output=True, text=True)
    assert result.stdout.count("2 recovered") == 4, result.stdout + result.stderr
