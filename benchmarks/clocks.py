"""The effect of a wrong clock on sparse walks, and how often a right clock is corrected by mistake.

Each day of a trip is one of the recorded walks, started up to 2 hours earlier or later and thinned to 10 to 20 photos.
A phone with GPS took a random half of them. Pixels are not used.
A partner's days are drawn independently and moved by some hours.
"""

import argparse
from collections.abc import Iterator, Sequence
from copy import replace
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
from locating_cases import ROOT, create_photo, measure_error, open_empty_library, parse_position
from measuring_data import read_rows

from geotagger_desktop.geolocation.evidence_provider import WorldModels
from geotagger_desktop.geolocation.locator import Locator
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.photo import Exposure, Photo
from geotagger_desktop.services.locator_factory import create_world_models

FIRST_DAY = datetime(2016, 11, 7)
MIN_WALK_SIZE = 40
CLOCK_ERROR_MINUTES = (60, -60, -407, 180, 547, -120, 720, -93)
SCHEDULE_MINUTES = (0, 120, -120, 240, 360)
TRIP_COUNT, PARTNER_TRIP_COUNT = 16, 100
DAYLIGHT_HOURS = range(7, 18)
DAYLIGHT_EXPOSURE = Exposure(1 / 500, 5.6, 100)
"""The recorded walks have no exposure values. Every second daytime photo gets this one, in the rows that say so."""

type Row = dict[str, str]


class ClockBenchmark:
    def __init__(self, models: WorldModels, data_directory: Path, photos_per_day: tuple[int, int]) -> None:
        self._models, self._photos_per_day = models, photos_per_day
        walks = (
            [row for row in read_rows(path) if row["lat"] and not row["taken"].endswith("00:00:00")]
            for path in sorted(data_directory.glob("trips/*/manifest.csv"))
        )
        self._walks = [rows for rows in walks if len(rows) >= MIN_WALK_SIZE]

    def measure_errors(self, day_count: int, *, is_wrong: bool, has_exposure: bool = False) -> str:
        errors, residual_minutes = [], []
        for seed in range(TRIP_COUNT):
            clock_error = timedelta(minutes=CLOCK_ERROR_MINUTES[seed % len(CLOCK_ERROR_MINUTES)] * is_wrong)
            cases = self._create_cases(list(self._draw_days(seed, day_count)), clock_error, has_exposure)
            result = self._create_locator().locate([photo for photo, _ in cases], {}, (), {})
            errors += [
                measure_error(result.estimates.get(photo.id), parse_position(row))
                for photo, row in cases
                if not photo.metadata.location
            ]
            if shifts := [correction.shift for correction in result.clock_corrections]:
                residual_minutes.append(max(abs(shift + clock_error) for shift in shifts) // timedelta(minutes=1))
        errors_km, _, radii_95_km = np.array(errors).T
        return (
            f"median {1000 * np.median(errors_km):.0f} m; 95% radius holds {np.mean(errors_km <= radii_95_km):.0%}; "
            f"of {TRIP_COUNT} clocks {len(residual_minutes)} corrected, minutes left {sorted(residual_minutes)}"
        )

    def count_shifted_partners(self, day_count: int) -> int:
        shifted_count = 0
        for seed in range(PARTNER_TRIP_COUNT):
            delay = timedelta(minutes=SCHEDULE_MINUTES[seed % len(SCHEDULE_MINUTES)])
            phone_days = self._draw_days(seed, day_count, self._walks[:1] if seed % 2 else self._walks[1:])
            partner_days = self._draw_days(seed + 1000, day_count, self._walks[1:] if seed % 2 else self._walks[:1])
            shots = [shot for shot in phone_days if shot[2]]
            shots += [(taken + delay, row, False) for taken, row, is_phone in partner_days if not is_phone]
            cases = self._create_cases(shots, timedelta(), has_exposure=True)
            photos = [photo for photo, _ in cases]
            shifted_count += bool(self._create_locator().find_clock_corrections(photos, {}, ()))
        return shifted_count

    def _draw_days(
        self, seed: int, day_count: int, walks: Sequence[Sequence[Row]] = ()
    ) -> Iterator[tuple[datetime, Row, bool]]:
        """Yield the true time and the row of each photo, and whether the phone took it."""
        generator, walks = np.random.default_rng(seed), walks or self._walks
        for day in range(day_count):
            rows, start = walks[(seed + day) % len(walks)], FIRST_DAY + timedelta(day, generator.uniform(-7200, 7200))
            for rank, index in enumerate(
                generator.permutation(len(rows))[: generator.integers(*self._photos_per_day, endpoint=True)]
            ):
                taken = datetime.fromisoformat(rows[index]["taken"])
                yield start + (taken - datetime.combine(taken, time())), rows[index], rank % 2 == 0

    def _create_cases(
        self, shots: Sequence[tuple[datetime, Row, bool]], camera_shift: timedelta, has_exposure: bool
    ) -> list[tuple[Photo, Row]]:
        cases = []
        for true_time, row, is_phone in shots:
            photo = (
                create_photo(true_time, parse_position(row), "Phone")
                if is_phone
                else create_photo(true_time + camera_shift)
            )
            if has_exposure and len(cases) % 4 < 2 and true_time.hour in DAYLIGHT_HOURS:
                file = photo.files[0]
                photo = replace(photo, files=(replace(file, info=replace(file.info, exposure=DAYLIGHT_EXPOSURE)),))
            cases.append((photo, row))
        return cases

    def _create_locator(self) -> Locator:
        return Locator(self._models, (), ROOT, (), [EvidenceKind.TIME])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that holds trips/")
    parser.add_argument("--photos-per-day", type=int, nargs=2, default=(10, 20), metavar=("MIN", "MAX"))
    options = parser.parse_args()
    with open_empty_library() as context:
        benchmark = ClockBenchmark(create_world_models(context), options.data, options.photos_per_day)
        for days in (1, 3, 7):
            print(f"{days} days, right clock: {benchmark.measure_errors(days, is_wrong=False)}")
            print(f"{days} days, wrong clock: {benchmark.measure_errors(days, is_wrong=True)}")
            print(f"{days} days, with exposures: {benchmark.measure_errors(days, is_wrong=True, has_exposure=True)}")
            print(f"{days} days, partners shifted: {benchmark.count_shifted_partners(days)} of {PARTNER_TRIP_COUNT}")


if __name__ == "__main__":
    main()
