"""The accuracy of estimates, the calibration of their radii, and the contribution of each kind of evidence."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime, time, timedelta
from pathlib import Path

from locating_cases import (
    LIMITS_KM,
    ROOT,
    EstimateError,
    create_photo,
    measure_error,
    open_empty_library,
    parse_position,
    print_report,
)
from measuring_data import load_embeddings, parse_arguments, read_rows

from geotagger_desktop.media.tracks.reading import read_track
from geotagger_desktop.model.arrays import EMBEDDING, Descriptors, FloatArray
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.track import Track
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.locator_factory import create_locator

KEYWORD_LIMITS_KM = (1, 10, 100, 500, 1000)
CLOCK_ERRORS = (60, -60, -407, 180, 22)
COORDINATES = re.compile(r"geo:?(lat|lon)", re.IGNORECASE)
TIME, TEXT, PIXELS = EvidenceKind.TIME, EvidenceKind.TEXT, EvidenceKind.PIXELS

type Row = dict[str, str]
type Case = tuple[Photo, Row]


class AccuracyBenchmark:
    def __init__(self, library: ServiceContext, data: Path, vectors: dict[str, FloatArray]) -> None:
        self._library = library
        self._data = data
        self._vectors = {Path(file).name: vector for file, vector in vectors.items()}
        self._flickr = [row for row in read_rows(data / "flickr/manifest.csv") if not row["source_id"]]
        owners = defaultdict(list)
        for row in sorted(self._flickr, key=_parse_capture_time):
            owners[row["owner"]].append(row)
        self.by_owner: list[list[Row]] = list(owners.values())
        self.walks = {
            path.parent: sorted(
                (row for row in read_rows(path) if row["lat"] and _parse_capture_time(row).time() != time()),
                key=_parse_capture_time,
            )
            for path in sorted(data.glob("trips/*/manifest.csv"))
        }

    def measure_single_photos(self) -> list[EstimateError]:
        return self._locate_cases([(create_photo(is_isolated=True), row) for row in self._flickr], [TIME, PIXELS])

    def measure_undated(self, mixed: bool) -> list[EstimateError]:
        """Locate undated photos in one directory per owner or, if `mixed`, in one for all."""
        directories = [self._flickr] if mixed else self.by_owner
        return [
            result
            for rows in directories
            for result in self._locate_cases([(create_photo(), row) for row in rows], [TIME, PIXELS])
        ]

    def measure_keywords(self) -> list[EstimateError]:
        rows = read_rows(self._data / "keywords.csv")
        return self._locate_cases(
            [(create_photo(keywords=_parse_tags(row), is_isolated=True), row) for row in rows], [TEXT]
        )

    def measure_albums(self, evidence_kinds: Collection[EvidenceKind], gps_interval: int = 0) -> list[EstimateError]:
        """Locate one album per owner, in which every `gps_interval`-th photo keeps its GPS."""
        results = []
        for rows in self.by_owner:
            has_gps = [gps_interval and index % gps_interval == gps_interval // 2 for index in range(len(rows))]
            cases = [
                (
                    create_photo(
                        _parse_capture_time(row), parse_position(row) if gps else (), keywords=_parse_tags(row)
                    ),
                    row,
                )
                for row, gps in zip(rows, has_gps, strict=True)
            ]
            results += self._locate_cases(cases, evidence_kinds)
        return results

    def measure_trips(self, gps_interval: int, clock_error: timedelta = timedelta()) -> list[EstimateError]:
        """Locate walks on which a phone took every `gps_interval`-th photo; with 0 there is only the track."""
        results = []
        for directory, rows in self.walks.items():
            tracks = [] if gps_interval else [read_track(path) for path in directory.glob("*.gpx")]
            if gps_interval or tracks:
                results += self._locate_cases(
                    list(_assign_cameras(rows, gps_interval, clock_error)), list(EvidenceKind), tracks
                )
        return results

    def measure_with_references(self, albums: Iterable[tuple[Sequence[Row], Sequence[Row]]]) -> list[EstimateError]:
        """Locate the second rows of each pair, with the first as the user's reference photos."""
        results = []
        for reference_rows, rows in albums:
            references = [(create_photo(_parse_capture_time(row), parse_position(row)), row) for row in reference_rows]
            with open_empty_library() as library:
                library.user_references.update_photos(
                    [photo for photo, _ in references], self._get_descriptors(references)
                )
                results += self._locate_cases(
                    [(create_photo(_parse_capture_time(row)), row) for row in rows], [TIME, PIXELS], (), library
                )
        return results

    def _get_descriptors(self, cases: Sequence[Case]) -> dict[PhotoId, Descriptors]:
        return {photo.id: {EMBEDDING: self._vectors[row["file"]]} for photo, row in cases if "file" in row}

    def _locate_cases(
        self,
        cases: Sequence[Case],
        evidence_kinds: Collection[EvidenceKind],
        tracks: Sequence[Track] = (),
        library: ServiceContext | None = None,
    ) -> list[EstimateError]:
        locator = create_locator(library or self._library, ROOT, tracks, evidence_kinds)
        result = locator.locate([photo for photo, _ in cases], self._get_descriptors(cases), (), {})
        return [
            measure_error(result.estimates.get(photo.id), parse_position(row))
            for photo, row in cases
            if not photo.metadata.location
        ]


def _parse_capture_time(row: Row) -> datetime:
    return datetime.fromisoformat(row["taken"])


def _parse_tags(row: Row) -> list[str]:
    return [tag for tag in row["tags"].split("|") if tag and not COORDINATES.match(tag)]


def _assign_cameras(rows: Sequence[Row], gps_interval: int, clock_error: timedelta) -> Iterator[Case]:
    for index, row in enumerate(rows):
        capture_time = _parse_capture_time(row)
        on_phone = gps_interval and index % gps_interval == 0
        yield (
            create_photo(capture_time, parse_position(row), "Phone")
            if on_phone
            else create_photo(capture_time + clock_error),
            row,
        )


def main() -> None:
    options = parse_arguments(__doc__)
    with open_empty_library() as library:
        benchmark = AccuracyBenchmark(library, options.data, load_embeddings(options.data, options.embeddings))
        print(f"Within {LIMITS_KM} km; for keywords alone {KEYWORD_LIMITS_KM} km")
        print_report("keywords alone", benchmark.measure_keywords(), KEYWORD_LIMITS_KM)
        print_report("single photos", benchmark.measure_single_photos())
        print_report("no times: a folder an owner", benchmark.measure_undated(mixed=False))
        print_report("no times: one folder for all", benchmark.measure_undated(mixed=True))
        for evidence_kinds in ([TIME, PIXELS], [TIME, TEXT], [TIME, TEXT, PIXELS]):
            print_report(f"albums: {', '.join(evidence_kinds)}", benchmark.measure_albums(evidence_kinds))
        for evidence_kinds in ([TIME], [TIME, PIXELS], [TIME, TEXT, PIXELS]):
            print_report(
                f"GPS on 1 in 5: {', '.join(evidence_kinds)}", benchmark.measure_albums(evidence_kinds, gps_interval=5)
            )
        halves = [(rows[::2], rows[1::2]) for rows in benchmark.by_owner if len(rows) > 1]
        print_report("albums: 1 in 2", benchmark.measure_with_references(((), rows) for _, rows in halves))
        print_report("albums: 1 in 2, the rest are mine", benchmark.measure_with_references(halves))
        walks = [rows for rows in benchmark.walks.values() if rows]
        others = [([row for other in walks if other is not rows for row in other], rows) for rows in walks]
        print_report("trips: pixels", benchmark.measure_with_references(((), rows) for rows in walks))
        print_report("trips: pixels, the others are mine", benchmark.measure_with_references(others))
        print_report("trips: phone took 1 in 2", benchmark.measure_trips(2))
        print_report("trips: phone took 1 in 10", benchmark.measure_trips(10))
        for gps_interval in (2, 10, 25):
            wrong_clock_results = [
                result
                for error in CLOCK_ERRORS
                for result in benchmark.measure_trips(gps_interval, timedelta(minutes=error))
            ]
            print_report(f"trips: 1 in {gps_interval}, wrong clocks", wrong_clock_results)
        print_report("trips: track", benchmark.measure_trips(0))


if __name__ == "__main__":
    main()
