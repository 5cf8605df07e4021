"""Conversion of the measuring data to photos in memory, for the geolocation benchmarks."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.estimates import LocationEstimate
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo, MediaFile, MediaKind, Photo, PhotoId
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.util.app_directories import AppDirectories

ROOT = Path("/photos")
NO_ESTIMATE_ERROR_KM = 20_015.0
LIMITS_KM = (1, 25, 200, 750, 2500)
ACCEPTANCE_RADII_KM = (0.1, 1, 5, 25, 200, 1000)
_ids = count()


class EstimateError(NamedTuple):
    error_km: float
    radius_km: float
    radius_95_km: float


@contextmanager
def open_empty_library() -> Iterator[ServiceContext]:
    with (
        tempfile.TemporaryDirectory() as directory,
        ServiceContext(AppDirectories(*(Path(directory, name) for name in "abc"))) as library,
    ):
        yield library


def parse_position(row: dict[str, str]) -> tuple[float, float]:
    return float(row["lat"]), float(row["lon"])


def create_photo(
    capture_time: datetime | None = None,
    gps: Sequence[float] = (),
    camera: str = "Camera",
    keywords: Sequence[str] = (),
    is_isolated: bool = False,
) -> Photo:
    """Return a photo under `ROOT`, in a directory of its own if `is_isolated`."""
    index = next(_ids)
    location = Location(*gps, LocationOrigin.MEASURED) if gps else None
    metadata = Metadata(location, capture_time and CaptureTime(capture_time), tuple((keyword,) for keyword in keywords))
    path = ROOT / (str(index) if is_isolated else "") / f"{index}.jpg"
    return Photo(PhotoId(index), (MediaFile(path, FileInfo(str(index), MediaKind.IMAGE, metadata, camera)),), metadata)


def measure_error(estimate: LocationEstimate | None, true_position: Sequence[float]) -> EstimateError:
    if not estimate:
        return EstimateError(NO_ESTIMATE_ERROR_KM, np.inf, np.inf)
    return EstimateError(
        float(compute_distance_km(*estimate.location.point, *true_position)),
        estimate.location.radius_km,
        estimate.radius_95_km,
    )


def print_report(name: str, results: Sequence[EstimateError], limits: Sequence[float] = LIMITS_KM) -> None:
    errors, radii, radii_95 = np.array(results).T
    has_estimate = np.isfinite(radii)
    within = " / ".join(f"{100 * np.mean(errors <= km):.1f}" for km in limits)
    narrowest_errors = errors[np.argsort(radii, kind="stable")[: len(errors) // 4]]
    accepted = " ".join(
        f"{km}:{np.sum((radii_95 <= km) & (errors > km))}/{np.sum(radii_95 <= km)}" for km in ACCEPTANCE_RADII_KM
    )
    coverage, coverage_95 = (np.mean((errors <= km)[has_estimate]) for km in (radii, radii_95))
    print(
        f"{name:36} {within}%; median {np.median(errors):.3f} km; radius holds {coverage:.0%}, 95% distance"
        f" {coverage_95:.0%}; surest quarter {np.mean(narrowest_errors <= 200):.0%}; beyond/accepted by km {accepted}"
    )
