# The PyInstaller spec for all three systems. build.py runs it.

import re
import runpy
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs

APPLICATION_NAME = "Geotagger Desktop"
PACKAGING_DIRECTORY = Path(SPECPATH)
PROJECT = distribution("geotagger-desktop")
# Commands are imported by name, which PyInstaller cannot detect, so every module is listed. Imports that
# `__lazy_modules__` defers are ordinary import statements, which it does detect.
MODULES = [
    ".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in PROJECT.files if file.suffix == ".py"
]
# openvino.tools sends telemetry when it is imported.
EXCLUDED_MODULES = ["openvino.tools", "openvino_telemetry", "tkinter", "readline", "setuptools", "PySide6.QtNetwork"]
EXCLUDED_FILES = re.compile(
    r"openvino_(?!ir_)\w+_frontend|py_\w+_frontend|npu_plugin"  # The encoder's graph is built in code.
    r"|libqgtk3|libqeglfs|egldeviceintegrations|EglF[Ss]|libQt6Network|libqvnc|libqlinuxfb|libqminimalegl|libqvkkhrdisplay"
    r"|plugins.generic|VirtualKeyboard|libqpdf|Qt.translations|cv2.data.haarcascade"
    r"|libstdc\+\+\.so|libgcc_s\.so"  # The system's are as new or newer, and its graphics drivers need those.
)

analysis = Analysis(
    [str(PACKAGING_DIRECTORY / "launch.py")],
    # OpenVINO loads its device plug-ins by name.
    binaries=collect_dynamic_libs(
        "openvino", search_patterns=["*_plugin.*", "*openvino_ir_*", "*tbb*.so.*", "tbb*.dll"]
    ),
    datas=[*collect_data_files("geotagger_desktop"), *collect_data_files("geotagger_resources")],
    hiddenimports=[*MODULES, "tzdata"],
    excludes=EXCLUDED_MODULES,
)


def filter_binaries(binaries):
    """Return `binaries` without the excluded files and, on Linux, without system libraries that only those need."""
    included = [entry for entry in binaries if not EXCLUDED_FILES.search(entry[0] + entry[1])]
    if sys.platform != "linux":
        return included
    from PyInstaller.depend.bindepend import get_imports

    system_libraries = {
        entry for entry in included if entry[1].startswith(("/lib", "/usr/lib")) and "python" not in entry[1]
    }
    package_binaries = [entry for entry in included if entry not in system_libraries]
    dependency_names = {
        name for _, source, kind in package_binaries if kind != "SYMLINK" for name, _ in get_imports(source)
    }
    return [*package_binaries, *(entry for entry in system_libraries if entry[0] in dependency_names)]


def render_icon():
    """Render the icon as a PNG, which PyInstaller converts to the platform's format, and return its path."""
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    reader, png = QImageReader(str(PROJECT.locate_file("geotagger_resources/icons/app.svg"))), f"{workpath}/icon.png"
    reader.setScaledSize(QSize(1024, 1024))
    reader.read().save(png)
    return png


binaries, datas = (
    filter_binaries(analysis.binaries),
    [entry for entry in analysis.datas if not EXCLUDED_FILES.search(entry[0] + entry[1])],
)
license_directory = Path(workpath, "licences")
sources = [source for _, source, kind in (*analysis.pure, *binaries, *datas) if kind != "SYMLINK" and source != "-"]
runpy.run_path(PACKAGING_DIRECTORY / "licenses.py")["collect_licenses"](sources, license_directory)

archive = PYZ(analysis.pure)
executables = [EXE(archive, analysis.scripts, exclude_binaries=True, name="geotagger", upx=False)]
if sys.platform != "linux":  # There a program has a console or has none, so the window needs one of its own.
    executables.append(
        EXE(archive, analysis.scripts, exclude_binaries=True, name=APPLICATION_NAME, console=False, icon=render_icon())
    )
bundle = COLLECT(*executables, binaries, datas, name="geotagger-desktop", upx=False)
shutil.copytree(license_directory, Path(bundle.name, "licences"))
if sys.platform == "darwin":
    info_plist = {"CFBundleExecutable": APPLICATION_NAME, "LSBackgroundOnly": False}
    application = BUNDLE(
        bundle, name=f"{APPLICATION_NAME}.app", version=PROJECT.version, icon=render_icon(), info_plist=info_plist
    )
    shutil.copytree(license_directory, Path(application.name, "Contents", "Resources", "licences"))
