"""Measure the window's start-up time, frame times, latencies and memory.

    python benchmarks/window.py [--photos 100000] [--keep DIRECTORY] [--only SCENARIO]

Each scenario has a generated directory: `new` has 1,000 JPEGs of 12 MP that were never opened, `small` and `library`
have 1,000 and `--photos` small ones in trips of 500, and `trip` has 5,000 in one trip. On each trip a phone with GPS
takes three photos in five and a camera without GPS the rest; one trip in ten has no GPS. The last three directories
are already indexed and located, with random embeddings. The library's last 2,000 photos have no embedding, so analysis
runs while it is measured. Each window is a separate process, timed from its launch, at 1440 x 900 on Qt's offscreen
platform unless QT_QPA_PLATFORM names another. CPU times are those of the window's process. Memory is read from /proc.
With --keep the directories are reused.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import window_data

SCENARIOS = "new", "small", "trip", "library"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=int, default=100_000)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", choices=SCENARIOS)
    arguments = parser.parse_args()
    # The photo count, the photos per trip, and the photos without an embedding.
    sizes = {"small": (1_000, 500, 0), "trip": (5_000, 5_000, 0), "library": (arguments.photos, 500, 2_000)}
    with tempfile.TemporaryDirectory() as temp_directory:
        for scenario in [arguments.only] if arguments.only else SCENARIOS:
            directory = (arguments.keep or Path(temp_directory)).resolve() / scenario
            home, prepared_home = directory.with_suffix(".home"), directory.with_suffix(".prepared")
            os.environ.update(GEOTAGGER_HOME=str(home), HF_HUB_OFFLINE="1")
            shutil.rmtree(home, ignore_errors=True)
            for sidecar in directory.rglob("*.xmp"):
                sidecar.unlink()
            if scenario == "new":
                if not directory.exists():
                    window_data.create_large_photos(directory)
            elif prepared_home.exists():
                shutil.copytree(prepared_home, home)
            else:
                photo_count, photos_per_trip, unanalyzed_count = sizes[scenario]
                if not directory.exists():
                    window_data.create_trips(directory, photo_count, photos_per_trip)
                window_data.index_directory(directory, unanalyzed_count)
                shutil.copytree(home, prepared_home)
            script = Path(__file__).with_name("window_scenarios.py")
            subprocess.run([sys.executable, script, scenario, directory, str(time.time())], check=True)


if __name__ == "__main__":
    main()
