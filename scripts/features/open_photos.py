"""Openly licensed photos from Debian packages, to measure general statistics on. No pixel of them is shipped.

apt-get download lomiri-wallpapers-16.04 lomiri-wallpapers-20.04 mate-backgrounds opencv-doc \\
    plasma-workspace-wallpapers python3-skimage ukui-wallpapers
for package in *.deb; do dpkg-deb --extract "$package" DIRECTORY; done
"""

from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageOps

RESOURCES_DIRECTORY = Path(__file__).parents[2] / "resources"
IMAGE_SIZE = 448
PATH_PATTERNS = (
    "usr/share/backgrounds/*.jpg",
    "usr/share/backgrounds/mate/nature/*.jpg",
    "usr/share/wallpapers/*/contents/images/*.jpg",
    "usr/share/doc/opencv-doc/examples/data/[!lr]*.jpg",
    "usr/share/doc/opencv-doc/examples/text/scenetext0*.jpg",
    "usr/lib/python3/dist-packages/skimage/data/[!t]*.jpg",  # Not truncated.jpg.
    *(
        f"usr/lib/python3/dist-packages/skimage/data/{name}.png"
        for name in ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "motorcycle_left", "page")
    ),
)


def open_photos(directory: Path) -> Iterator[Image.Image]:
    """Yield each photo under the extracted packages in `directory`, as RGB with a longer side of `IMAGE_SIZE`."""
    for path in sorted(
        {path.resolve() for pattern in PATH_PATTERNS for path in directory.glob(pattern) if path.exists()}
    ):
        with Image.open(path) as image:
            image.draft("RGB", (IMAGE_SIZE, IMAGE_SIZE))
            yield ImageOps.contain(image.convert("RGB"), (IMAGE_SIZE, IMAGE_SIZE))
