"""Compares GIST with torchgist on one core: the CPU time per decoded image, and the distance between the vectors."""

import subprocess
import tempfile
import time

import numpy as np
from PIL import Image
from pixel_peers import parse_peer_arguments

from geotagger_desktop.features.gist import compute_gist


def main():
    options, peer_command = parse_peer_arguments(__doc__, "the directory that contains flickr/", 100)
    paths = sorted(options.data.glob("flickr/*.jpg"))[: options.count]
    with tempfile.TemporaryDirectory() as temp_directory:
        subprocess.run([*peer_command, "gist", f"{temp_directory}/peer.npz", *paths], check=True)
        peer_result = dict(np.load(f"{temp_directory}/peer.npz"))
    images = [Image.open(path).convert("RGB") for path in paths]
    compute_gist(images[0])  # Both sides make their filters before the clock starts.
    start = time.process_time()
    vectors = [compute_gist(image) for image in images]
    milliseconds, peer_milliseconds = (
        1000 * seconds / len(paths) for seconds in (time.process_time() - start, peer_result["seconds"])
    )
    relative_distances = np.abs(vectors - peer_result["vectors"]).sum(axis=1) / peer_result["vectors"].sum(axis=1)
    print(
        f"GIST: {milliseconds:.1f} ms, torchgist {peer_milliseconds:.1f} ms, {peer_milliseconds / milliseconds:.1f}x "
        f"(L1 difference: mean {relative_distances.mean():.2%}, most {relative_distances.max():.2%})"
    )


if __name__ == "__main__":
    main()
