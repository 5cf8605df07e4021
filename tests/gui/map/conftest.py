import pytest

from geotagger_desktop.gui.jobs import stop_jobs
from geotagger_desktop.gui.map.view import MapView
from geotagger_desktop.gui.widgets.theme import LIGHT_THEME, apply_theme
from tests.gui.map.driver import MapDriver


@pytest.fixture
def open_map(qtbot, qapp, library):
    apply_theme(qapp, LIGHT_THEME)

    def create_driver():
        view = MapView(library)
        qtbot.addWidget(view)
        view.resize(600, 400)
        view.show()
        qtbot.waitExposed(view)
        return MapDriver(view, qtbot)

    yield create_driver
    stop_jobs()


@pytest.fixture
def driver(open_map):
    return open_map()
