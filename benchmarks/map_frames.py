"""Measures the map's frame times with 100,000 photos during panning, zooming and tile rendering."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from unittest.mock import patch

import numpy as np
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QApplication

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.geo.mercator import project_to_mercator
from geotagger_desktop.gui.jobs import get_running_jobs, stop_jobs
from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.widgets.theme import LIGHT_THEME, apply_theme
from geotagger_desktop.model.listing import ORIGINS, PHOTO_DTYPE, PhotoListing
from geotagger_desktop.model.location import LocationOrigin

FRAME_COUNT = 120
FRAME_SECONDS = 1 / 60
CENTER, MONACO = (48.86, 2.33), (43.735, 7.421)


def create_photos(count: int, library: PhotoLibrary) -> PhotoListing:
    """Return a listing of `count` photos scattered around towns, weighted by each town's photo count."""
    gazetteer, rng = library.maps.gazetteer, np.random.default_rng(0)
    weights = gazetteer.photo_counts.astype(float) * (gazetteer.town_rows >= 0)
    rows = rng.choice(len(gazetteer), count, p=weights / weights.sum())
    points = np.c_[gazetteer.lats[rows], gazetteer.lons[rows]] + rng.normal(0, 0.03, (count, 2))
    rows = np.zeros(count, PHOTO_DTYPE)
    rows["id"], rows["origin"] = np.arange(count), ORIGINS.index(LocationOrigin.MEASURED)
    rows["lat"], rows["lon"] = points.T
    return PhotoListing(rows)


def measure_frames(name: str, application: QApplication, step: Callable[[int], None]) -> None:
    """Print frame time percentiles. A frame is the GUI thread's time for one `step`, including waits for the GIL."""
    wall_times, cpu_times = [], []
    for frame in range(FRAME_COUNT):
        start, start_cpu = time.perf_counter(), time.thread_time()
        step(frame)
        application.processEvents()
        wall_times.append(time.perf_counter() - start)
        cpu_times.append(time.thread_time() - start_cpu)
        time.sleep(max(FRAME_SECONDS - wall_times[-1], 0))
    median, p95, maximum = np.percentile(wall_times, (50, 95, 100)) * 1000
    cpu_p95 = np.percentile(cpu_times, 95) * 1000
    print(f"{name:<22} median {median:5.1f} ms, 95% {p95:5.1f}, worst {maximum:5.1f}; 95% in CPU time {cpu_p95:5.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--streets", help="a PMTiles archive of Monaco, over which to pan and zoom too")
    arguments = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    apply_theme(application, LIGHT_THEME)
    thumbnails = [QPixmap(256, 192) for _ in range(500)]
    for hue, thumbnail in enumerate(thumbnails):
        thumbnail.fill(QColor.fromHsv(hue % 360, 120, 200))
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, GEOTAGGER_HOME=home), open_library() as library:
        view = MapView(library)
        view.resize(1280, 720)
        view.set_thumbnails(lambda photo_id: thumbnails[photo_id % len(thumbnails)])
        view.set_listing(create_photos(arguments.photos, library), lambda _: {})
        view.show()
        x, y = project_to_mercator(*CENTER).tolist()
        for zoom in (3, 6, 9, 13):
            view.set_viewport(view.target_viewport.replace_clamped(x=x, y=y, zoom=zoom))
            view.grab()
            while get_running_jobs():
                application.processEvents()
                time.sleep(0.01)
            measure_frames(
                f"panning at zoom {zoom}", application, lambda _: view.set_viewport(view.viewport.pan_by(9, 2))
            )
        view.set_viewport(view.target_viewport.replace_clamped(x=x, y=y, zoom=4))
        measure_frames("zooming", application, lambda frame: view.zoom_by(0.5) if frame % 7 == 0 else None)
        if arguments.streets:
            library.offline_maps.add(arguments.streets)
            view.basemap_layer.reload_installed_maps()
            x, y = project_to_mercator(*MONACO).tolist()
            for zoom in (15, 16, 17, 18):
                view.set_viewport(view.target_viewport.replace_clamped(x=x, y=y, zoom=zoom))
                measure_frames(
                    f"streets at zoom {zoom}", application, lambda _: view.set_viewport(view.viewport.pan_by(3, -2))
                )
        stop_jobs()


if __name__ == "__main__":
    main()
