"""Downloads the open data for the world pack by package name into a data directory."""

import csv
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapefile
import shapely

from geotagger_desktop.model.arrays import FloatArray

LISTS_DIRECTORY = Path(__file__).with_name("lists")
RESOURCES = Path(__file__).parents[2] / "resources"

GEONAMES_CREDIT = "Places: GeoNames (geonames.org), CC BY 4.0"
NATURAL_EARTH_CREDIT = (
    "Outlines, roads, relief and natural features: Natural Earth (naturalearthdata.com), public domain"
)
OPENSTREETMAP_CREDIT = (
    "Coasts and waters: © OpenStreetMap contributors, ODbL 1.0, by way of roaring-landmask and geo-maps"
)
GSHHG_CREDIT = "Shores of harbours and lagoons: GSHHG (Paul Wessel and Walter H. F. Smith), LGPL 3.0 or later"
BLUE_MARBLE_CREDIT = "Colours of the land: after Blue Marble Next Generation (NASA Earth Observatory), public domain"
GEOCLIP_CREDIT = "Photo density: counted from the position gallery of GeoCLIP (Vivanco, Nayak and Shah), MIT"


class Sources:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.absolute()

    def fetch_pypi(self, name: str, version: str) -> Path:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", f"{name}=={version}"]
        return self._fetch_package(f"{name}-{version}", command)

    def fetch_npm(self, name: str, version: str) -> Path:
        return (
            self._fetch_package(f"{Path(name).name}-{version}", ["npm", "pack", "--silent", f"{name}@{version}"])
            / "package"
        )

    def fetch_conda(self, name: str, version: str) -> Path:
        command = ["micromamba", "create", "-yq", "--no-deps", "-p", "./env", "-c", "conda-forge", f"{name}={version}"]
        return self._fetch_package(f"{name}-{version}", command) / "env"

    def fetch_debian(self, name: str) -> Path:
        return self._fetch_package(name, ["apt-get", "download", "-qq", name])

    def read_natural_earth(self, name: str) -> Iterator[tuple[dict[str, Any], shapely.Geometry]]:
        """Yield each record of the Natural Earth file `name`, with lowercase keys, and its shape."""
        [path] = self.fetch_conda("cartopy_offlinedata", "0.25.0").rglob(f"ne_{name}.shp")
        with shapefile.Reader(path) as reader:
            for shape_record in reader.iterShapeRecords():
                if shape_record.shape.points:
                    record = {key.lower(): value for key, value in shape_record.record.as_dict().items()}
                    yield record, shapely.geometry.shape(shape_record.shape)

    def read_photo_positions(self) -> tuple[FloatArray, FloatArray]:
        path = self.fetch_pypi("geoclip", "1.3.0") / "geoclip/model/gps_gallery/coordinates_100K.csv"
        lats, lons = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
        return lats, lons

    def _fetch_package(self, name: str, command: list[str]) -> Path:
        """Run `command` in the subdirectory `name` unless it has completed before, and unpack the download."""
        package_directory = self.directory / name
        if not (package_directory / ".complete").exists():
            package_directory.mkdir(parents=True, exist_ok=True)
            subprocess.run(command, cwd=package_directory, check=True)
            for wheel in package_directory.glob("*.whl"):
                zipfile.ZipFile(wheel).extractall(package_directory)
            for archive in package_directory.glob("*.tgz"):
                with tarfile.open(archive) as tar_file:
                    tar_file.extractall(package_directory, filter="data")
            for package in package_directory.glob("*.deb"):
                subprocess.run(["dpkg", "--extract", package, package_directory], check=True)
            (package_directory / ".complete").touch()
        return package_directory


def read_list(pattern: str) -> Iterator[dict[str, str]]:
    """Yield the rows of the model-written CSV files that match `pattern`. Lines that start with # are comments."""
    for path in sorted(LISTS_DIRECTORY.glob(pattern)):
        lines = path.read_text(encoding="utf-8").splitlines()
        yield from csv.DictReader((line for line in lines if not line.startswith("#")), restval="")


def split_cell(cell: str | None) -> list[str]:
    return [part.strip() for part in (cell or "").split("|") if part.strip()]
