import pytest

from geotagger_desktop import AddTags, Query
from geotagger_desktop.model.edits import SetLabel, SetRating
from tests.support import write_photo

PHOTOS = {
    "opera": ("2016-03-26 10:00", (-33.8700, 151.2070), ("boat",)),
    "manly": ("2017-01-02 10:00", (-33.7975, 151.2870), ("Nature", "beach")),
    "munich": ("2016-07-01 10:00", (48.1372, 11.5755), ("People", "Anna")),
    "bath": ("2014-05-01 10:00", (51.3800, -2.3650), ("puppies",)),
    "tbilisi": ("2012-05-01 10:00", (41.7000, 44.8000), ("bicycle",)),
    "atlanta": ("2011-05-01 10:00", (33.7490, -84.3880), ("cat",)),
}


@pytest.fixture
def workspace(photo_library, photo_directory):
    """Six photos in files IMG_0.jpg to IMG_5.jpg, in the order of `PHOTOS`. Their tags and ratings are pending."""
    for index, (taken, gps, _) in enumerate(PHOTOS.values()):
        write_photo(photo_directory / f"IMG_{index}.jpg", taken, gps, "NIKON D750" if index == 2 else None)
    photo_library.roots.add(photo_directory)
    workspace = photo_library.open_all()
    workspace.scan()
    ids = {state.photo.path.stem: state.id for state in workspace.search()}
    edits = {ids[f"IMG_{index}"]: [AddTags((path,))] for index, (*_, path) in enumerate(PHOTOS.values())}
    edits[ids["IMG_1"]] += [SetRating(4), SetLabel("Red")]
    workspace.edit_each(edits)
    return workspace


@pytest.fixture
def get_names(workspace):
    def get_names(photo_ids):
        return [list(PHOTOS)[int(state.photo.path.stem[4:])] for state in workspace.get_photos(photo_ids).values()]

    return get_names


@pytest.fixture
def find_names(photo_library, workspace, get_names):
    def find_names(text, **options):
        return get_names(photo_library.search.find_photos(workspace, Query(text), **options).photo_ids.tolist())

    return find_names
