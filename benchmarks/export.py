"""Time exports at several sizes, and compare the copies with ExifTool embedding the same sidecars.

    python benchmarks/export.py DATA [--sizes 100 1000 10000]

The JPEGs in DATA/trips are reused cyclically. ExifTool runs on the two smaller sizes.
"""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from commands import GEOTAGGER, time_command

MAX_EXIFTOOL_SIZE = 1000
EXIFTOOL_COMMAND = [
    "exiftool",
    "-q",
    "-m",
    "-ext",
    "jpg",
    "-tagsFromFile",
    "%d%f.%e.xmp",
    "-XMP:all",
    "-IPTC:Keywords<Subject",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 10_000])
    options = parser.parse_args()
    source_paths = sorted((options.data / "trips").rglob("*.jpg"))
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as temp_name:
            temp_directory = Path(temp_name)
            os.environ["GEOTAGGER_HOME"] = str(temp_directory / "home")
            (photo_directory := temp_directory / "photos").mkdir()
            for index, source_path in zip(range(size), itertools.cycle(source_paths)):
                shutil.copyfile(source_path, photo_directory / f"{index}.jpg")
            time_command(
                [*GEOTAGGER, "set", *photo_directory.iterdir(), "--add-tag", "Benchmark", "--caption", "A walk"]
            )
            time_command([*GEOTAGGER, "scan", photo_directory])
            durations = {
                case_name: time_command(
                    [*GEOTAGGER, "export", photo_directory, "--to", temp_directory / case_name, *flags]
                )[0]
                for case_name, flags in {"copies": [], "stripped": ["--strip-location"], "list.csv": []}.items()
            }
            line = f"{size:,} photos: " + ", ".join(
                f"{case_name} {seconds:.1f} s" for case_name, seconds in durations.items()
            )
            if size <= MAX_EXIFTOOL_SIZE:
                exiftool_seconds, _ = time_command(
                    [*EXIFTOOL_COMMAND, "-o", f"{temp_directory}/peer/", photo_directory]
                )
                if len(os.listdir(temp_directory / "peer")) != len(os.listdir(temp_directory / "copies")):
                    sys.exit("the two programs did not export the same files")
                line += f"; ExifTool's copies {exiftool_seconds:.1f} s, {exiftool_seconds / durations['copies']:.1f}x"
            print(line)


if __name__ == "__main__":
    main()
