from datetime import datetime


def test_apply_button_changes_dates_once_and_can_be_undone(driver):
    def get_time():
        return driver.get_state("a3.jpg").photo.metadata.capture_time.wall_time

    model = driver.session.model
    driver.click_photo("a2.jpg")
    driver.click_menu_item("Place", "Camera Clocks")
    assert not driver.dialog.apply_button.isEnabled()
    driver.fill_field(driver.dialog.time_field, "2024-05-03 15:18:00")
    driver.click_button("Apply to Dates")
    assert get_time() == datetime(2024, 5, 3, 15, 21)
    assert (model.geolocation_result.clock_corrections, driver.dialog.apply_button.isEnabled()) == ((), False)
    driver.click_button("Close")
    driver.press_keys("Ctrl+Z")
    assert (get_time(), len(model.geolocation_result.clock_corrections)) == (datetime(2024, 5, 3, 14, 21), 1)
