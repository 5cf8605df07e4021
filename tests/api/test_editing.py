"""Pending edits, undo, redo and saving through a workspace."""

import shutil
from datetime import date, timedelta

import pytest

from geotagger_desktop import (
    GeotaggerError,
    Location,
    LocationOrigin,
    PhotoStatus,
    Query,
    RemoveTags,
    SetCaption,
    SetLocation,
    ShiftTime,
    open_library,
)
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.explanations import format_explanation
from tests.api.helpers import ADD_ANNA, VENICE, find_state, list_names, list_unsaved_names, open_located
from tests.support import read_exiftool_tags, run_cli, write_photo

ALL_NAMES = ["after.jpg", "before.jpg", "between.jpg"]


@pytest.fixture
def workspace(photo_library, photo_directory):
    write_photo(photo_directory / "phone/before.jpg", "2024-05-03 14:15", VENICE, "Phone")
    write_photo(photo_directory / "camera/between.jpg", "2024-05-03 14:21", camera="Camera")
    write_photo(photo_directory / "phone/after.jpg", "2024-05-03 14:30", (45.4345, 12.3392), "Phone")
    return open_located(photo_library, photo_directory)


@pytest.fixture
def photo_id(workspace):
    return find_state(workspace, "between.jpg").id


def test_edit_writes_no_sidecar_before_save(workspace, photo_id, photo_directory):
    changes = workspace.edit([photo_id], ADD_ANNA, SetCaption("Rialto"))
    assert changes.updated == {photo_id}
    assert workspace.plan_save().summary == {"tags added": 1, "caption changed": 1}
    assert not list(photo_directory.rglob("*.xmp"))


def test_undo_reverts_only_the_last_edit(workspace, photo_id):
    workspace.edit([photo_id], ADD_ANNA, label="Tag")
    workspace.edit([photo_id], SetCaption("Rialto"), label="Caption")
    assert workspace.undo() == "Caption"
    metadata = workspace.get_photo(photo_id).photo.metadata
    assert (metadata.caption, metadata.flat_keywords) == (None, ("Anna",))
    assert (workspace.undo_stack.undo_label, workspace.undo_stack.redo_label) == ("Tag", "Caption")


def test_redo_restores_an_undone_edit(workspace, photo_id):
    workspace.edit([photo_id], SetCaption("Rialto"))
    workspace.undo()
    workspace.redo()
    assert workspace.get_photo(photo_id).photo.metadata.caption == "Rialto"


def test_save_writes_the_sidecar_and_clears_pending_state(workspace, photo_id):
    workspace.edit([photo_id], ADD_ANNA, SetCaption("Rialto"))
    (sidecar,) = workspace.save().written
    assert (read_exiftool_tags(sidecar)["Subject"], read_exiftool_tags(sidecar)["Description"]) == ("Anna", "Rialto")
    state = workspace.get_photo(photo_id)
    assert (state.has_pending_edits, state.photo.metadata.caption) == (False, "Rialto")
    assert workspace.undo_stack.undo_label is None


def test_undo_last_write_removes_the_sidecar(workspace, photo_id):
    workspace.edit([photo_id], ADD_ANNA)
    (sidecar,) = workspace.save().written
    workspace.undo_last_write()
    assert not sidecar.exists()
    assert workspace.get_photo(photo_id).photo.metadata.keywords == ()


def test_edit_without_effect_adds_no_undo_step(workspace):
    assert workspace.edit(workspace.find_ids(), ADD_ANNA, label="Tag")
    assert not workspace.edit(workspace.find_ids(), ADD_ANNA, label="Again")
    assert workspace.undo_stack.undo_label == "Tag"


def test_invalid_edit_changes_nothing(workspace):
    with pytest.raises(GeotaggerError, match="time shift"):
        workspace.edit(workspace.find_ids(), ADD_ANNA, ShiftTime(timedelta(days=900_000)))
    assert (workspace.undo_stack.undo_label, list_unsaved_names(workspace)) == (None, [])


def test_edits_that_cancel_out_leave_the_photo_saved(workspace, photo_id):
    workspace.edit([photo_id], SetCaption("Rialto"))
    workspace.edit([photo_id], SetCaption(""))
    assert workspace.count(Query(status=PhotoStatus.UNSAVED)) == 0


def test_queries_see_pending_edits(workspace, photo_id):
    workspace.edit([photo_id], ADD_ANNA, SetCaption("Rialto"), SetLocation(Location(41.9, 12.5, LocationOrigin.USER)))
    for query in (Query(tag="anna"), Query("rialto"), Query(place="Rome"), Query(status=PhotoStatus.UNSAVED)):
        assert list_names(workspace, query) == ["between.jpg"]


def test_queries_omit_values_that_a_pending_edit_removed(workspace, photo_id):
    workspace.edit([photo_id], ADD_ANNA, SetCaption("Rialto"))
    workspace.save()
    workspace.edit([photo_id], RemoveTags((("Anna",),)), SetCaption(""))
    assert (workspace.count(Query(tag="anna")), workspace.count(Query("rialto"))) == (0, 0)


def test_workspace_without_pending_edits_sees_saved_values(workspace, photo_library, photo_directory):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    saved_view = open_located(photo_library, photo_directory, include_pending=False)
    assert (saved_view.count(), saved_view.count(Query(tag="anna"))) == (3, 0)


def test_pending_edits_survive_a_restart_and_a_move(workspace, photo_directory):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    with open_library() as restarted:
        reopened = open_located(restarted, photo_directory.rename(photo_directory.with_name("moved")))
        assert list_unsaved_names(reopened) == list_names(reopened, Query(tag="Anna")) == ALL_NAMES
        reopened.undo()
        assert list_unsaved_names(open_located(restarted, reopened.directory)) == []


def test_pending_edits_survive_loss_of_the_catalog(workspace, photo_directory, isolated_home):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    shutil.rmtree(isolated_home / "cache")
    with open_library() as restarted:
        assert list_unsaved_names(open_located(restarted, photo_directory)) == ALL_NAMES


def test_second_workspace_sees_and_undoes_the_edit(workspace, photo_id, photo_directory):
    with open_library() as other_library:
        other = open_located(other_library, photo_directory)
        revision = other.get_revision()
        workspace.edit([photo_id], ADD_ANNA, label="Tag")
        assert other.get_changes(revision).updated == {photo_id}
        assert other.undo() == "Tag"
    assert not workspace.get_photo(photo_id).has_pending_edits


def test_saving_a_subdirectory_leaves_other_photos_pending(workspace, photo_library, photo_directory):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    assert len(open_located(photo_library, photo_directory / "phone").save().written) == 2
    assert list_unsaved_names(workspace) == ["between.jpg"]


def test_discard_drops_only_the_edits_of_its_directory(workspace, photo_library, photo_directory):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    open_located(photo_library, photo_directory / "phone").discard()
    assert list_unsaved_names(workspace) == ["between.jpg"]


def test_shift_written_before_a_crash_is_not_applied_twice(workspace, photo_id, photo_directory):
    workspace.edit([photo_id], ShiftTime(timedelta(hours=1)))
    run_cli("set", photo_directory / "camera/between.jpg", "--shift-time", "+1:00:00")
    workspace.scan()
    assert workspace.get_photo(photo_id).photo.metadata.capture_time.iso_text == "2024-05-03T15:21:00"


def test_photo_that_fails_to_save_stays_pending(workspace, photo_directory):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    (photo_directory / "camera/between.jpg.xmp").write_text("<x:xmpmeta")
    assert [failure.path.name for failure in workspace.save().failures] == ["between.jpg"]
    assert list_unsaved_names(workspace) == ["between.jpg"]


def test_tag_command_neither_writes_nor_drops_pending_edits(workspace, photo_directory):
    workspace.edit(workspace.find_ids(), ADD_ANNA)
    run_cli("tag", photo_directory, "--write", "--use", "time")
    assert not any(b"Anna" in sidecar.read_bytes() for sidecar in photo_directory.rglob("*.xmp"))
    workspace.scan()
    assert list_unsaved_names(workspace) == ALL_NAMES


def test_scan_applies_pending_edits_to_a_changed_sidecar(workspace, photo_id, photo_directory):
    workspace.edit([photo_id], ADD_ANNA)
    run_cli("set", photo_directory / "camera/between.jpg", "--add-tag", "Ben")
    assert workspace.scan().updated == {photo_id}
    assert workspace.get_photo(photo_id).photo.metadata.flat_keywords == ("Ben", "Anna")


def test_unaccepted_estimate_adds_no_tags(workspace, photo_id):
    assert workspace.get_photo(photo_id).location.origin is LocationOrigin.ESTIMATED
    assert not workspace.apply_suggestions([photo_id])


def test_accepted_estimate_is_saved_with_its_reason(workspace, photo_id):
    reason = format_explanation(workspace.get_photo(photo_id).location.reason)
    assert (workspace.find_acceptable(0.001), workspace.find_acceptable(25)) == ([], [photo_id])
    workspace.accept_estimates([photo_id])
    workspace.save()
    location = workspace.get_photo(photo_id).location
    assert (location.origin, location.reason) == (LocationOrigin.ACCEPTED, reason)


def test_rejected_estimate_returns_only_after_undo(workspace, photo_id):
    workspace.reject_estimates([photo_id])
    workspace.locate()
    assert workspace.find_acceptable(25) == []
    workspace.undo()
    workspace.locate()
    assert workspace.find_acceptable(25) == [photo_id]


def test_estimate_follows_a_correction(workspace, photo_id):
    workspace.edit(workspace.find_ids(Query(camera="Phone")), SetLocation(Location(41.9, 12.5, LocationOrigin.USER)))
    assert workspace.locate().updated == {photo_id}
    assert workspace.get_photo(photo_id).place.city == "Rome"


def test_clock_correction_replaces_the_previous_one_until_undone(workspace):
    first, second = (
        ClockCorrection("Camera", date(2024, 5, 1), date(2024, 5, 9), timedelta(hours=hours), "typed", True)
        for hours in (1, 2)
    )

    def locate_and_list_shifts():
        workspace.locate()
        return [correction.shift for correction in workspace.get_geolocation_result().clock_corrections]

    workspace.set_clock_correction(first)
    workspace.set_clock_correction(second)
    assert locate_and_list_shifts() == [second.shift]
    workspace.undo()
    assert locate_and_list_shifts() == [first.shift]
