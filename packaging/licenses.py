"""Collect the licences of everything in a bundle. A file that cannot be traced to its package stops the build."""

import csv
import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution, distributions
from pathlib import Path

PACKAGING_DIRECTORY = Path(__file__).parent
NATIVE_LIBRARIES = PACKAGING_DIRECTORY / "native-libraries.csv"
STANDARD_TEXTS = ("GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3", "Apache-2.0", "MPL-2.0")
LICENSE_FILE_PATTERN = re.compile(r"licen[cs]e|copying|notice|third.?party", re.IGNORECASE)
PREFACE = """# Licences of this bundle

Geotagger Desktop's own source is under the MIT licence. This bundle also holds the x264 and x265 codecs, which are
under the GNU GPL, so the bundle as a whole is under the GNU General Public License, version 3 or later. Each part
keeps its own licence. The texts are in the folders beside this file, which the build generates.

The data in the world pack and the sample album is credited in CREDITS.md. tzfpy holds time zone borders from
OpenStreetMap, under the ODbL 1.0. Qt lists the code that it includes at
https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""


def collect_licenses(sources, output_directory):
    """Write the licence list and the licence texts for the files at `sources` into `output_directory`."""
    shutil.rmtree(output_directory, ignore_errors=True)
    shutil.copytree(PACKAGING_DIRECTORY / "notices", output_directory / "standard")
    owners = {
        os.path.realpath(package.locate_file(file)): package
        for package in distributions()
        for file in package.files or ()
    }
    packages, native_libraries, system_files = {"pyinstaller": distribution("pyinstaller")}, {}, []
    for source in map(os.path.realpath, filter(None, sources)):
        if owner := owners.get(source):
            packages[owner.name.lower()] = owner
            if re.search(r"\.libs$|\.dylibs$|[/\\](Qt[/\\]lib|libs)$", os.path.dirname(source)):
                native_libraries.setdefault(_find_native_library(source), set()).add(owner.name)
        elif not _is_python_file(source) and not source.startswith(str(output_directory.parent)):
            system_files.append(source)
    package_rows = [
        _collect_python_license(output_directory),
        *(_collect_package_license(packages[name], output_directory) for name in sorted(packages)),
    ]
    library_rows = [
        (name, ", ".join(sorted(users)), license_name)
        for (name, license_name), users in sorted(native_libraries.items())
    ]
    tables = (
        _format_table("Python and its packages", ("package", "version", "licence"), package_rows),
        _format_table("Libraries inside those packages", ("library", "in", "licence"), library_rows),
        _format_table(
            "Libraries of the building system",
            ("package", "version", "licences named"),
            _collect_system_licenses(system_files, output_directory),
        ),
    )
    (output_directory / "README.md").write_text("\n".join((PREFACE, *tables)), encoding="utf-8")
    shutil.copy(PACKAGING_DIRECTORY.parent / "docs" / "credits.md", output_directory / "CREDITS.md")
    if sys.platform == "linux":
        for name in STANDARD_TEXTS:
            shutil.copy(f"/usr/share/common-licenses/{name}", output_directory / "standard")


def _is_python_file(source):
    return source.startswith(os.path.realpath(sysconfig.get_path("stdlib"))) or "python" in Path(source).name.lower()


def _collect_python_license(output_directory):
    for directory in (sysconfig.get_path("stdlib"), sys.base_prefix):
        for text in Path(directory).glob("LICENSE.txt"):
            shutil.copy(text, output_directory / "standard" / "Python")
    return "Python", platform.python_version(), "PSF-2.0"


def _collect_package_license(package, output_directory):
    for file in package.files:
        if LICENSE_FILE_PATTERN.search(str(file)) and file.suffix not in (".py", ".pyc"):
            target = output_directory / package.name / "-".join(file.parts[1:])
            target.parent.mkdir(exist_ok=True)
            shutil.copy(package.locate_file(file), target)
    metadata = package.metadata
    classifiers = [
        line.split(" :: ")[-1] for line in metadata.get_all("Classifier", ()) if line.startswith("License ::")
    ]
    license_field = metadata.get("License", "")
    license_name = (
        metadata.get("License-Expression") or (len(license_field) < 200 and license_field) or "; ".join(classifiers)
    )
    if not license_name and not (output_directory / package.name).exists():
        sys.exit(f"{package.name} states no licence")
    return package.name, package.version, license_name or f"see {package.name}/"


def _find_native_library(source):
    with open(NATIVE_LIBRARIES, encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            if re.match(rf"(lib)?({row['files']})", Path(source).name, re.IGNORECASE):
                return row["library"], row["licence"]
    sys.exit(f"{source}: find its licence and add it to {NATIVE_LIBRARIES.name}")


def _collect_system_licenses(sources, output_directory):
    if sys.platform != "linux":
        return [(Path(source).name, "", "the system's") for source in sorted(set(sources))]
    rows = []
    for package in sorted({_query_dpkg("-S", f"*/{Path(source).name}").split(":")[0] for source in set(sources)}):
        text = Path(f"/usr/share/doc/{package}/copyright").read_text(encoding="utf-8")
        (output_directory / package).mkdir(exist_ok=True)
        (output_directory / package / "copyright").write_text(text, encoding="utf-8")
        declared_names = list(dict.fromkeys(re.findall(r"^License: *(\S.*)", text, re.MULTILINE)))
        license_names = "; ".join(declared_names) if 0 < len(declared_names) <= 4 else f"see {package}/copyright"
        rows.append((package, _query_dpkg("-W", "-f=${Version}", package), license_names))
    return rows


def _query_dpkg(*arguments):
    return subprocess.run(["dpkg-query", *arguments], capture_output=True, text=True, check=True).stdout


def _format_table(title, headers, rows):
    lines = [f"| {' | '.join(' '.join(cell.split()) for cell in row)} |" for row in (headers, ("---",) * 3, *rows)]
    return "\n".join([f"## {title}", "", *lines, ""])
