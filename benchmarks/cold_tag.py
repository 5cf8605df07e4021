"""`geotagger tag` on large JPEGs that it has never seen, beside a Pillow decode and the same encoder in a peer.

Each side is timed as a whole command, on all cores, with its model already on disk. The peers stop at the embedding;
ours also scans, makes thumbnails, locates and tags. GEOTAGGER_PRECISION=int8 switches bf16 off.
"""

import itertools
import os
import tempfile
from pathlib import Path

from commands import GEOTAGGER, time_command
from pixel_peers import parse_peer_arguments

from geotagger_desktop.features.encoder import ImageEncoder
from geotagger_desktop.util.app_directories import AppDirectories


def main():
    options, peer_command = parse_peer_arguments(
        __doc__, "the directory that contains formats/large/, with JPEGs of 12 MP or so", 100
    )
    sources = sorted(path for path in (options.data / "formats/large").iterdir() if path.suffix.lower() == ".jpg")
    models_directory = AppDirectories.from_environment().models
    config, onnx_file = ImageEncoder(models_directory).config, Path(tempfile.gettempdir(), "siglip2-vision.onnx")
    if not onnx_file.exists():
        time_command([*peer_command, "export", onnx_file])
    with tempfile.TemporaryDirectory() as temp_directory:
        os.environ["GEOTAGGER_HOME"] = f"{temp_directory}/home"
        (directory := Path(temp_directory, "photos")).mkdir()
        for index, source in zip(range(options.count), itertools.cycle(sources)):
            # The padding makes every copy a different file to the cache.
            (directory / f"{index}.jpg").write_bytes(source.read_bytes() + bytes(index))
        wall_seconds, cpu_seconds = time_command([*GEOTAGGER, "tag", directory, "--json"])
        print(
            f"cold tag of {options.count} JPEGs ({config.device}, {config.precision}): "
            f"{wall_seconds:.1f} s ({cpu_seconds:.1f} s of CPU)"
        )
        for name, job in {
            "ONNX Runtime fp32": ["onnx", onnx_file],
            "ONNX Runtime fp32, decoding at an eighth of the size": ["onnx-draft", onnx_file],
            "transformers": ["transformers"],
        }.items():
            peer_wall_seconds, peer_cpu_seconds = time_command([*peer_command, *job, directory])
            wall_ratio, cpu_ratio = peer_wall_seconds / wall_seconds, peer_cpu_seconds / cpu_seconds
            print(
                f"  {name}: {peer_wall_seconds:.1f} s, {wall_ratio:.1f}x ({peer_cpu_seconds:.1f} s, {cpu_ratio:.1f}x)"
            )


if __name__ == "__main__":
    main()
