"""The bundle's entry point."""

import os
import sys

from geotagger_desktop.cli.main import main


def restore_environment():
    """Remove the bundle's library paths, so that programs that the window opens load the system's libraries."""
    for name in ("LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"):
        os.environ.pop(name, None)
    if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
        os.environ["LD_LIBRARY_PATH"] = original
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # Worker processes set the paths again.


if __name__ == "__main__":
    if sys.platform == "linux":
        restore_environment()
    main()
