"""Write the fixtures of tests/compatibility with the code of commit 3989f07, whose names this script uses.

Run it with the Python of a checkout of that commit, with the encoder downloaded:

    CHECKOUT/.venv/bin/python scripts/compatibility/generate_3989f07.py tests/compatibility/3989f07

The fixtures record what users have stored. Never regenerate them to make a test pass.
"""

import os
import shutil
import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
from click.testing import CliRunner
from PIL import ExifTags, Image

from geotagger_desktop.cli.main import geotagger
from geotagger_desktop.gui.map.streets import StreetSettings
from geotagger_desktop.gui.settings import Appearance, WindowSettings
from geotagger_desktop.library.library import Library
from geotagger_desktop.library.packs.sources import PackServices
from geotagger_desktop.library.places import save_place
from geotagger_desktop.library.sharing.collections import create_collection
from geotagger_desktop.library.store.files import last_seen
from geotagger_desktop.library.store.keywords import add_listed, save_habits
from geotagger_desktop.library.store.pending import Action, EditGroup, add_action
from geotagger_desktop.library.store.rejections import add_rejections
from geotagger_desktop.library.store.settings import save_settings
from geotagger_desktop.library.writing.sidecar_style import Program, SidecarSettings
from geotagger_desktop.model import edits
from geotagger_desktop.model.capture_time import CaptureTime, Precision
from geotagger_desktop.model.filter import Filter, State
from geotagger_desktop.model.location import Bounds, Location, NamedPlace, Origin
from geotagger_desktop.tagging.habits import Habit
from geotagger_desktop.tagging.keyword_list import Keyword

ROOT = Path("/tmp/library")
PHOTOS = ROOT / "photos"
FOREIGN_SIDECAR = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
\t<rdf:Description rdf:about='' xmlns:xmp='http://ns.adobe.com/xap/1.0/' xmp:Rating='4'
\t\txmlns:dc='http://purl.org/dc/elements/1.1/'>
\t\t<dc:subject><rdf:Bag><rdf:li>Family</rdf:li><rdf:li>Blurry</rdf:li></rdf:Bag></dc:subject>
\t\t<dc:title><rdf:Alt><rdf:li xml:lang='x-default'>Harbour</rdf:li></rdf:Alt></dc:title>
\t</rdf:Description>
</rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>
"""


def run_command(*arguments: object) -> None:
    result = CliRunner().invoke(geotagger, list(map(str, arguments)), catch_exceptions=False)
    if result.exit_code:
        sys.exit(f"{arguments} exited with {result.exit_code}: {result.output}")


def write_photo(path: Path, seed: int, taken: str, gps: dict[int, object] | None = None) -> None:
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "Phone" if gps else "Compact"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    if gps:
        exif[ExifTags.IFD.GPSInfo] = gps
    pixels = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).resize((96, 64), Image.Resampling.BICUBIC).save(path, exif=exif.tobytes())


def write_sidecars() -> None:
    """Write four journal entries, and copy the sidecars before each to `before/INDEX`."""
    venice = {1: "N", 2: (45, 26, 3), 3: "E", 4: (12, 20, 20)}
    write_photo(PHOTOS / "measured.jpg", 1, "2024:05:03 14:00:00", venice)
    write_photo(PHOTOS / "accepted.jpg", 2, "2024:05:03 14:02:00")
    write_photo(PHOTOS / "edited.jpg", 3, "2023:08:10 09:00:00")
    write_photo(PHOTOS / "cleared.jpg", 4, "2022:01:01 12:00:00", venice)
    write_photo(PHOTOS / "scan.jpg", 5, "2020:02:02 08:00:00")
    (PHOTOS / "edited.jpg.xmp").write_text(FOREIGN_SIDECAR, encoding="utf-8")
    commands = [
        (
            *("set", PHOTOS / "edited.jpg", "--location", "-33.8568,151.2153", "--add-tag", "People|Zoë"),
            *("--remove-tag", "Blurry", "--caption", "Fish & <chips>", "--shift-time", "+1:30:00", "--zone", "+10:00"),
        ),
        ("set", PHOTOS / "cleared.jpg", "--clear-location"),
        ("set", PHOTOS / "scan.jpg", "--place", "Portugal", "--date", "1974-06"),
        ("tag", PHOTOS, "--write", "--accept-within", "5", "--use", "time"),
    ]
    for index, command in enumerate(commands):
        shutil.copytree(PHOTOS, ROOT / "before" / str(index), ignore=shutil.ignore_patterns("*.jpg"))
        run_command(*command)


def write_pack() -> None:
    for seed in range(3):
        write_photo(ROOT / "references" / f"{seed}.jpg", 10 + seed, "2021:01:01 12:00:00")
    table = ROOT / "references" / "photos.csv"
    table.write_text(
        "owner,lat,lon,tags,file,author,licence\n"
        'ann,45.4375,12.3125,"gondola,canal",0.jpg,Ann,CC0\n'
        "bob,45.5,12.25,gondola,1.jpg,Bob,CC0\n"
        "bob,-33.875,151.25,ferry,2.jpg,Bob,CC0\n"
    )
    run_command(
        *("pack", "build", table, "--to", ROOT / "pack.zip", "--name", "Harbours", "--descriptors", "all"),
        *("--licence", "CC0-1.0", "--credit", "Synthetic images"),
    )


def write_user_store() -> None:
    run_command("collection", "create", "Picked", PHOTOS / "edited.jpg", PHOTOS / "scan.jpg")
    run_command("private", "add", "Home", "--location", "48.25,11.5", "--radius", "2.5")
    run_command("clock", "set", PHOTOS / "edited.jpg", "--shift", "-1:02:03")
    run_command("keywords", "map", "beach", "Nature|Strand")
    run_command("keywords", "block", "selfie")
    run_command("keywords", "places", "--root", "World|Orte", "--depth", "region")
    with Library.from_environment() as library:
        store = library.store
        ids = {paths[0].stem: photo_id for photo_id, paths in last_seen(store).items()}
        days, area = (date(2023, 8, 1), date(2023, 8, 31)), Bounds(-34.5, 150.5, -33.5, 151.5)
        photo_filter = Filter("fish", "Zoë", "Australia", *days, "Compact", area, State.LOCATED, str(PHOTOS))
        create_collection(library, "Filtered", photo_filter)
        save_place(library, NamedPlace("Cabin", 61.5, 8.25, 0.75))
        add_rejections(store, {ids["cleared"]: Location(41.875, 12.5, Origin.GUESS, 3.5)})
        add_listed(store, [Keyword(("People",), exported=False), Keyword(("People", "Zoë"), ("Zo", "Z"), person=True)])
        save_habits(store, {ids["scan"]: Habit((("Film", "Slide"),), (("Things", "Boat"),))})
        groups = (
            EditGroup((ids["measured"], ids["accepted"]), (edits.AddTags((("Trips", "Spring"), ("Boat",))),)),
            EditGroup((ids["edited"],), (edits.RemoveTags((("Family",),)),)),
        )
        add_action(store, Action("Edit tags", groups))
        other_edits = (
            edits.ClearLocation(),
            edits.Move(Location(38.75, -9.125, Origin.ACCEPTED, 1.5, "the caption names Lisbon")),
            edits.RenameTag(("Film",), ("Media", "Film")),
            edits.RemoveAutomatic(),
            edits.AutoTag((("Places", "Portugal"),), (("Nature", "Beach"),)),
            edits.SetCaption("Summer"),
            edits.SetDate(CaptureTime(datetime(1975, 7, 4), timedelta(hours=-3, minutes=-30), Precision.DAY)),
            edits.ShiftTime(timedelta(days=-2, seconds=5)),
            edits.SetZone("Europe/Lisbon"),
        )
        add_action(store, Action("Edit scan", (EditGroup((ids["scan"],), other_edits),)))
        window = WindowSettings(
            *(Appearance.DARK, (b"/tmp/library/photos", b"/tmp/library/caf\xe9"), b"\x01\xd9\x00\xff"),
            *((200, 800, 250), (400, 150), False, False, 160, True, "https://geocoder.example"),
        )
        for settings in (
            window,
            StreetSettings(True, "https://tiles.example/{z}/{x}/{y}.png", "Example tiles"),
            PackServices("ann@example.org", "https://commons.example/api", "https://flickr.example/api"),
            SidecarSettings(Program.DARKTABLE),
        ):
            save_settings(store, settings)


def generate_fixtures(output_directory: Path) -> None:
    ROOT.mkdir()
    os.environ.update(GEOTAGGER_HOME=str(ROOT / "home"), HF_HUB_OFFLINE="1")
    write_sidecars()
    write_user_store()
    write_pack()
    output_directory.mkdir(parents=True)
    for name in ("photos", "before", "pack.zip", "home/data/user.sqlite"):
        shutil.move(ROOT / name, output_directory)
    shutil.rmtree(ROOT)


if __name__ == "__main__":
    generate_fixtures(Path(sys.argv[1]))
