"""Run every benchmark in docs/speed.md in turn. Other programs are timed on the same files and cores.

    python benchmarks/run.py DATA EMBEDDINGS [--peers PYTHON] [--only scan window ...]

It takes about 10 minutes on two cores, and needs an otherwise idle machine.
"""

import argparse
import compileall
import subprocess
import sys
from pathlib import Path

from commands import GEOTAGGER, time_command

import geotagger_desktop


def get_benchmark_arguments(data_directory, embedding_directory, peer_python):
    return {
        "scan": [data_directory / "formats"],
        "write_sidecars": [data_directory],
        "export": [data_directory],
        "cold_tag": [data_directory, "--peers", peer_python],
        "gist": [data_directory, "--peers", peer_python],
        "warm_tag": [data_directory, embedding_directory],
        "locating_speed": [],
        "tags": [data_directory, embedding_directory],
        "pack_build": [data_directory],
        "pack_search": [],
        "catalog": [],
        "user_index": [],
        "window": ["--photos", "100000"],
        "map_frames": ["--streets", data_directory / "tiles/monaco.pmtiles"],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the measuring data")
    parser.add_argument("embeddings", type=Path, help="a directory in which its embeddings are cached between runs")
    parser.add_argument("--peers", default=sys.executable, help="a Python with the packages that pixel_peers.py names")
    parser.add_argument("--only", nargs="+", choices=get_benchmark_arguments(Path(), Path(), ""))
    options = parser.parse_args()
    compileall.compile_dir(Path(geotagger_desktop.__file__).parent, quiet=1)
    print(f"--help: {min(time_command([*GEOTAGGER, '--help'])[0] for _ in range(5)):.2f} s")
    failed_names = []
    for name, arguments in get_benchmark_arguments(options.data, options.embeddings, options.peers).items():
        if not options.only or name in options.only:
            print(f"\n{name}", flush=True)
            if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]).returncode:
                failed_names.append(name)
    sys.exit(f"Failed: {', '.join(failed_names)}" if failed_names else 0)


if __name__ == "__main__":
    main()
