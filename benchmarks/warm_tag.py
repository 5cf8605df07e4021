"""`geotagger tag` again on an unchanged directory of 1,000 photos, as a whole command. The target is 2 s.

The directory contains the trips, and Flickr photos with their times to make up the count. Every third of those has GPS.
Their embeddings are put into the cache, so that no run of the encoder comes first.
"""

import os
import tempfile
from itertools import islice
from pathlib import Path

from commands import GEOTAGGER, time_command
from measuring_data import load_embeddings, parse_arguments, read_rows
from PIL import ExifTags, Image

from geotagger_desktop.features.vector_store import VectorStore
from geotagger_desktop.metadata.listed_file import ListedFile
from geotagger_desktop.metadata.reading import read_file_info
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.util.app_directories import AppDirectories

PHOTO_COUNT = 1000
RUN_COUNT = 3


def insert_exif(jpeg, row, has_gps):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: row["taken"].replace("-", ":")}
    if has_gps:
        lat, lon = float(row["lat"]), float(row["lon"])
        exif[ExifTags.IFD.GPSInfo] = {1: "NS"[lat < 0], 2: (abs(lat), 0, 0), 3: "EW"[lon < 0], 4: (abs(lon), 0, 0)}
    block = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + jpeg[2:]


def iterate_photos(data_directory):
    for path in sorted(data_directory.glob("trips/*/*.jpg")):
        yield path.relative_to(data_directory), path.read_bytes()
    for index, row in enumerate(read_rows(data_directory / "flickr/manifest.csv")):
        name = Path("flickr", row["file"])
        yield name, insert_exif((data_directory / name).read_bytes(), row, located=index % 3 == 0)


def create_photos(directory, data_directory, embeddings_by_name):
    vectors = {}
    for name, jpeg in islice(iterate_photos(data_directory), PHOTO_COUNT):
        (path := directory / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jpeg)
        vectors[read_file_info(ListedFile(path)).fingerprint] = {EMBEDDING: embeddings_by_name[name.as_posix()]}
    VectorStore(AppDirectories.from_environment().cache / "descriptors").save_vectors(vectors)


def main():
    options = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory() as temp_directory:
        os.environ["GEOTAGGER_HOME"] = f"{temp_directory}/home"
        create_photos(
            directory := Path(temp_directory, "photos"), options.data, load_embeddings(options.data, options.embeddings)
        )
        _, *warm_runs = (time_command([*GEOTAGGER, "tag", directory, "--json"]) for _ in range(1 + RUN_COUNT))
        wall_seconds, cpu_seconds = min(warm_runs)
        print(
            f"tag again on {PHOTO_COUNT:,} unchanged photos: "
            f"{wall_seconds:.2f} s ({cpu_seconds:.2f} s of CPU), "
            f"the best of {RUN_COUNT}"
        )


if __name__ == "__main__":
    main()
