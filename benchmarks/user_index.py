"""Time and memory of the user's reference index. Linux only, since it reads /proc.

The targets at 100,000 photos: about 150 MB while updating, and a constant cost for opening an unchanged index.
"""

import argparse
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import batched
from pathlib import Path

import numpy as np

from geotagger_desktop.model.encoder_spec import BASE_ENCODER
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.photo import FileInfo, MediaFile, MediaKind, Photo, PhotoId
from geotagger_desktop.packs.user_index import UserReferenceIndex

BATCH_SIZE = 2_000


def read_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


@contextmanager
def measure_operation(label: str) -> Iterator[None]:
    Path("/proc/self/clear_refs").write_text("5")  # Resets this process's peak resident set size.
    initial_megabytes, start_time = read_megabytes("VmRSS"), time.process_time()
    yield
    seconds, peak = time.process_time() - start_time, read_megabytes("VmHWM")
    print(f"{label}: {seconds:.3f} s of CPU, peak {peak:.0f} MB ({peak - initial_megabytes:+.0f} MB)", flush=True)


def add_photos(index: UserReferenceIndex, photo_ids: range) -> None:
    random = np.random.default_rng(photo_ids.start)
    with index.begin_update() as update:
        for batch in batched(map(PhotoId, photo_ids), BATCH_SIZE, strict=False):
            photos = []
            for photo_id in batch:
                location = Location(*random.uniform((37, -8), (58, 30)).tolist(), LocationOrigin.MEASURED)
                metadata = Metadata(location, keywords=(("Places", f"town {photo_id // 200} name"), ("family",)))
                info = FileInfo(f"{photo_id:032}", MediaKind.IMAGE, metadata)
                photos.append(Photo(photo_id, (MediaFile(Path(f"{photo_id // 200}/{photo_id}.jpg"), info),), metadata))
            vectors = random.standard_normal((len(batch), BASE_ENCODER.dimension), np.float32)
            descriptors = {photo_id: {BASE_ENCODER.name: vectors[row]} for row, photo_id in enumerate(batch)}
            update.add_photos(photos, descriptors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=100_000)
    count = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as temp_directory:
        with measure_operation(f"add {count:,} photos"):
            add_photos(UserReferenceIndex(Path(temp_directory)), range(count))
        with measure_operation("open"):
            (index := UserReferenceIndex(Path(temp_directory))).get_packs()
        with measure_operation(f"update {BATCH_SIZE:,} unchanged photos"):
            add_photos(index, range(BATCH_SIZE))
        with measure_operation("add one photo"):
            add_photos(index, range(count, count + 1))
        with measure_operation(f"add {BATCH_SIZE:,} photos, which rebuilds the Annoy index"):
            add_photos(index, range(count + 1, count + 1 + BATCH_SIZE))


if __name__ == "__main__":
    main()
