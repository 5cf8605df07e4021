import numpy as np
import pytest

from geotagger_desktop.features.vector_store import VectorStore
from geotagger_desktop.gui.controllers.search_controller import TEXT_ENCODER_TOPIC
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.edits import SetRating
from geotagger_desktop.util.app_directories import AppDirectories
from tests.gui.driver import FLORENCE


@pytest.fixture
def filter_bar(driver):
    return driver.page.grid_pane.filter_bar


def choose_item(driver, combo, text):
    combo.setCurrentText(text)
    combo.activated.emit(combo.currentIndex())
    driver.wait_until_idle()


def test_removing_a_chip_widens_the_search(driver, filter_bar):
    driver.fill_field(filter_bar.search_field, "Venedig 2023")
    assert (list(filter_bar.summary.chips), driver.visible_names) == (["Place: Venedig", "Date: 2023"], [])
    driver.click_widget(filter_bar.summary.chips["Date: 2023"])
    assert filter_bar.search_field.text() == "Venedig"
    assert driver.visible_names == ["a1.jpg", "a2.jpg", "a3.jpg", "a4.jpg"]


def test_search_moves_the_map_and_becomes_a_collection_and_a_tag(driver, filter_bar, library):
    driver.fill_field(filter_bar.search_field, "Firenze")
    assert driver.map_view.get_center() == pytest.approx(FLORENCE, abs=0.02)
    for action in filter_bar.summary.save_menu.actions():
        action.trigger()
        driver.wait_until_idle()
        driver.fill_field(driver.dialog.field, "Tuscan")
    assert library.collections.get_collection("Tuscan").query.place == "Firenze"
    assert driver.get_state("b2.jpg").photo.metadata.keywords == (("Tuscan",),)


def test_description_without_the_model_says_what_is_missing(driver, filter_bar):
    driver.fill_field(filter_bar.search_field, "<b>boat")
    assert "Description: <b>boat" in driver.get_visible_text()
    driver.click_widget(filter_bar.summary.model_button)
    assert "text model" in driver.page.notification_bar.get_text(TEXT_ENCODER_TOPIC)


def test_rating_filter_combines_with_the_sort_order(driver, filter_bar):
    for name, rating in (("a1.jpg", 2), ("a2.jpg", -1), ("b1.jpg", 5)):
        driver.session.model.submit_edit("Rate", [driver.get_state(name).id], SetRating(rating))
    choose_item(driver, filter_bar.rating_combo, "★★ or more")
    choose_item(driver, filter_bar.sort_combo, "Most stars")
    assert driver.get_names(driver.session.filter_model.listing.photo_ids[:1].tolist()) == ["b1.jpg"]
    assert sorted(driver.visible_names) == ["a1.jpg", "b1.jpg"]
    choose_item(driver, filter_bar.rating_combo, "Rejected")
    assert driver.visible_names == ["a2.jpg"]


def test_similar_photos_are_shown_until_the_chip_is_removed(driver, filter_bar):
    photos = [driver.get_state(name).photo for name in ("b1.jpg", "a1.jpg", "a2.jpg")]
    vectors = np.eye(768)[[0, 0, 1]]
    VectorStore(AppDirectories.from_environment().cache / "descriptors").save_vectors(
        {photo.fingerprint: {EMBEDDING: vector} for photo, vector in zip(photos, vectors, strict=True)}
    )
    driver.session.filter_model.set_similar_photo(photos[0].id)
    driver.wait_until_idle()
    assert (sorted(driver.visible_names), filter_bar.sort_combo.currentText()) == (["a1.jpg", "b1.jpg"], "Best match")
    driver.click_button("More like this")
    assert len(driver.visible_names) == 9


def test_collections_dialog_saves_the_search_as_it_was_read(driver, filter_bar, library):
    driver.fill_field(filter_bar.search_field, "Firenze")
    driver.page.page_actions.manage_collections.trigger()
    driver.wait_until_idle()
    driver.click_button("New from filter…")
    driver.fill_field(driver.dialog.field, "Tuscan")
    assert library.collections.get_collection("Tuscan").query.place == "Firenze"
