"""The peers of cold_tag.py and gist.py, run by a Python with torch, torchgist, transformers, onnx and onnxruntime."""

# ruff: noqa: PLC0415 - each peer is timed with only its own imports, in a Python that may lack lazy imports.

import argparse
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

MODEL = "google/siglip2-base-patch16-224"
BATCH_SIZE = 8


def parse_peer_arguments(description, data_help, count):
    """Return a benchmark's parsed options, and the command that runs this file."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help=data_help)
    parser.add_argument("--peers", default=sys.executable, help="the Python that runs pixel_peers.py")
    parser.add_argument("--count", type=int, default=count)
    options = parser.parse_args()
    return options, [options.peers, __file__]


def load_square_image(path, side=224, draft=False):
    with Image.open(path) as image:
        if draft:
            image.draft("RGB", (side, side))
        return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BILINEAR), np.float32)


def iterate_batches(directory, draft=False):
    """Yield normalized batches of shape (BATCH_SIZE, 3, 224, 224), decoded concurrently on all cores."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        decoded = [pool.submit(load_square_image, path, draft=draft) for path in sorted(Path(directory).glob("*.jpg"))]
        for start in range(0, len(decoded), BATCH_SIZE):
            yield (
                np.stack([item.result() for item in decoded[start : start + BATCH_SIZE]]).transpose(0, 3, 1, 2) / 127.5
                - 1
            )


def export_onnx(onnx_file):
    import torch
    from transformers import SiglipVisionModel

    model, example = SiglipVisionModel.from_pretrained(MODEL), (torch.zeros(BATCH_SIZE, 3, 224, 224),)
    torch.onnx.export(model, example, onnx_file, input_names=["x"], dynamic_axes={"x": {0: "batch"}}, dynamo=False)


def run_onnx(onnx_file, directory, draft=False):
    import onnxruntime

    session = onnxruntime.InferenceSession(onnx_file, providers=["CPUExecutionProvider"])
    for batch in iterate_batches(directory, draft):
        session.run(None, {"x": batch})


def run_transformers(directory):
    import torch
    from transformers import SiglipVisionModel

    model = SiglipVisionModel.from_pretrained(MODEL)
    with torch.inference_mode():
        for batch in iterate_batches(directory):
            model(torch.from_numpy(batch))


def run_torchgist(output_path, *paths):
    import torch
    from torchgist.models import GIST

    torch.set_num_threads(1)
    model, squares = GIST(), [torch.from_numpy(load_square_image(path, 256)).permute(2, 0, 1) for path in paths]
    start = time.process_time()
    vectors = [model(item).numpy() for item in squares]
    np.savez(output_path, seconds=time.process_time() - start, vectors=vectors)


if __name__ == "__main__":
    jobs = {
        "export": export_onnx,
        "onnx": run_onnx,
        "onnx-draft": partial(run_onnx, draft=True),
        "transformers": run_transformers,
        "gist": run_torchgist,
    }
    jobs[sys.argv[1]](*sys.argv[2:])
