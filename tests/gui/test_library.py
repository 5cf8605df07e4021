"""Journeys through All Photos: roots, trees, trips, the timeline, an unplugged drive and the pause."""

import shutil
import time

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from geotagger_desktop import Workspace
from geotagger_desktop.gui.settings import load_window_settings
from geotagger_desktop.gui.view_models.navigation_nodes import NodeKey, NodeKind
from geotagger_desktop.model.edits import AddTags
from geotagger_desktop.model.location import Point
from geotagger_desktop.model.query import Query
from tests.gui.driver import FLORENCE, VENICE
from tests.support import write_photo

SYDNEY = (-33.8568, 151.2153)
ITALY_NAMES = [f"{city}{index}.jpg" for city in ("florence", "venice") for index in range(3)]
SYDNEY_NAMES = [f"sydney{index}.jpg" for index in range(4)]


@pytest.fixture
def roots(tmp_path):
    """A trip to Italy under `laptop`, and one to Sydney under `drive`, whose last photo has no position."""
    laptop, drive = tmp_path / "laptop", tmp_path / "drive"
    for index in range(3):
        write_photo(laptop / f"italy/venice/venice{index}.jpg", f"2024-05-03 14:1{index}", VENICE)
        write_photo(laptop / f"italy/florence/florence{index}.jpg", f"2024-05-05 14:1{index}", FLORENCE)
        write_photo(drive / f"sydney{index}.jpg", f"2016-02-10 09:1{2 * index}", SYDNEY)
    write_photo(drive / "sydney3.jpg", "2016-02-10 09:13")
    return laptop, drive


@pytest.fixture
def driver(open_window, library, roots):
    for root in roots:
        library.roots.add(root)
    driver = open_window()
    driver.click_button("All Photos")
    return driver


def choose_directory(driver, directory):
    driver.dialog.setDirectory(str(directory))
    driver.dialog.accept()
    driver.wait_until_idle()


def get_item(driver, kind, *path):
    return driver.page.sidebar.tree.reveal_item(NodeKey(kind, tuple(map(str, path))))


def click_node(driver, kind, *path):
    """Click a node, and return the count that it shows."""
    tree, item = driver.page.sidebar.tree, get_item(driver, kind, *path)
    tree.scrollToItem(item)
    driver.click_widget(tree.viewport(), tree.visualItemRect(item).center())
    return int(item.text(1))


def open_trips(driver):
    tab_bar = driver.page.sidebar.tabBar()
    driver.click_widget(tab_bar, tab_bar.tabRect(1).center())
    return driver.page.sidebar.trips_panel.trip_list


def click_trip(driver, row, modifiers=Qt.KeyboardModifier.NoModifier):
    trip_list = open_trips(driver)
    driver.click_widget(trip_list.viewport(), trip_list.visualItemRect(trip_list.item(row)).center(), modifiers)


def get_trip_rows(driver):
    trip_list = open_trips(driver)
    return [trip_list.item(row).text().split("\n") for row in range(trip_list.count())]


def add_keyword(driver, file_name, *path):
    driver.session.model.submit_edit("Add tag", [driver.get_state(file_name).id], AddTags((path,)))
    driver.wait_until_idle()


def test_roots_are_added_from_the_welcome_page_and_the_sidebar(open_window, roots):
    driver = open_window()
    driver.click_button("Add a folder to the library")
    choose_directory(driver, roots[0])
    assert driver.visible_names == ITALY_NAMES
    driver.click_button("Add a folder or drive")
    choose_directory(driver, roots[1])
    assert driver.visible_names == sorted(ITALY_NAMES + SYDNEY_NAMES)


def test_adding_a_subdirectory_of_a_root_names_the_root(driver, roots):
    driver.click_menu_item("File", "Add Folder to Library")
    choose_directory(driver, roots[0] / "italy")
    assert f"The library has all of {roots[0]}." in driver.get_visible_text()


def test_removed_root_leaves_the_grid_and_keeps_its_files(driver, roots):
    tree = driver.page.sidebar.tree
    click_node(driver, NodeKind.DIRECTORY, roots[1])
    tree.customContextMenuRequested.emit(tree.visualItemRect(tree.currentItem()).center())
    menu = QApplication.activePopupWidget()
    driver.click_widget(menu, menu.actionGeometry(menu.actions()[-1]).center())
    driver.click_button("Remove")
    assert driver.visible_names == ITALY_NAMES
    assert sorted(path.name for path in roots[1].iterdir()) == SYDNEY_NAMES
    assert (tree.currentItem().text(1), get_item(driver, NodeKind.PLACE, "Australia")) == ("6", None)


def test_library_is_reopened_only_if_it_was_open_last(driver, open_window, roots):
    assert len(open_window().visible_names) == 10
    assert open_window(roots[1]).visible_names == SYDNEY_NAMES
    assert open_window().page is None


def test_directory_and_place_nodes_show_as_many_photos_as_they_count(driver, roots):
    for key, expected_names in (
        ((NodeKind.DIRECTORY, roots[0]), ITALY_NAMES),
        ((NodeKind.DIRECTORY, roots[0], "italy", "venice"), ITALY_NAMES[3:]),
        ((NodeKind.PLACE, "Australia"), SYDNEY_NAMES),
        ((NodeKind.PLACE, "Italy", "Tuscany", "Florence"), ITALY_NAMES[:3]),
        ((NodeKind.ALL,), sorted(ITALY_NAMES + SYDNEY_NAMES)),
    ):
        assert (click_node(driver, *key), driver.visible_names) == (len(expected_names), expected_names)


def test_tag_node_excludes_a_tag_of_the_same_name_under_another_parent(driver):
    add_keyword(driver, "sydney0.jpg", "People", "Paris")
    add_keyword(driver, "venice0.jpg", "Hotels", "Paris")
    assert (click_node(driver, NodeKind.TAG, "People", "Paris"), driver.visible_names) == (1, ["sydney0.jpg"])


def test_collection_nodes_show_picked_photos_and_saved_queries(driver, library):
    library.collections.create_collection("Best")
    library.collections.add_photos("Best", [driver.get_state("venice1.jpg").id])
    library.collections.create_collection("Down under", Query(place="Australia"))
    driver.press_keys("Ctrl+B", "Escape")
    assert (click_node(driver, NodeKind.COLLECTION, "Best"), driver.visible_names) == (1, ["venice1.jpg"])
    assert (click_node(driver, NodeKind.COLLECTION, "Down under"), driver.visible_names) == (4, SYDNEY_NAMES)


def test_clearing_the_filters_selects_all_photos_in_the_tree(driver):
    click_node(driver, NodeKind.PLACE, "Italy")
    assert "All Photos › Italy" in driver.get_visible_text()
    driver.fill_field(driver.page.grid_pane.filter_bar.search_field, "venice")
    driver.click_button("Clear")
    assert [item.text(0) for item in driver.page.sidebar.tree.selectedItems()] == ["All Photos"]


def test_reloaded_tree_keeps_photo_ids_that_another_panel_has_set(driver, roots):
    click_node(driver, NodeKind.DIRECTORY, roots[0])
    driver.session.filter_model.update_query(photo_ids=frozenset([driver.get_state("venice0.jpg").id]))
    add_keyword(driver, "venice0.jpg", "Boat")
    assert driver.visible_names == ["venice0.jpg"]


def test_trips_show_dates_counts_and_what_is_left_to_review(driver):
    assert [row[1:] for row in get_trip_rows(driver)] == [
        ["3 – 5 May 2024", "6 photos · all placed"],
        ["10 Feb 2016", "4 photos · 1 to review"],
    ]
    assert "2 trips, 2 countries" in driver.get_visible_text()
    click_trip(driver, 1)
    assert driver.visible_names == SYDNEY_NAMES
    driver.press_keys("N", "A")
    assert get_trip_rows(driver)[1][2] == "4 photos · all placed"


def test_trip_is_renamed(driver):
    click_trip(driver, 0)
    driver.click_button("Rename")
    driver.type_text("<b>Honeymoon</b>")
    assert get_trip_rows(driver)[0][0] == "<b>Honeymoon</b>"
    assert driver.visible_names == ITALY_NAMES


def test_trip_is_split_and_merged_again(driver):
    click_trip(driver, 0)
    driver.click_button("Split")
    driver.click_button("Split")
    assert [row[1] for row in get_trip_rows(driver)] == ["5 May 2024", "3 May 2024", "10 Feb 2016"]
    assert driver.visible_names == ITALY_NAMES[3:]
    click_trip(driver, 0, Qt.KeyboardModifier.ControlModifier)
    driver.click_button("Merge")
    driver.click_button("Merge")
    assert [row[1] for row in get_trip_rows(driver)] == ["3 – 5 May 2024", "10 Feb 2016"]
    assert driver.visible_names == ITALY_NAMES


def test_map_follows_a_trip_and_the_world_map_shows_every_trip(driver):
    def get_shown_points():
        view = driver.map_view
        return [each for each in (VENICE, SYDNEY) if view.rect().contains(view.point_to_pixel(Point(*each)))]

    click_trip(driver, 1)
    assert get_shown_points() == [SYDNEY]
    driver.click_button("World map")
    assert (get_shown_points(), len(driver.visible_names)) == ([VENICE, SYDNEY], 10)


def test_timeline_scrolls_the_grid_to_a_month(driver):
    timeline, grid = driver.page.timeline, driver.page.grid_pane.grid
    driver.press_keys(*["Ctrl+="] * 4)
    photo_id = driver.get_state("venice0.jpg").id
    assert grid.get_photo_rect(photo_id).top() > grid.viewport().height()
    driver.click_widget(timeline, QPoint(round(timeline.get_month_x(1)), 10))
    assert 0 < grid.get_photo_rect(photo_id).top() < 80
    grid.verticalScrollBar().setValue(0)
    assert timeline.get_current_index() == 0


@pytest.mark.parametrize("keeps_mount_point", [False, True])
def test_unplugged_drive_stays_browsable_and_its_edits_wait(driver, open_window, roots, tmp_path, keeps_mount_point):
    drive = roots[1]
    drive.rename(tmp_path / "unplugged")
    if keeps_mount_point:
        drive.mkdir()
    driver = open_window()
    assert "“drive” is offline" in driver.get_visible_text()
    assert get_item(driver, NodeKind.DIRECTORY, drive).text(0) == "drive (offline)"
    state = driver.get_state("sydney0.jpg")
    assert driver.session.model.is_offline(state.photo)
    driver.wait_until(lambda: driver.session.thumbnails.get_pixmap(state.id))

    for file_name in ("sydney0.jpg", "venice0.jpg"):
        add_keyword(driver, file_name, "Boat")
    driver.save_edits()
    assert f"the drive of {drive} is not connected" in driver.dialog.text.toPlainText()
    driver.press_keys("Escape")
    assert [each.photo.path.name for each in driver.get_states().values() if each.has_pending_edits] == ["sydney0.jpg"]

    shutil.rmtree(drive, ignore_errors=True)
    (tmp_path / "unplugged").rename(drive)
    driver.wait_until(lambda: "offline" not in driver.get_visible_text())
    driver.save_edits()
    assert "Boat" in next(drive.glob("sydney0*.xmp")).read_text()


def test_paused_analysis_stays_paused_after_a_restart_until_it_is_resumed(driver, open_window, monkeypatch):
    analyzed = []
    monkeypatch.setattr(Workspace, "analyze", lambda workspace, _: analyzed.append(workspace.name))
    driver.click_menu_item("File", "Pause Analysis")
    driver = open_window()
    assert analyzed == []
    driver.click_button("Analysis is paused")
    assert analyzed == ["All Photos"]
    open_window()
    assert analyzed == ["All Photos"] * 2


def test_progress_bar_pauses_a_running_analysis(driver, qtbot, library, monkeypatch):
    def analyze_until_cancelled(workspace, progress):
        while True:
            progress("Analysing", 1, 2)
            time.sleep(0.01)

    monkeypatch.setattr(Workspace, "analyze", analyze_until_cancelled)
    button = driver.page.status_bar.progress_bar.cancel_button
    driver.session.model.start_analysis()
    qtbot.waitUntil(lambda: button.isVisible() and button.text() == "Pause", timeout=60_000)
    driver.click_widget(button)
    assert load_window_settings(library).is_analysis_paused


def test_analysis_does_not_decode_photos_on_an_unplugged_drive(library, roots, tmp_path):
    library.roots.add(roots[1])
    workspace = library.open_all()
    workspace.scan()
    roots[1].rename(tmp_path / "unplugged")
    workspace.analyze()
    assert workspace.get_failures() == []
