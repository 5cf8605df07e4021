"""Write tests/features/references.npz. Run it in a Python that has torch, torchgist and transformers."""

import runpy
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torchgist.models import GIST
from transformers import SiglipImageProcessorPil, SiglipVisionModel

TESTS_DIRECTORY = Path(__file__).parents[2] / "tests" / "features"
MODEL = "google/siglip2-base-patch16-224"

if __name__ == "__main__":
    namespace = runpy.run_path(str(TESTS_DIRECTORY / "images.py"))
    images = [namespace["make_image"](seed) for seed in namespace["SEEDS"]]
    squares = np.array([image.resize((256, 256), Image.Resampling.BILINEAR) for image in images], np.float32)
    inputs = SiglipImageProcessorPil.from_pretrained(MODEL)(images, return_tensors="pt")
    with torch.no_grad():
        embeddings = torch.nn.functional.normalize(SiglipVisionModel.from_pretrained(MODEL)(**inputs).pooler_output)
        gists = torch.stack([GIST()(square) for square in torch.from_numpy(squares).permute(0, 3, 1, 2)])
    np.savez(TESTS_DIRECTORY / "references.npz", siglip2=embeddings.numpy(), gist=gists.numpy())
