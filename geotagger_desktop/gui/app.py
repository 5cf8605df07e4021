"""Application start-up and shutdown."""

__lazy_modules__ = ["geotagger_desktop.gui.shell.main_window"]

import logging
import os
import signal
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from geotagger_desktop import PhotoLibrary, open_library
from geotagger_desktop.gui.allocator import limit_malloc_arenas
from geotagger_desktop.gui.jobs import stop_jobs
from geotagger_desktop.gui.shell.appearance import apply_appearance
from geotagger_desktop.gui.shell.main_window import MainWindow
from geotagger_desktop.gui.widgets.factories import show_message
from geotagger_desktop.gui.widgets.icons import get_application_icon

SHUTDOWN_TIMEOUT_SECONDS = 3

logger = logging.getLogger(__name__)


def run_application(directory: Path | None) -> int:
    """Show the window, run the event loop, and return the exit code."""
    application = create_application()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The event loop would ignore Ctrl+C. Pending edits are stored.
    # Qt passes an exception in a slot or an event handler to this hook, and continues.
    sys.excepthook = lambda _type, error, _traceback: logger.error("Uncaught exception in the window", exc_info=error)
    with open_library() as library:
        window = show_window(application, library, directory)
        exit_code = application.exec()
        window.hide()
        if window.page:
            window.page.session.close()
        if not stop_jobs(SHUTDOWN_TIMEOUT_SECONDS):
            os._exit(exit_code)  # Every store is crash-safe, and the window stays open until a save has finished.
    return exit_code


def create_application() -> QApplication:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Read when numpy loads. Idle BLAS threads busy-wait.
    limit_malloc_arenas()
    return QApplication(sys.argv[:1])


def show_window(application: QApplication, library: PhotoLibrary, directory: Path | None) -> MainWindow:
    """Create and show the main window. Without `directory` it shows the library or the welcome page."""
    if directory:
        library.images.warm_up()
    application.setApplicationName("Geotagger")
    application.setDesktopFileName("geotagger-desktop")
    application.setWindowIcon(get_application_icon())
    application.setStyle("Fusion")
    apply_appearance(library)
    window = MainWindow(library, directory)
    application.styleHints().colorSchemeChanged.connect(window.update_appearance)
    window.show()
    if notice := library.get_recovery_notice():
        show_message(window, "Your settings were restored", notice)
    return window
