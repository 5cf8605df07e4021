import pytest

from geotagger_desktop import open_library
from tests.gui.driver import FLORENCE, VENICE, WindowDriver
from tests.support import write_photo


@pytest.fixture
def library(isolated_home):
    with open_library() as library:
        yield library


@pytest.fixture
def trip(photo_directory):
    """Two days of phone photos with GPS and camera photos without, and one undated scan."""
    for day, name, (lat, lon) in ((3, "a", VENICE), (5, "b", FLORENCE)):
        write_photo(photo_directory / f"phone/{name}1.jpg", f"2024-05-0{day} 14:15", (lat, lon), "Phone")
        write_photo(photo_directory / f"camera/{name}2.jpg", f"2024-05-0{day} 14:18", camera="Camera")
        write_photo(photo_directory / f"camera/{name}3.jpg", f"2024-05-0{day} 14:21", camera="Camera")
        write_photo(photo_directory / f"phone/{name}4.jpg", f"2024-05-0{day} 14:25", (lat + 0.0004, lon), "Phone")
    write_photo(photo_directory / "box/scan.jpg")
    return photo_directory


@pytest.fixture
def open_window(qtbot, library):
    drivers = []

    def open_driver(directory=None):
        while drivers:
            drivers.pop().close()
        drivers.append(WindowDriver(library, directory))
        return drivers[0]

    yield open_driver
    for driver in drivers:
        driver.close()


@pytest.fixture
def driver(open_window, trip):
    return open_window(trip)
