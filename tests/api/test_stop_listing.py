from datetime import datetime, timedelta
from random import Random

from geotagger_desktop import open_library
from geotagger_desktop.model.edits import AddTags, ClearLocation, SetLocation, ShiftTime
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.location import Location, LocationOrigin
from tests.support import write_photo

VENICE, FLORENCE = (45.4341, 12.3388), (43.7731, 11.2560)


def test_incrementally_updated_listing_equals_a_new_one(tmp_path):
    rng, capture_time, directory = Random(1), datetime(2024, 5, 3), tmp_path / "photos"
    for index in range(50):
        capture_time += timedelta(minutes=rng.choice((1, 1, 5, 89, 90, 91, 600)))
        gps = rng.choice((VENICE, VENICE, FLORENCE, None, None))
        taken = rng.choice((capture_time, capture_time, capture_time, capture_time.date(), None))
        write_photo(directory / f"{index % 2}/{index}.jpg", taken, gps, "Camera", size=(8, 8))
    edits = [SetLocation(Location(*point, LocationOrigin.USER)) for point in (VENICE, FLORENCE)]
    edits += [ClearLocation(), AddTags((("Anna",),)), ShiftTime(timedelta(hours=2))]
    with open_library() as library:
        workspace = library.open_directory(directory, evidence={EvidenceKind.TIME})
        workspace.scan()
        assert workspace.get_listing().is_provisional
        for step in range(20):
            workspace.edit(rng.sample(sorted(workspace.find_ids()), 3), rng.choice(edits))
            rng.choice((workspace.get_listing, workspace.undo, workspace.redo))()
            workspace.locate()
            # Other options give another scope, which shares no stored stops. The track does not exist.
            reference = library.open_directory(directory, evidence={EvidenceKind.TIME}, track_paths=[f"{step}.gpx"])
            reference.locate()
            assert list(workspace.get_listing().iterate_stops()) == list(reference.get_listing().iterate_stops())
