"""Fit and measure near-duplicate detection: `python benchmarks/duplicates.py copies|bursts|scale DATA/trips`.

`copies` and `bursts` fit a threshold on two albums and report on the others. They use pixels only, as for files without
metadata, and every two originals count as different photos. `scale` searches and stacks a synthetic million.
"""

import io
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from geotagger_desktop.catalog.database import CatalogDatabase
from geotagger_desktop.catalog.duplicates import load_stack_inputs
from geotagger_desktop.catalog.search import CatalogView
from geotagger_desktop.model.arrays import PixelArray
from geotagger_desktop.model.images import THUMBNAIL_SIZE
from geotagger_desktop.similarity.candidates import find_burst_candidates, find_copy_candidates
from geotagger_desktop.similarity.comparison import (
    compute_burst_score,
    compute_copy_score,
    compute_sharpness,
    convert_to_gray,
)
from geotagger_desktop.similarity.hashing import HASH_COUNT, compute_signature
from geotagger_desktop.similarity.parameters import PARAMETERS
from geotagger_desktop.similarity.ranking import build_stacks

FITTING_ALBUMS = ("awabakal_2016", "cowan_brooklyn_2013")
KINDS = ("resized", "recompressed", "mirrored or turned", "crop 80-95%", "crop 60-80%", "straightened", "brightened")
LIBRARY_SIZE = 1_000_000


class Sample(NamedTuple):
    original_index: int
    kind: str
    gray: PixelArray


def recompress_image(image: Image.Image, quality: int) -> Image.Image:
    image.save(buffer := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(buffer)


def create_thumbnail(image: Image.Image) -> PixelArray:
    (image := image.copy()).thumbnail((THUMBNAIL_SIZE, THUMBNAIL_SIZE), Image.Resampling.BILINEAR)
    return np.asarray(recompress_image(image, 82))


def crop_randomly(image: Image.Image, low: float, high: float, generator: np.random.Generator) -> Image.Image:
    """Return a region at a random position, each of whose sides has from `low` to `high` of the image's."""
    size = generator.uniform(low, high, 2) * image.size
    corner = generator.uniform(0, 1, 2) * (image.size - size)
    return image.crop((*corner, *(corner + size)))


def create_copy(image: Image.Image, kind: str, generator: np.random.Generator) -> Image.Image:
    match kind:
        case "resized":
            image = ImageOps.scale(image, generator.uniform(0.35, 0.75))
        case "recompressed":
            return recompress_image(image, int(generator.integers(20, 60)))
        case "mirrored or turned":
            image = image.transpose(Image.Transpose(int(generator.integers(7))))
        case "crop 80-95%":
            image = crop_randomly(image, 0.8, 0.95, generator)
        case "crop 60-80%":
            image = crop_randomly(image, 0.6, 0.8, generator)
        case "straightened":
            image = ImageOps.crop(image.rotate(generator.uniform(-5, 5), Image.Resampling.BICUBIC), image.width // 14)
        case "brightened":
            image = ImageEnhance.Brightness(image).enhance(generator.uniform(1.05, 1.25))
    return recompress_image(image, 85)


def load_originals(directory: Path, *, is_fitting: bool) -> list[Image.Image]:
    """Return the photos of the fitting or the held-out albums, in the order of their manifests."""
    return [
        ImageOps.exif_transpose(Image.open(manifest.with_name(line.split(",")[0]))).convert("RGB")
        for manifest in sorted(directory.glob("*/manifest.csv"))
        if (manifest.parent.name in FITTING_ALBUMS) == is_fitting
        for line in manifest.read_text().splitlines()[1:]
    ]


def move_subject(image: Image.Image, generator: np.random.Generator) -> Image.Image:
    """Return `image` with a region of 20 to 30% of each side covered by another, as if a subject had moved."""
    subject, image = crop_randomly(image, 0.2, 0.3, generator), image.copy()
    image.paste(subject, tuple(generator.integers(0, np.subtract(image.size, subject.size)).tolist()))
    return image


def create_samples(originals: list[Image.Image], copy_count: int) -> list[Sample]:
    """Return the originals, and then `copy_count` copies of each."""
    generator = np.random.default_rng(1)
    samples = [Sample(index, "", convert_to_gray(create_thumbnail(image))) for index, image in enumerate(originals)]
    for number in range(copy_count * len(originals)):
        index, kind = number // copy_count, KINDS[number % len(KINDS)]
        copy = create_copy(originals[index], kind, generator)
        samples.append(Sample(index, kind, convert_to_gray(create_thumbnail(copy))))
    return samples


def measure_copies(originals: list[Image.Image], threshold: float | None) -> float:
    """Print the precision and recall of pairs with an original. Without `threshold`, fit it. Return the threshold."""
    samples, start = create_samples(originals, 2), time.process_time()
    signatures = np.array([compute_signature(sample.gray) for sample in samples])
    print(f"{len(originals)} originals; {1000 * (time.process_time() - start) / len(samples):.0f} ms per signature")
    pairs = [(samples[a], samples[b]) for a, b in find_copy_candidates(signatures, np.ones(len(samples), bool))]
    pairs = [(first, second) for first, second in pairs if not first.kind]
    scores = np.array([compute_copy_score(first.gray, second.gray, 0.95) for first, second in pairs])
    is_copy = np.array([first.original_index == second.original_index for first, second in pairs])
    generator = np.random.default_rng(4)
    retakes = [convert_to_gray(create_thumbnail(move_subject(image, generator))) for image in originals]
    retake_scores = np.array(
        [compute_copy_score(sample.gray, gray) for sample, gray in zip(samples, retakes, strict=False)]
    )
    if threshold is None:  # The fitting albums have no hard negatives, so simulated retakes stand in for them.
        threshold = round(float(np.quantile(retake_scores, 0.98) + np.quantile(scores[is_copy], 0.02)) / 2, 2)
    is_found, totals = scores >= threshold, Counter(sample.kind for sample in samples)
    found = Counter(pairs[index][1].kind for index in np.flatnonzero(is_found & is_copy))
    errors = {(pairs[i][0].original_index, pairs[i][1].original_index) for i in np.flatnonzero(is_found & ~is_copy)}
    print(f"  {len(pairs)} candidates; confused originals {errors}")
    print(f"  retakes classified as copies: {np.sum(retake_scores >= threshold)}/{len(originals)}")
    print(f"  threshold {threshold}: precision {found.total()}/{is_found.sum()}, ", end="")
    print(f"recall {found.total()}/{2 * len(originals)}")
    print("  " + "; ".join(f"{kind} {found[kind]}/{totals[kind]}" for kind in KINDS))
    return threshold


def measure_bursts(originals: list[Image.Image], threshold: float | None) -> float:
    """Like `measure_copies`, for simulated frames (shifted, tilted, changed, blurred) against consecutive photos."""
    generator, frame_scores, sharper_count = np.random.default_rng(2), [], 0
    for image in originals:
        first = crop_randomly(image, 0.88, 0.9, generator)
        second = crop_randomly(image.rotate(generator.uniform(-2, 2), Image.Resampling.BICUBIC), 0.88, 0.9, generator)
        second = move_subject(second, generator).filter(ImageFilter.GaussianBlur(generator.uniform(0.5, 1.5)))
        frame_scores.append(compute_burst_score(create_thumbnail(first), create_thumbnail(second)))
        sharpness = [compute_sharpness(convert_to_gray(np.asarray(frame))) for frame in (first, second)]
        sharper_count += sharpness[0] > sharpness[1]
    thumbnails = list(map(create_thumbnail, originals))
    other_scores = np.array([compute_burst_score(*pair) for pair in pairwise(thumbnails)])
    if threshold is None:
        threshold = round(float(np.quantile(other_scores, 0.99) + np.quantile(frame_scores, 0.01)) / 2, 2)
    found_count = np.sum(np.array(frame_scores) >= threshold)
    print(f"  burst threshold {threshold}: frames {found_count}/{len(originals)}, ", end="")
    print(f"consecutive photos {np.sum(other_scores >= threshold)}/{len(other_scores)}, sharper {sharper_count}")
    return threshold


def fit_and_evaluate(measure: Callable[[list[Image.Image], float | None], float], directory: Path) -> None:
    threshold = measure(load_originals(directory, is_fitting=True), None)
    print("Held out:")
    measure(load_originals(directory, is_fitting=False), threshold)


def measure_stack_loading() -> None:
    """Time `get_stacks` on a catalog in which a fifth of the photos are in bursts of 4."""
    with TemporaryDirectory() as directory, closing(CatalogDatabase(Path(directory))) as catalog:
        with catalog.write() as connection:
            connection.execute("INSERT INTO cameras VALUES (1, 'Camera', '')")
            connection.execute("INSERT INTO directories VALUES (1, CAST('/photos/' AS BLOB), 1, '')")
            connection.execute(
                """WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids LIMIT ?)
                INSERT INTO photos (id, directory_id, camera_id, place_id, rating, needs_estimate, day, has_own_text,
                    has_own_point, layout_hash, stem, fingerprint)
                SELECT id, 1, 1, 1, 0, 0, '', 0, 0, 0, '', hex(randomblob(16)) FROM ids""",
                (LIBRARY_SIZE,),
            )
            statement = "INSERT INTO images SELECT id, fingerprint, 1, id, 1, 1, random(), 1, zeroblob(?) FROM photos"
            connection.execute(statement, (8 * HASH_COUNT,))
            connection.execute(
                "INSERT INTO image_pairs SELECT id, id + 1, 'burst' FROM photos WHERE id % 20 IN (1, 2, 3)"
            )
        with catalog.read() as connection:
            start = time.process_time()
            stacks, _ = build_stacks(*load_stack_inputs(connection, CatalogView()))
            print(f"loading {len(stacks):,} stacks: {time.process_time() - start:.1f} CPU-seconds")


def measure_scale(directory: Path) -> None:
    """Search random signatures among which are the held-out photos, with one copy each."""
    originals, generator = load_originals(directory, is_fitting=False), np.random.default_rng(3)
    samples = create_samples(originals, 1)
    signatures = generator.integers(0, 1 << 64, (LIBRARY_SIZE, HASH_COUNT), np.uint64)
    rows = np.sort(generator.choice(LIBRARY_SIZE, len(samples), replace=False))
    signatures[rows] = [compute_signature(sample.gray) for sample in samples]
    seconds = np.cumsum(generator.exponential(30, LIBRARY_SIZE))
    for new_count in (100, LIBRARY_SIZE):
        is_new, start = np.arange(LIBRARY_SIZE) >= LIBRARY_SIZE - new_count, time.process_time()
        pairs = find_copy_candidates(signatures, is_new)
        find_burst_candidates(np.zeros(LIBRARY_SIZE, int), seconds, is_new, PARAMETERS.max_burst_gap_seconds)
        print(f"{new_count:,} new photos: {time.process_time() - start:.1f} CPU-seconds, {len(pairs):,} candidates")
    expected = {(rows[sample.original_index], row): sample.kind for sample, row in zip(samples, rows, strict=True)}
    found, totals = Counter(expected.get(tuple(pair)) for pair in pairs), Counter(expected.values())
    print("; ".join(f"{kind} {found[kind]}/{totals[kind]}" for kind in KINDS))
    del signatures
    measure_stack_loading()
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    commands: dict[str, Callable[[Path], None]] = {
        "copies": partial(fit_and_evaluate, measure_copies),
        "bursts": partial(fit_and_evaluate, measure_bursts),
        "scale": measure_scale,
    }
    commands[sys.argv[1]](Path(sys.argv[2]))
