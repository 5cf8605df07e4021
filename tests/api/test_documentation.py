"""The manual's example and its list of public names."""

import subprocess
import sys
from pathlib import Path

import geotagger_desktop
from tests.support import read_exiftool_tags

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"


def test_example_saves_and_exports_the_sample_album(photo_library, tmp_path):
    album, gallery = photo_library.install_sample_album(tmp_path / "album"), tmp_path / "gallery"
    command = [sys.executable, DOCS_DIRECTORY / "examples/tag_holiday.py", album, gallery]
    assert "Exported 15 photos." in subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Trips|Paris weekend" in read_exiftool_tags(album / "IMG_2044.jpg.xmp")["HierarchicalSubject"]
    assert (gallery / "index.html").exists()


def test_every_public_name_is_importable_and_documented():
    text = (DOCS_DIRECTORY / "api.md").read_text(encoding="utf-8")
    assert [name for name in geotagger_desktop.__all__ if f"`{name}" not in text] == []
    assert all(hasattr(geotagger_desktop, name) for name in geotagger_desktop.__all__)
