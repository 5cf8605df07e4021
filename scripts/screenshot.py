"""Create the manual's screenshot of the window, from the sample album.

    python scripts/screenshot.py

It needs the encoder (`geotagger encoder`), and uses the Inter font if that is installed.
"""

import os
import tempfile
import time
from pathlib import Path

from PIL import ImageQt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from geotagger_desktop import open_library
from geotagger_desktop.gui.app import show_window
from geotagger_desktop.gui.jobs import get_running_jobs, stop_jobs
from geotagger_desktop.gui.map.pane import get_route
from geotagger_desktop.gui.settings import Appearance, update_window_settings

OUTPUT_PATH = Path(__file__).parents[1] / "docs" / "images" / "window.png"


def wait_until_idle(idle_seconds=0.5):
    """Process events until no job has run for `idle_seconds`."""
    last_busy_time = time.monotonic()
    while time.monotonic() < last_busy_time + idle_seconds:
        QApplication.processEvents()
        time.sleep(0.01)
        if get_running_jobs():
            last_busy_time = time.monotonic()


def capture_window(application, library):
    """Return an image of the window, with the first stop selected and all stops on the map."""
    update_window_settings(library, appearance=Appearance.LIGHT, row_heights=(400, 380))
    window = show_window(application, library, library.install_sample_album())
    window.resize(1300, 880)
    wait_until_idle()
    session = window.page.session
    window.page.page_actions.next_stop.trigger()
    wait_until_idle()
    window.page.map_pane.map_view.fit_points(get_route(session.filter_model.listing))
    wait_until_idle()
    image = ImageQt.fromqpixmap(window.grab()).convert("RGB")
    stop_jobs()
    return image


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GEOTAGGER_HOME=home, QT_QPA_PLATFORM="offscreen")
        application = QApplication([])
        application.setFont(QFont("Inter", 10))
        with open_library(offline=True) as library:
            if not library.encoder.is_installed():
                raise SystemExit("The encoder is not downloaded.")
            image = capture_window(application, library)
    # Quantising each channel to a fifth of its levels is invisible and compresses much better.
    image.point(lambda level: round(level / 5) * 5).save(OUTPUT_PATH, optimize=True)
    print(f"{OUTPUT_PATH}: {OUTPUT_PATH.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
