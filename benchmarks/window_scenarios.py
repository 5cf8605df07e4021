"""Runs one scenario of window.py, which passes its name, its directory and the launch time."""

# Child processes import this script again, and must not load Qt.
__lazy_modules__ = [
    "PySide6.QtCore",
    "PySide6.QtTest",
    "geotagger_desktop",
    "geotagger_desktop.gui.app",
    "geotagger_desktop.gui.jobs",
    "geotagger_desktop.gui.widgets.notification_bar",
    "geotagger_desktop.model.edits",
    "geotagger_desktop.model.location",
    "geotagger_desktop.model.query",
]

import os
import re
import sys
import time
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QEventLoop, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from geotagger_desktop import open_library
from geotagger_desktop.gui.app import create_application, show_window
from geotagger_desktop.gui.jobs import get_running_jobs, stop_jobs
from geotagger_desktop.gui.widgets.notification_bar import ERROR_TOPIC
from geotagger_desktop.model.edits import AddTags, SetCaption
from geotagger_desktop.model.location import Bounds, Location, LocationOrigin
from geotagger_desktop.model.query import PhotoStatus, Query

FRAME_SECONDS, FRAME_COUNT = 1 / 60, 300


class WindowBenchmark:
    def __init__(self, directory, launch_time):
        self.application, self.launch_time = create_application(), launch_time
        self.window = show_window(self.application, open_library(), directory)
        self.window.resize(1440, 900)
        self.page, self.session = self.window.page, self.window.page.session
        self.model, self.filter_model = self.session.model, self.session.filter_model
        self.peak_total_megabytes = 0

    def run_event_loop(self, seconds):
        loop = QEventLoop()
        QTimer.singleShot(round(seconds * 1000), loop.quit)
        loop.exec()

    def wait_until(self, condition):
        while not condition():
            if message := self.page.notification_bar.get_text(ERROR_TOPIC):
                raise SystemExit(message)
            self.run_event_loop(0.002)

    def wait_until_idle(self):
        self.run_event_loop(0.4)
        map_view = self.page.map_pane.map_view
        self.wait_until(lambda: self.model.is_scan_finished and not get_running_jobs() and not map_view.is_animating)
        self.sample_memory()

    def has_thumbnails(self, count=6):
        photo_ids = self.filter_model.listing.photo_ids[:count].tolist()
        return photo_ids and all(map(self.session.thumbnails.get_pixmap, photo_ids))

    def measure_since_launch(self, name, condition):
        self.wait_until(condition)
        self.window.repaint()
        print_result(name, f"{time.time() - self.launch_time:.2f} s", time.process_time())

    def measure_latency(self, name, action, signal, is_complete=bool):
        """Print the time from `action` until the window is painted after `signal`, once `is_complete(emissions)`."""
        emissions = []
        connection = signal.connect(lambda *_: emissions.append(True))
        start_time, start_cpu_time = time.perf_counter(), time.process_time()
        action()
        self.wait_until(lambda: is_complete(emissions))
        self.application.processEvents()
        print_result(name, f"{1000 * (time.perf_counter() - start_time):.0f} ms", time.process_time() - start_cpu_time)
        QObject.disconnect(connection)
        self.wait_until_idle()

    def measure_frames(self, name, widget, step):
        """Print frame times. A stall is any interval in which the GUI thread cannot handle input."""
        frame_times, stall_times = [], []
        for frame in range(FRAME_COUNT):
            start_time = time.perf_counter()
            step(frame)
            widget.repaint()
            frame_times.append(frame_time := time.perf_counter() - start_time)
            self.run_event_loop(pause := max(FRAME_SECONDS - frame_time, 0.001))
            stall_times.append(max(frame_time, time.perf_counter() - start_time - frame_time - pause))
        p95_ms = 1000 * sorted(frame_times)[FRAME_COUNT * 95 // 100]
        print_result(name, f"95% of frames under {p95_ms:.1f} ms, longest stall {1000 * max(stall_times):.0f} ms")
        self.sample_memory()

    def measure_scrolling_and_panning(self, activity):
        grid, map_view = self.page.grid_pane.grid, self.page.map_pane.map_view
        bar, start, button = grid.verticalScrollBar(), QPoint(30, map_view.height() - 60), Qt.MouseButton.LeftButton
        self.measure_frames(f"scrolling, during {activity}", grid.viewport(), lambda _: bar.setValue(bar.value() + 40))
        QTest.mousePress(map_view, button, pos=start)
        path = [start + QPoint(4 * min(frame, FRAME_COUNT - frame), 0) for frame in range(FRAME_COUNT)]
        self.measure_frames(
            f"panning, during {activity}", map_view, lambda frame: QTest.mouseMove(map_view, path[frame])
        )
        QTest.mouseRelease(map_view, button, pos=path[-1])

    def measure_corrections(self):
        """Move three estimated photos by 50 km, and time each until its neighbours' new estimates are shown."""
        estimated_ids = sorted(self.session.workspace.find_ids(Query(status=PhotoStatus.ESTIMATED)))
        for fraction in (0.25, 0.5, 0.75):
            photo_id = estimated_ids[int(fraction * len(estimated_ids))]
            self.session.selection.select_photos([photo_id])
            self.page.page_actions.show_on_map.trigger()
            self.wait_until_idle()
            estimate = self.model.get_photo(photo_id).location
            location = Location(estimate.lat + 0.45, estimate.lon, LocationOrigin.USER)
            self.measure_latency(
                "a correction, until the other guesses follow",
                partial(self.session.set_location, location),
                self.model.changed,  # Emitted after the edit, and again after locating.
                lambda emissions: len(emissions) > 1 and not self.model.is_loading_listing,
            )

    def measure_edit_and_save(self):
        """Caption and save one photo, three times. The first includes loading the code that writes."""
        model, workspace = self.model, self.session.workspace
        self.session.selection.select_index(len(model.listing) // 3)
        self.wait_until_idle()

        def save_edits():
            model.submit_write(workspace.save, lambda _: model.status_reported.emit("Saved"))

        for repetition in range(3):
            edit = partial(model.submit_edit, "Set caption", self.session.selection.ids, SetCaption(f"{repetition}"))
            self.measure_latency("editing one photo", edit, model.status_reported)
            self.measure_latency("saving one photo", save_edits, model.status_reported)

    def sample_memory(self):
        total = sum(read_megabytes(pid, "smaps_rollup", "Pss") for pid in find_process_tree(os.getpid()))
        self.peak_total_megabytes = max(self.peak_total_megabytes, total)

    def print_memory(self):
        print_result("peak resident memory of the window", f"{read_megabytes(os.getpid(), 'status', 'VmHWM'):.0f} MB")
        print_result("with its child processes (PSS, sampled)", f"{self.peak_total_megabytes:.0f} MB")


def find_process_tree(pid):
    try:
        children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
    except OSError:  # A thread has ended.
        return find_process_tree(pid)
    return [pid, *chain.from_iterable(map(find_process_tree, children))]


def read_megabytes(pid, file_name, key):
    """Return a memory size from a file in /proc/`pid`, or 0 if the process has ended."""
    try:
        match = re.search(rf"^{key}:\s+(\d+)", Path(f"/proc/{pid}/{file_name}").read_text(), re.MULTILINE)
    except OSError:
        return 0
    return int(match[1]) * 1024 / 1e6 if match else 0


def print_result(name, value, cpu_seconds=None):
    print(f"  {name:46}{value}" + (f"  ({cpu_seconds:.2f} CPU-s)" if cpu_seconds else ""), flush=True)


def measure_new_directory(benchmark):
    print("A new directory of 1,000 photos of 12 MP")
    benchmark.measure_since_launch("first thumbnail", lambda: benchmark.has_thumbnails(1))
    benchmark.measure_since_launch("first six thumbnails", benchmark.has_thumbnails)


def measure_small_directory(benchmark):
    print("A known directory of 1,000 photos")
    benchmark.wait_until_idle()
    benchmark.measure_edit_and_save()


def measure_trip(benchmark):
    print("A known trip of 5,000 photos")
    benchmark.measure_since_launch("every photo and guess in the grid", lambda: benchmark.filter_model.listing)
    benchmark.measure_since_launch("first six thumbnails", benchmark.has_thumbnails)
    benchmark.wait_until_idle()
    benchmark.measure_corrections()


def measure_library(benchmark):
    session, model, filter_model = benchmark.session, benchmark.model, benchmark.filter_model
    print("A known library")
    benchmark.measure_since_launch("every photo and guess in the grid", lambda: filter_model.listing)
    benchmark.measure_since_launch("first six thumbnails", benchmark.has_thumbnails)
    benchmark.measure_since_launch(f"counts of {len(model.listing):,} photos", lambda: filter_model.facets.origins)
    benchmark.measure_scrolling_and_panning("the rescan")
    benchmark.wait_until(lambda: model.is_scan_finished)
    benchmark.print_memory()
    benchmark.measure_scrolling_and_panning("analysis")
    model.stop_analysis()
    benchmark.wait_until_idle()
    for name, query in {
        "a year": Query(text="2005"),
        "a word in every name": Query(text="img"),
        "a place": Query(place="France"),
        "a status": Query(status=PhotoStatus.ESTIMATED),
        "a camera": Query(camera="Phone"),
        "the map area": Query(bounds=Bounds(south=40, west=-5, north=55, east=20)),
        "nothing": Query(),
    }.items():
        set_query = partial(filter_model.set_query, query)
        benchmark.measure_latency(f"filtering by {name}", set_query, filter_model.listing_changed)
    benchmark.measure_edit_and_save()
    benchmark.measure_corrections()
    benchmark.print_memory()

    def tag_all_photos():
        session.selection.select_all()
        model.submit_edit("Add tag", session.selection.ids, AddTags((("Benchmark",),)))

    benchmark.measure_latency("selecting all and adding a tag", tag_all_photos, model.status_reported)
    benchmark.print_memory()


SCENARIOS = {
    "new": measure_new_directory,
    "small": measure_small_directory,
    "trip": measure_trip,
    "library": measure_library,
}


def main():
    scenario, directory, launch_time = sys.argv[1:]
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    benchmark = WindowBenchmark(Path(directory), float(launch_time))
    SCENARIOS[scenario](benchmark)
    benchmark.session.close()
    stop_jobs()
    benchmark.session.library.close()


if __name__ == "__main__":
    main()
