import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox, QTreeWidgetItemIterator

from geotagger_desktop.gui.dialogs.tags.manager_dialog import TagManagerDialog
from geotagger_desktop.gui.dialogs.tags.rename_dialog import RenameTagDialog
from geotagger_desktop.gui.jobs import get_running_jobs, stop_jobs
from geotagger_desktop.gui.view_models.thumbnail_loader import ThumbnailLoader
from geotagger_desktop.gui.view_models.workspace_model import WorkspaceModel
from geotagger_desktop.model.arrays import EMBEDDING
from geotagger_desktop.model.edits import AddTags
from geotagger_desktop.model.keywords import PlaceDepth
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.services.analysis import AnalysisService
from geotagger_desktop.tagging.vocabulary import Vocabulary
from tests.support import read_exiftool_tags, write_photo
from tests.tagging.harness import EmbeddingFactory, FeatureSource

FOX_PATH, PIZZA_PATH = ("Animals", "Mammals", "fox"), ("Food and drink", "food", "pizza")
LEFT_BUTTON = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def embedding_by_stem():
    embeddings = EmbeddingFactory(Vocabulary(open_world_pack().get_part("vocabulary")))
    return {
        "a": embeddings.embed_labels("fox", strength=0.3),
        "b": embeddings.embed_labels("fox"),
        "d": embeddings.embed_labels("pizza"),
    }


@pytest.fixture
def workspace(library, photo_directory, embedding_by_stem, monkeypatch):
    """Saved photos of a fox with a high score (a), a lower score (b) and a user's tag (c), and of a pizza (d)."""
    for stem in "abcd":
        write_photo(photo_directory / f"{stem}.jpg", gps=(45.444, 12.329))
    workspace, features = library.open_directory(photo_directory), FeatureSource()
    workspace.scan()
    id_by_stem = {state.photo.path.stem: state.id for state in workspace.search()}
    features.descriptors = {id_by_stem[stem]: {EMBEDDING: vector} for stem, vector in embedding_by_stem.items()}
    monkeypatch.setattr(AnalysisService, "load_features", features.load_features)
    workspace.edit([id_by_stem["c"]], AddTags((FOX_PATH, ("<b>Anna</b>",))))
    workspace.apply_suggestions(id_by_stem.values())
    workspace.save()
    return workspace


@pytest.fixture
def dialog(qtbot, qapp, library, workspace):
    model = WorkspaceModel(workspace, qapp)
    dialog = TagManagerDialog(library, workspace, ThumbnailLoader(library, model))
    qtbot.addWidget(dialog)
    dialog.show()
    dialog.activateWindow()
    wait_until_idle(qtbot)
    yield dialog
    stop_jobs()
    model.deleteLater()


@pytest.fixture
def tree_page(dialog):
    return dialog.tree_page


@pytest.fixture
def rules_page(dialog):
    dialog.tab_widget.setCurrentWidget(dialog.rules_page)
    return dialog.rules_page


def wait_until_idle(qtbot):
    qtbot.waitUntil(lambda: not get_running_jobs(), timeout=60_000)


def click_widget(qtbot, widget):
    qtbot.mouseClick(widget, LEFT_BUTTON)
    wait_until_idle(qtbot)


def get_visible_items(tree):
    iterator = QTreeWidgetItemIterator(tree, QTreeWidgetItemIterator.IteratorFlag.NotHidden)
    return {item.text(0): item for item in (position.value() for position in iterator)}


def select_tag(qtbot, page, name):
    page.tag_tree.scrollToItem(item := get_visible_items(page.tag_tree)[name])
    qtbot.mouseClick(page.tag_tree.viewport(), LEFT_BUTTON, pos=page.tag_tree.visualItemRect(item).center())
    wait_until_idle(qtbot)


def get_counts(page):
    return {name: (item.text(1), item.text(2)) for name, item in get_visible_items(page.tag_tree).items()}


def read_subjects(directory, stem):
    subjects = read_exiftool_tags(directory / f"{stem}.jpg.xmp").get("Subject", [])
    return ({subjects} if isinstance(subjects, str) else set(subjects)) - {""}  # ExifTool gives an empty list as "".


def open_rename_dialog(qtbot, page, name):
    select_tag(qtbot, page, name)
    click_widget(qtbot, page.rename_button)
    return page.findChild(RenameTagDialog)


def merge_fox_into_pizza(qtbot, page):
    rename_dialog = open_rename_dialog(qtbot, page, "fox")
    rename_dialog.name_edit.setText(" > ".join(PIZZA_PATH))
    assert rename_dialog.confirm_button.text() == "Merge"
    click_widget(qtbot, rename_dialog.confirm_button)


def test_tree_shows_total_and_automatic_counts(tree_page):
    expected = {"Animals": ("3", "2"), "Italy": ("4", "4"), "<b>Anna</b>": ("1", "")}
    assert expected.items() <= get_counts(tree_page).items()


def test_search_filters_tree_to_matching_branch(qtbot, tree_page):
    qtbot.keyClicks(tree_page.search_edit, "FOX")
    assert list(get_counts(tree_page)) == list(FOX_PATH)


def test_rename_is_disabled_for_unchanged_name(qtbot, tree_page):
    assert not open_rename_dialog(qtbot, tree_page, "fox").confirm_button.isEnabled()


def test_merge_combines_counts_and_maps_future_suggestions(qtbot, tree_page, library):
    merge_fox_into_pizza(qtbot, tree_page)
    assert get_counts(tree_page)["pizza"] == ("4", "3")
    assert "fox" not in get_counts(tree_page)
    assert library.keywords.get_settings().mappings == (("fox", PIZZA_PATH),)


def test_saved_merge_is_one_undoable_write(qtbot, tree_page, workspace, photo_directory):
    original_sidecars = {path: path.read_bytes() for path in photo_directory.glob("*.xmp")}
    merge_fox_into_pizza(qtbot, tree_page)
    workspace.save()
    assert [read_subjects(photo_directory, stem) & {"fox", "pizza"} for stem in "abcd"] == [{"pizza"}] * 4
    workspace.undo_last_write()
    assert {path: path.read_bytes() for path in photo_directory.glob("*.xmp")} == original_sidecars


def test_removing_a_branch_can_be_undone(qtbot, tree_page):
    original_counts = get_counts(tree_page)
    select_tag(qtbot, tree_page, "Places")
    click_widget(qtbot, tree_page.remove_button)
    assert not {"Places", "Italy", "Venice"} & get_counts(tree_page).keys()
    click_widget(qtbot, tree_page.undo_button)
    assert get_counts(tree_page) == original_counts


def test_removing_automatic_tags_keeps_user_tags(qtbot, tree_page, workspace, photo_directory):
    click_widget(qtbot, tree_page.remove_automatic_button)
    buttons = tree_page.findChild(QMessageBox).buttons()
    click_widget(qtbot, next(button for button in buttons if button.text() == "Remove"))
    assert not tree_page.remove_automatic_button.isEnabled()
    workspace.save()
    assert [read_subjects(photo_directory, stem) for stem in "ac"] == [set(), {"fox", "<b>Anna</b>"}]
    assert "City" not in read_exiftool_tags(photo_directory / "a.jpg.xmp")


def test_review_lists_photos_by_ascending_score(qtbot, tree_page):
    select_tag(qtbot, tree_page, "fox")
    assert [item.photo.path.stem for item in tree_page.review_panel.items] == ["b", "a", "c"]


def test_review_keys_remove_or_keep_tag_and_select_next_photo(qtbot, tree_page):
    panel, view = tree_page.review_panel, tree_page.review_panel.list_view
    select_tag(qtbot, tree_page, "fox")
    qtbot.mouseClick(view.viewport(), LEFT_BUTTON, pos=view.visualRect(view.model().index(0)).center())
    view.setFocus()
    for key in (Qt.Key.Key_Delete, Qt.Key.Key_K):
        qtbot.keyClick(view, key)
        wait_until_idle(qtbot)
    assert [(item.photo.path.stem, item.score) for item in panel.items] == [("a", None), ("c", None)]
    assert get_counts(tree_page)["fox"] == ("2", "")


def test_empty_word_shows_error(qtbot, rules_page):
    click_widget(qtbot, rules_page.block_button)
    assert rules_page.message_label.text().startswith("Not changed")


def test_return_key_maps_word_without_closing_dialog(qtbot, dialog, rules_page, library):
    rules_page.word_edit.setText("sea")
    qtbot.keyClicks(rules_page.keyword_edit, "Natur > Meer\r")
    assert library.keywords.get_settings().rules == [("sea", ("Natur", "Meer"))]
    assert dialog.isVisible()


def test_block_button_blocks_word(qtbot, rules_page, library):
    rules_page.word_edit.setText("selfie")
    click_widget(qtbot, rules_page.block_button)
    assert library.keywords.get_settings().rules == [("selfie", ())]


def test_remove_button_removes_only_current_rule(qtbot, rules_page, library):
    library.keywords.map_word("sea", ("Meer",))
    library.keywords.block_word("selfie")
    rules_page.load_settings()
    rules_page.rule_table.setCurrentItem(rules_page.rule_table.topLevelItem(0))
    click_widget(qtbot, rules_page.remove_rule_button)
    assert library.keywords.get_settings().rules == [("selfie", ())]


def test_place_root_and_depth_are_stored(qtbot, rules_page, library):
    rules_page.root_combo.lineEdit().selectAll()
    qtbot.keyClicks(rules_page.root_combo.lineEdit(), "Orte\r")
    qtbot.keyClick(rules_page.depth_combo, Qt.Key.Key_Down)
    settings = library.keywords.get_settings()
    assert (settings.place_root, settings.place_depth) == (("Orte",), PlaceDepth.CITY)


def test_import_button_imports_keyword_list(qtbot, rules_page, library, tmp_path):
    (tmp_path / "list.txt").write_text("Tiere\n\tFuchs\n")
    click_widget(qtbot, rules_page.import_button)
    file_dialog = rules_page.findChild(QFileDialog)
    file_dialog.findChild(QLineEdit).setText(str(tmp_path / "list.txt"))
    file_dialog.accept()
    wait_until_idle(qtbot)
    assert rules_page.message_label.text().endswith(": 2")
    assert ("Tiere", "Fuchs") in library.keywords.get_known_keywords()
