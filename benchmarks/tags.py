"""Measure the quality and the speed of tag suggestions from stored embeddings, without decoding any photo."""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import replace
from datetime import datetime, timedelta
from itertools import count, cycle, groupby, islice
from operator import itemgetter
from pathlib import Path

import msgspec
from measuring_data import load_embeddings, parse_arguments, read_rows

from geotagger_desktop.catalog.files import FileRecord, put_files
from geotagger_desktop.model.arrays import EMBEDDING, Descriptors, FloatArray
from geotagger_desktop.model.capture_time import CaptureTime
from geotagger_desktop.model.edits import AddTags
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import FileInfo, MediaKind, Photo, PhotoId
from geotagger_desktop.model.suggestion import TagKind, TagSuggestion
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.scope import Scope, ScopeOptions
from geotagger_desktop.services.tagging import TaggingService
from geotagger_desktop.util.app_directories import AppDirectories
from geotagger_desktop.workspace import Workspace

TAG_ALIASES = {
    **dict.fromkeys(("usa", "unitedstatesofamerica"), "unitedstates"),
    **dict.fromkeys(("nyc", "newyorkcity"), "newyork"),
    **dict.fromkeys(("holland", "thenetherlands"), "netherlands"),
    "uk": "unitedkingdom",
}
SCENE_TAGS = {
    "desert": {"desert", "sanddune"},
    "mountains": {"mountain"},
    "sea": {"sea", "coast", "beach"},
    "sunset": {"sunset", "sunrise"},
    "trees": {"tree", "forest"},
}
FEW_SHOT_COUNT = 3
LATENCY_RUN_COUNT = 21

type ManifestRow = dict[str, str]
type Suggestions = Sequence[TagSuggestion]


class TaggingBenchmark:
    """Indexes manifest rows as photos without files, and serves their embeddings in place of `AnalysisService`."""

    def __init__(self, context: ServiceContext, data_directory: Path, vectors: Mapping[str, FloatArray]) -> None:
        self._context, self._data_directory, self._vectors = context, data_directory, vectors
        self._descriptors: dict[str, Descriptors] = {}
        self._serial_numbers = count()

    def get_feature_names(self) -> frozenset[str]:
        return frozenset([EMBEDDING])

    def load_features(self, photos: Collection[Photo]) -> dict[PhotoId, Descriptors]:
        return {photo.id: self._descriptors[photo.fingerprint] for photo in photos}

    def read_manifest(self, dataset_name: str) -> list[ManifestRow]:
        """Return the rows that have tags."""
        rows = read_rows(self._data_directory / dataset_name / "manifest.csv")
        return [row | {"file": f"{dataset_name}/{row['file']}"} for row in rows if row["tags"]]

    def create_workspace(
        self, test_rows: Sequence[ManifestRow], training_rows: Sequence[ManifestRow] = ()
    ) -> tuple[Workspace, TaggingService]:
        """Index a new directory in which only `training_rows` have their tags. File names follow the rows' order."""
        directory, records = Path(f"/benchmark/{next(self._serial_numbers)}"), []
        for index, row in enumerate([*test_rows, *training_rows]):
            fingerprint, metadata = str(next(self._serial_numbers)), build_metadata(row, index >= len(test_rows))
            self._descriptors[fingerprint] = {EMBEDDING: self._vectors[row["file"]]}
            encoded_info = msgspec.msgpack.encode(FileInfo(fingerprint, MediaKind.IMAGE, metadata, row.get("owner")))
            records.append(FileRecord(bytes(directory / f"{index:06}.jpg"), None, encoded_info, None, None))
        with self._context.catalog.write() as connection:
            put_files(connection, records)
        self._context.indexing.index_stale_files(directory)
        options = ScopeOptions(directory)
        return Workspace(self._context, options), TaggingService(Scope(self._context, options), self)

    def suggest_tags(
        self, test_rows: Sequence[ManifestRow], training_rows: Sequence[ManifestRow] = ()
    ) -> list[Suggestions]:
        workspace, service = self.create_workspace(test_rows, training_rows)
        workspace.scope.synchronize()
        states = sorted(workspace.search(), key=lambda state: state.photo.path)
        return list(service.suggest(states[: len(test_rows)]).values())


def build_metadata(row: ManifestRow, has_tags: bool) -> Metadata:
    metadata = Metadata(keywords=tuple((tag,) for tag in row["tags"].split("|")) if has_tags else ())
    if "lat" not in row:
        return metadata
    location = Location(float(row["lat"]), float(row["lon"]), LocationOrigin.MEASURED)
    return replace(metadata, location=location, capture_time=CaptureTime(datetime.fromisoformat(row["taken"])))


def normalize_tag(tag: str) -> str:
    return TAG_ALIASES.get(fold_name(tag), fold_name(tag)).removesuffix("s")


def get_true_keys(row: ManifestRow) -> set[str]:
    return {
        key for key in map(normalize_tag, row["tags"].split("|")) if key and not key.isdigit() and key != "geotagged"
    }


def get_keys(suggestions: Iterable[TagSuggestion]) -> set[str]:
    return {normalize_tag(suggestion.tag) for suggestion in suggestions}


def compute_precision_at_5(rows: Iterable[ManifestRow], results: Iterable[Suggestions]) -> float:
    pairs = zip(rows, results, strict=True)
    return statistics.mean(len(get_keys(suggestions[:5]) & get_true_keys(row)) / 5 for row, suggestions in pairs)


def compute_scene_metrics(rows: Sequence[ManifestRow], predicted_keys: Sequence[set[str]]) -> list[float]:
    """Return precision, recall and F1, each averaged over the scenes."""
    metrics = []
    for label, scene_keys in SCENE_TAGS.items():
        predicted = {index for index, keys in enumerate(predicted_keys) if keys & scene_keys}
        actual = {index for index, row in enumerate(rows) if label in row["tags"].split("|")}
        hit_count = len(predicted & actual)
        f1_score = 2 * hit_count / (len(predicted) + len(actual))
        metrics.append((hit_count / max(1, len(predicted)), hit_count / len(actual), f1_score))
    return [statistics.mean(column) for column in zip(*metrics, strict=True)]


def measure_owner_tags(benchmark: TaggingBenchmark) -> None:
    rows = sorted(benchmark.read_manifest("flickr"), key=itemgetter("owner"))
    albums = (list(album) for _, album in groupby(rows, itemgetter("owner")))
    results = [suggestions for album in albums for suggestions in benchmark.suggest_tags(album)]
    print(f"Precision at 5 against the owners' tags: {compute_precision_at_5(rows, results):.3f}")
    later_pairs = [(row, result) for row, result in zip(rows, results, strict=True) if not row["source_id"]]
    print(f"  of the owners without a source_id: {compute_precision_at_5(*zip(*later_pairs, strict=True)):.3f}")
    hit_counts = [len(get_keys(result) & get_true_keys(row)) for row, result in zip(rows, results, strict=True)]
    upper_bound = statistics.mean(min(5, hit_count) for hit_count in hit_counts) / 5
    print(f"  with the same suggestions in the best possible order: {upper_bound:.3f}")
    counts = [sum(tag.is_selected and tag.kind is TagKind.CONTENT for tag in result) for result in results]
    print(f"Selected content tags: mean {statistics.mean(counts):.1f}, most {max(counts)}, none on {counts.count(0)}")


def measure_scene_labels(benchmark: TaggingBenchmark) -> None:
    results = benchmark.suggest_tags(rows := benchmark.read_manifest("scenes"))
    probable_keys = [get_keys(tag for tag in result if tag.score >= 0.5) for result in results]
    selected_keys = [get_keys(tag for tag in result if tag.is_selected) for result in results]
    *_, f1_score = compute_scene_metrics(rows, probable_keys)
    precision, recall, _ = compute_scene_metrics(rows, selected_keys)
    print(f"Scenes: F1 {f1_score:.3f}; selected: precision {precision:.3f}, recall {recall:.3f}")


def measure_learning_by_owner(benchmark: TaggingBenchmark) -> None:
    """Train on the earlier half of each owner's photos, and test on the later half."""
    rows_by_owner = defaultdict(list)
    for row in sorted(benchmark.read_manifest("flickr"), key=lambda row: row["taken"]):
        rows_by_owner[row["owner"]].append(row)
    test_rows, results = [], []
    for rows in rows_by_owner.values():
        if (middle := len(rows) // 2) >= FEW_SHOT_COUNT:
            test_rows += rows[middle:]
            results += benchmark.suggest_tags(rows[middle:], rows[:middle])
    baseline = compute_precision_at_5(test_rows, benchmark.suggest_tags(test_rows))
    print(f"Later halves ({len(test_rows)} photos): {baseline:.3f} at 5 without learning,", end=" ")
    print(f"{compute_precision_at_5(test_rows, results):.3f} after learning from the earlier halves")
    pairs = zip(test_rows, results, strict=True)
    print_personal_precision(
        [(tag, normalize_tag(tag.tag) in get_true_keys(row)) for row, tags in pairs for tag in tags]
    )


def measure_few_shot_learning(benchmark: TaggingBenchmark) -> None:
    """Train a new keyword on `FEW_SHOT_COUNT` photos of one scene or object, with no other photo tagged."""
    outcomes, positive_count = [], 0
    for rows in map(benchmark.read_manifest, ("scenes", "objects")):
        for label in sorted({label for row in rows for label in row["tags"].split("|")} - {"person"}):
            positives = sorted(
                (row for row in rows if label in row["tags"].split("|")), key=lambda row: len(row["tags"])
            )
            if len(positives) > FEW_SHOT_COUNT:
                examples = positives[:FEW_SHOT_COUNT]
                test_rows = [row for row in rows if row not in examples]
                results = benchmark.suggest_tags(test_rows, [row | {"tags": "my word"} for row in examples])
                positive_count += len(positives) - FEW_SHOT_COUNT
                outcomes += [
                    (tag, row in positives) for row, tags in zip(test_rows, results, strict=True) for tag in tags
                ]
    recall = sum(is_correct for tag, is_correct in outcomes if tag.kind is TagKind.PERSONAL) / positive_count
    print(f"From {FEW_SHOT_COUNT} examples: offered for {recall:.0%} of the other photos with that label")
    print_personal_precision(outcomes)


def print_personal_precision(outcomes: Sequence[tuple[TagSuggestion, bool]]) -> None:
    personal_outcomes = [(tag, is_correct) for tag, is_correct in outcomes if tag.kind is TagKind.PERSONAL]
    for name, hits in (
        ("under 0.5", [is_correct for tag, is_correct in personal_outcomes if tag.score < 0.5]),
        ("from 0.5", [is_correct for tag, is_correct in personal_outcomes if tag.score >= 0.5]),
        ("selected", [is_correct for tag, is_correct in personal_outcomes if tag.is_selected]),
    ):
        print(f"  personal tags {name}: {sum(hits)} of {len(hits)} right")


def generate_rows(benchmark: TaggingBenchmark, row_count: int) -> list[ManifestRow]:
    """Return the Flickr rows repeated, with distinct positions and a minute between their capture times."""
    return [
        row
        | {"lat": str(float(row["lat"]) + index * 1e-6), "taken": str(datetime(2020, 1, 1) + timedelta(minutes=index))}
        for index, row in enumerate(islice(cycle(benchmark.read_manifest("flickr")), row_count))
    ]


def time_suggestions(workspace: Workspace, service: TaggingService, photo_ids: Collection[PhotoId]) -> float:
    """Return the CPU seconds of loading these photos and suggesting their tags."""
    start_time = time.process_time()
    service.suggest(workspace.get_photos(photo_ids).values())
    return time.process_time() - start_time


def measure_throughput(benchmark: TaggingBenchmark) -> None:
    for photo_count in (100, 1000, 10_000):
        rows, durations = generate_rows(benchmark, photo_count), []
        for training_rows in ([], rows[::3]):
            workspace, service = benchmark.create_workspace(rows, training_rows)
            durations.append(time_suggestions(workspace, service, sorted(workspace.find_ids())[:photo_count]))
        print("{:,} photos: {:.2f} CPU-seconds, {:.2f} with a third as many examples".format(photo_count, *durations))


def measure_latency(benchmark: TaggingBenchmark) -> None:
    """Time one photo's suggestions in libraries in which the user has tagged a third of the photos."""
    for photo_count in (1000, 100_000):
        rows = generate_rows(benchmark, photo_count)
        workspace, service = benchmark.create_workspace(rows[photo_count // 3 :], rows[: photo_count // 3])
        first_id, *photo_ids = sorted(workspace.find_ids())[: 1 + LATENCY_RUN_COUNT]
        first_seconds = time_suggestions(workspace, service, [first_id])
        warm_seconds = statistics.median(time_suggestions(workspace, service, [photo_id]) for photo_id in photo_ids)
        edited_durations = []
        for photo_id in photo_ids:
            workspace.edit([photo_id], AddTags((("my word",),)))
            edited_durations.append(time_suggestions(workspace, service, [photo_id]))
        print(
            f"One photo among {photo_count:,}: {1000 * warm_seconds:.1f} ms of CPU, "
            f"{1000 * statistics.median(edited_durations):.1f} after tagging it, {1000 * first_seconds:.0f} at first"
        )


def main() -> None:
    options = parse_arguments(__doc__)
    vectors = load_embeddings(options.data, options.embeddings)
    for measure in (
        measure_owner_tags,
        measure_scene_labels,
        measure_learning_by_owner,
        measure_few_shot_learning,
        measure_throughput,
        measure_latency,
    ):
        with tempfile.TemporaryDirectory() as home, ServiceContext(AppDirectories(*[Path(home)] * 3)) as context:
            measure(TaggingBenchmark(context, options.data, vectors))


if __name__ == "__main__":
    main()
