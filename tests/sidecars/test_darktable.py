"""A round trip through real darktable, driven by its Lua interface."""

import os
import shutil
import subprocess
from itertools import takewhile

import pytest

from geotagger_desktop.model import edits
from geotagger_desktop.model.location import Location, LocationOrigin
from tests.export.factories import write_tags
from tests.metadata.xmp.packets import NAMESPACES, parse_properties
from tests.support import write_photo

pytestmark = pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")

PRINT_STATE_SCRIPT = """
print("shows position " .. string.format("%.4f %.4f", image.latitude, image.longitude))
print("shows rating " .. image.rating)
for _, tag in ipairs(dt.tags.get_tags(image)) do print("shows tag " .. tag.name) end
"""


def run_darktable(photo, config_directory, lua):
    """Import the photo into a new library, run the script on it, and return what darktable shows."""
    dummy_photo = write_photo(config_directory / "decoy.jpg")  # darktable-cli requires an image to export.
    # It would exit before the script ends, so the dummy's sidecar is a FIFO that blocks it until it is killed.
    os.mkfifo(fifo_path := config_directory / "gate.xmp")
    lua_body = (
        f'local dt = require "darktable"; local image = dt.database.import([[{photo}]]); {lua} {PRINT_STATE_SCRIPT}'
    )
    script = f'print(pcall(function() {lua_body} end)); print("finished"); io.stdout:flush()'
    options = [
        "--configdir",
        config_directory,
        "--cachedir",
        config_directory,
        "--disable-opencl",
        "--conf",
        "write_sidecar_files=on import",
    ]
    command = [
        "darktable-cli",
        dummy_photo,
        fifo_path,
        config_directory / "out.jpg",
        "--core",
        *options,
        "--luacmd",
        script,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | {"HOME": str(config_directory)}
    ) as process:
        try:
            lines = list(takewhile(lambda line: line != "finished", map(str.strip, process.stdout)))
        finally:
            process.kill()
    return {line.removeprefix("shows ") for line in lines if line.startswith("shows ")}


def read_darktable_properties(sidecar):
    return {
        name: value for name, value in parse_properties(sidecar.read_bytes()).items() if NAMESPACES["darktable"] in name
    }


def test_metadata_survives_darktable_round_trip(harness, photo_directory, tmp_path):
    photo, sidecar = (
        write_photo(photo_directory / "a.jpg", taken="2019-05-03T14:21:07", offset="+02:00"),
        photo_directory / "a.jpg.xmp",
    )
    subprocess.run(["exiftool", "-q", "-overwrite_original", "-XMP:Rating=3", "-IPTC:Keywords=own", photo], check=True)
    estimate = Location(-33.0472, -71.6127, LocationOrigin.ACCEPTED, 2.0, "looks like it")
    harness.write_edits(
        edits.SetLocation(estimate),
        edits.ApplySuggestions((("Places", "Chile"),), (("dog",),)),
        edits.AddTags((("Zürich",),)),
    )
    lua_body = f"""
    print("shows rating at first " .. image.rating)
    image.rating = 4
    dt.tags.attach(dt.tags.create("People|Anna"), image)
    dt.tags.detach(dt.tags.find("dog"), image)
    dt.new_format("jpeg"):write_image(image, [[{tmp_path / "developed.jpg"}]])
    """
    assert run_darktable(photo, tmp_path / "first", lua_body) >= {
        "position -33.0472 -71.6127",
        "rating at first 3",
        "tag own",
        "tag Places|Chile",
        "tag Zürich",
    }

    metadata = harness.read_metadata()
    assert (metadata.location, metadata.capture_time.utc_offset_text) == (estimate, "+02:00")
    assert ("People", "Anna") in metadata.user_keywords
    assert not {"dog", "Chile", "Places"} & {path[-1] for path in metadata.user_keywords}
    assert "dog" not in metadata.flat_keywords

    darktable_content, history = sidecar.read_bytes(), read_darktable_properties(sidecar)
    assert b'darktable:operation="colorin"' in darktable_content
    harness.write_edits(
        edits.SetLocation(Location(45.75, 4.86, LocationOrigin.USER)), edits.AddTags((("People", "Bert"),))
    )
    assert read_darktable_properties(sidecar) == history
    state = run_darktable(photo, tmp_path / "second", "")
    assert state >= {"position 45.7500 4.8600", "rating 4", "tag People|Anna", "tag People|Bert", "tag Places|France"}
    assert "tag Places|Chile" not in state

    harness.library.undo_last_write()
    assert (harness.read_metadata().location, "Bert" in harness.read_metadata().flat_keywords) == (estimate, False)


@pytest.mark.parametrize(("caption", "field"), [("", "description"), ("Harbour", "notes")])
def test_user_comment_and_capture_time_survive_sidecar(harness, photo_directory, tmp_path, caption, field):
    photo = write_photo(photo_directory / "a.jpg", taken="2019-05-03T14:21:07", offset="+02:00")
    write_tags(photo, "-UserComment=Low tide", f"-ImageDescription={caption}")
    harness.write_edits(edits.SetLocation(Location(45.75, 4.86, LocationOrigin.USER)))
    script = f'print("shows text " .. image.{field}); print("shows time " .. image.exif_datetime_taken:sub(1, 19))'
    assert run_darktable(photo, tmp_path / "home", script) >= {"text Low tide", "time 2019:05:03 14:21:07"}
