import pytest

from geotagger_desktop.gui.panels.details.file_details import format_exposure
from geotagger_desktop.model.metadata import REJECTED
from geotagger_desktop.model.photo import Exposure
from tests.export.factories import write_tags
from tests.support import read_exiftool_tags, write_photo


def test_rating_and_label_buttons_toggle_their_value(driver):
    section = driver.page.details_panel.rating_section
    driver.click_photo("a1.jpg")
    for button, expected in (
        (section.rating_buttons[3], (3, None)),
        (section.label_buttons["Blue"], (3, "Blue")),
        (section.rating_buttons[REJECTED], (REJECTED, "Blue")),
        (section.rating_buttons[REJECTED], (0, "Blue")),
        (section.label_buttons["Blue"], (0, None)),
    ):
        driver.click_widget(button)
        metadata = driver.get_state("a1.jpg").photo.metadata
        assert (metadata.rating, metadata.label) == expected


def test_bulk_edit_of_differing_creators_is_listed_and_saved(driver, trip):
    panel = driver.page.details_panel
    creator_field = panel.description_form.fields["creator"].line_edit
    driver.click_photo("a1.jpg")
    driver.fill_field(creator_field, "Ann")
    driver.fill_field(panel.position_section.name_form.fields["place.city"].line_edit, "Venezia")
    driver.fill_field(panel.tags_section.field, "gondola")
    driver.click_photo("a1.jpg")
    driver.press_keys("Ctrl+A")
    assert creator_field.placeholderText() == "Various"
    driver.fill_field(creator_field, "<b>Bert</b>")
    driver.press_keys("Ctrl+S")
    assert all(text in driver.get_visible_text() for text in ("<b>Bert</b>", "Venezia", "gondola"))
    driver.press_keys("Return")
    assert read_exiftool_tags(trip / "box/scan.jpg.xmp")["Creator"] == "<b>Bert</b>"
    assert read_exiftool_tags(trip / "phone/a1.jpg.xmp")["City"] == "Venezia"


def test_panel_shows_lens_exposure_and_size(open_window, photo_directory):
    write_tags(write_photo(photo_directory / "a.jpg"), "-LensModel=XF35mm", "-ExposureTime=1/250", "-FNumber=2.8")
    driver = open_window(photo_directory)
    driver.click_photo("a.jpg")
    assert "XF35mm\n1/250 s · f/2.8\n96 × 64" in driver.get_visible_text()


@pytest.mark.parametrize(
    ("exposure", "expected"),
    [(Exposure(0.0166, 1.78, 64, 4.25), "1/60 s · f/1.8 · ISO 64 · 4.2 mm"), (Exposure(0.6, 0.95), "0.6 s · f/0.95")],
)
def test_exposure_is_formatted_as_cameras_show_it(exposure, expected):
    assert format_exposure(exposure) == expected
