"""Kill write, undo, pack install and export at seeded random points, and check the resulting files.

    python scripts/faults/kills.py [--kills 200] [--seed 1] [--photos 12]

A kill point is a random file system call plus a delay of up to 3 ms, so it may be inside a write or a commit. The
script needs fork, and so runs on Linux and macOS.
"""

import argparse
import importlib
import os
import random
import shutil
import signal
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, Image

from geotagger_desktop.cli.main import geotagger
from geotagger_desktop.services.context import ServiceContext

FILE_SYSTEM_EVENTS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "sqlite3.connect", "open"}
SET_OPTIONS = ("--add-tag", "People|Anna", "--caption", "Harbour", "--shift-time", "+1:00:00")


def run_command(*arguments, kill_point=None):
    """Run a command in a child process, and return its exit status and its number of file system events.

    `kill_point` is an event number and a delay in seconds.
    """
    reader, writer = os.pipe()
    if not (child_pid := os.fork()):
        os.setpgid(0, 0)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        os._exit(_run_child([str(argument) for argument in arguments], kill_point, writer))
    os.close(writer)
    status = os.waitstatus_to_exitcode(os.waitpid(child_pid, 0)[1])
    with suppress(ProcessLookupError):
        os.killpg(child_pid, signal.SIGKILL)  # Kill its worker processes.
    with open(reader, "rb") as events:
        return status, len(events.read())


def _run_child(arguments, kill_point, writer):
    event_count, child_pid, root = 0, os.getpid(), os.getcwd()

    def count_event(event, event_arguments):
        nonlocal event_count
        if (
            event in FILE_SYSTEM_EVENTS
            and os.getpid() == child_pid
            and root in os.path.abspath(str(event_arguments[0]))
        ):
            os.write(writer, b".")
            event_count += 1
            if kill_point and event_count == kill_point[0]:
                signal.setitimer(signal.ITIMER_REAL, kill_point[1])

    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    sys.addaudithook(count_event)
    try:
        geotagger(arguments)
    except SystemExit as exit_request:
        return exit_request.code or 0
    except BaseException:
        return 70


def read_files(directory, include_hidden=True):
    files = (path for path in Path(directory).rglob("*") if path.is_file())
    return {
        path: path.read_bytes()
        for path in files
        if include_hidden or not any(part.startswith(".") for part in path.parts)
    }


def assert_succeeds(*arguments):
    assert run_command(*arguments)[0] == 0, f"`geotagger {' '.join(map(str, arguments[:2]))}` failed"


def list_photos():
    return sorted(Path("photos").glob("*.jpg"))


class WriteScenario:
    def prepare(self):
        self.old_files = read_files("photos")

    def get_arguments(self):
        return ("set", *list_photos(), *SET_OPTIONS)

    def record_result(self):
        self.new_files = read_files("photos")

    def check_atomicity(self):
        current_files = read_files("photos", include_hidden=False)
        for path in current_files.keys() | self.old_files.keys() | self.new_files.keys():
            assert current_files.get(path) in (self.old_files.get(path), self.new_files.get(path)), (
                f"{path} is neither old nor new"
            )

    def check_recovery(self):
        if read_files("photos") != self.new_files:
            assert_succeeds(*self.get_arguments())
        assert read_files("photos") == self.new_files, "the next write did not finish it"
        for _ in range(2):
            if read_files("photos") != self.old_files:
                assert_succeeds("undo")
        assert read_files("photos") == self.old_files, "undo did not restore the old files"


class UndoScenario(WriteScenario):
    def prepare(self):
        assert_succeeds(*super().get_arguments())
        super().prepare()

    def get_arguments(self):
        return ("undo",)

    def check_recovery(self):
        if read_files("photos") != self.new_files:
            assert_succeeds("undo")
        assert read_files("photos") == self.new_files, "the next undo did not finish it"


class InstallScenario:
    """Installs a pack that replaces a smaller one with the same name."""

    def prepare(self):
        for name, row_count in (("small", 50), ("large", 400)):
            lines = [f"owner{row % 9},{48 + row / 900},{2 + row / 700},tower;river" for row in range(row_count)]
            Path("rows.csv").write_text("\n".join(["owner,lat,lon,tags", *lines]))
            assert_succeeds("pack", "build", "rows.csv", "--to", f"{name}.zip", "--name", "paris")
        assert_succeeds("pack", "install", "small.zip")

    def get_arguments(self):
        return ("pack", "install", "large.zip")

    def record_result(self):
        self.file_count = len(read_files("home/data/packs"))

    def get_pack_sizes(self):
        return [len(pack) for pack in ServiceContext.from_environment().pack_registry.list_packs()]

    def check_atomicity(self):
        assert self.get_pack_sizes() in ([50], [400]), "the pack is neither old nor new"

    def check_recovery(self):
        assert_succeeds(*self.get_arguments())
        assert (self.get_pack_sizes(), len(read_files("home/data/packs"))) == ([400], self.file_count), (
            "the next install left temporary files"
        )


class ExportScenario:
    def prepare(self):
        self.originals = read_files("photos")
        os.mkdir("out")

    def get_arguments(self):
        return ("export", "photos", "--to", "out/copies", "--format", "folder")

    def record_result(self):
        self.new_files = read_files("out")
        self.visible_files = read_files("out", include_hidden=False)

    def check_atomicity(self):
        assert read_files("photos") == self.originals, "the originals changed"
        assert read_files("out", include_hidden=False) in ({}, self.visible_files), "a partial export is visible"

    def check_recovery(self):
        was_finished = os.path.exists("out/copies")
        assert run_command(*self.get_arguments())[0] == was_finished, (
            "the next export failed, or overwrote a finished one"
        )
        assert read_files("out").keys() == self.new_files.keys(), "the next export left temporary files"
        assert read_files("out", include_hidden=False) == self.visible_files, "the next export differs"


SCENARIOS = {"write": WriteScenario, "undo": UndoScenario, "install": InstallScenario, "export": ExportScenario}


def run_scenario(scenario, kill_count, photo_count, generator):
    """Yield the outcome of each kill. The working directory must be empty."""
    os.mkdir("photos")
    for index in range(photo_count):
        exif = Image.Exif()
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"{2000 + index}:05:03 14:21:07"}
        Image.new("RGB", (64, 48), (index, 0, 0)).save(f"photos/{index}.jpg", exif=exif)
    assert_succeeds("set", *list_photos()[::2], "--add-tag", "old")
    scenario.prepare()
    with tempfile.TemporaryDirectory() as snapshot_directory:
        shutil.copytree(".", snapshot_directory, dirs_exist_ok=True)

        def restore_snapshot():
            for entry in Path().iterdir():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            shutil.copytree(snapshot_directory, ".", dirs_exist_ok=True)

        restore_snapshot()
        status, event_count = run_command(*scenario.get_arguments())
        assert status == 0, "the command fails even if it is not killed"
        scenario.record_result()
        while kill_count:
            restore_snapshot()
            kill_point = (generator.randint(1, event_count), generator.uniform(1e-6, 0.003))
            if run_command(*scenario.get_arguments(), kill_point=kill_point)[0] != -signal.SIGALRM:
                continue  # The command finished before the timer expired.
            kill_count -= 1
            try:
                scenario.check_atomicity()
                scenario.check_recovery()
                yield "recovered"
            except AssertionError as error:
                yield f"FAULT: {error}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200, help="shared equally among the scenarios")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--photos", type=int, default=12)
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    options = parser.parse_args()
    for command in ("set", "undo", "pack", "export"):  # Import once, and not in each child.
        importlib.import_module(f"geotagger_desktop.cli.{command}")
    failure_count = 0
    for name in options.only:
        with tempfile.TemporaryDirectory() as directory:
            os.chdir(directory)
            os.environ.update(
                GEOTAGGER_HOME=f"{directory}/home", GEOTAGGER_MODELS=f"{directory}/models", HF_HUB_OFFLINE="1"
            )
            kill_count, generator = options.kills // len(options.only), random.Random(f"{options.seed} {name}")
            outcomes = Counter(run_scenario(SCENARIOS[name](), kill_count, options.photos, generator))
        failure_count += kill_count - outcomes["recovered"]
        print(f"{name}: {'; '.join(f'{count} {outcome}' for outcome, count in outcomes.items())}", flush=True)
    sys.exit(bool(failure_count))


if __name__ == "__main__":
    main()
