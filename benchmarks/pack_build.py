"""How long `pack build` takes for all the community tables, spread measures included. The target is 60 s."""

import argparse
import os
import tempfile
from pathlib import Path

from commands import GEOTAGGER, time_command


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains community/")
    tables = sorted((parser.parse_args().data / "community").glob("*.csv.gz"))
    with tempfile.TemporaryDirectory() as temp_directory:
        os.environ["GEOTAGGER_HOME"] = temp_directory
        wall_seconds, cpu_seconds = time_command(
            [*GEOTAGGER, "pack", "build", *tables, "--to", archive_path := Path(temp_directory, "community.zip")]
        )
        print(
            f"pack build: {wall_seconds:.1f} s ({cpu_seconds:.1f} s of CPU); "
            f"the zip has {archive_path.stat().st_size / 1e6:.1f} MB"
        )


if __name__ == "__main__":
    main()
