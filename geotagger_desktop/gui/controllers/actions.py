"""The `QAction`s of an open directory. The controller or panel that carries one out connects to it."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.view_models.formatting import format_rating
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.gui.widgets.factories import escape_mnemonics, format_tooltip
from geotagger_desktop.gui.widgets.icons import get_icon
from geotagger_desktop.model.metadata import COLOR_LABELS, MAX_RATING, REJECTED
from geotagger_desktop.model.query import PhotoStatus

StandardKey = QKeySequence.StandardKey


def create_action(owner: QObject, text: str, keys: Sequence[str] | StandardKey = (), icon_name: str = "") -> QAction:
    action = QAction(text, owner)
    shortcuts = QKeySequence.keyBindings(keys) if isinstance(keys, StandardKey) else list(map(QKeySequence, keys))
    action.setShortcuts(shortcuts)
    action.setMenuRole(QAction.MenuRole.NoRole)
    if icon_name:
        action.setIcon(get_icon(icon_name))
        action.setIconVisibleInMenu(False)
    return action


class PageActions(QObject):
    """Creates the actions and keeps each enabled while it applies. A focused text field overrides their shortcuts."""

    def __init__(self, session: DirectorySession, page: QWidget) -> None:
        super().__init__(page)
        self._session = session
        self.save = create_action(self, "&Save…", StandardKey.Save)
        self.undo_save = create_action(self, "&Undo Last Save…")
        self.discard = create_action(self, "&Discard Unsaved Changes…")
        self.reload = create_action(self, "Read Folder &Again", ["F5"])
        self.load_track = create_action(self, "Load &Track…")
        self.export = create_action(self, "&Export…", ["Ctrl+E"], "export")
        self.manage_collections = create_action(self, "&Collections…", ["Ctrl+B"], "star")
        self.manage_private_zones = create_action(self, "Private &Zones…")
        self.find_duplicates = create_action(self, "Find Dupl&icates…")
        self.manage_packs = create_action(self, "&Packs…")
        self.download_encoder = create_action(self, "Download &Image Model…")

        self.undo = create_action(self, "&Undo", StandardKey.Undo, "undo")
        self.redo = create_action(self, "&Redo", ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
        self.copy = create_action(self, "&Copy Position", StandardKey.Copy)
        self.paste = create_action(self, "&Paste Position", StandardKey.Paste)
        self.select_all = create_action(self, "Select &All", StandardKey.SelectAll)
        self.select_none = create_action(self, "Select &None", ["Ctrl+Shift+A"])
        self.find_photos = create_action(self, "&Find Photos", StandardKey.Find)
        self.find_similar = create_action(self, "&More Like This", ["Ctrl+M"])

        self.set_ratings = {
            rating: create_action(self, format_rating(rating).title(), [str(rating)])
            for rating in range(MAX_RATING + 1)
        }
        self.set_ratings[REJECTED] = create_action(self, "Re&ject Photo", ["X"])
        self.clear_reject = create_action(self, "&Unreject Photo", ["U"])
        self.toggle_labels = {
            label: create_action(self, f"&{label} Label", keys)
            for label, keys in zip(COLOR_LABELS, (["6"], ["7"], ["8"], ["9"], []), strict=True)
        }
        self.clear_label = create_action(self, "&No Label")
        self._rating_actions = [*self.set_ratings.values(), self.clear_reject]
        self._rating_actions += [*self.toggle_labels.values(), self.clear_label]
        for action in self._rating_actions:
            action.setAutoRepeat(False)  # With Caps Lock, a held key would rate one photo after another.

        self.accept = create_action(self, "&Accept Guess", ["A"])
        self.move = create_action(self, "&Move To…", ["M"])
        self.reject = create_action(self, "&Reject Guess", ["R"])
        self.accept_center = create_action(self, "Put Right at the &Guessed Place", ["Alt+0"])
        self.accept_alternatives = [
            create_action(self, f"Take Runner-up &{digit}", [f"Alt+{digit}"]) for digit in "123"
        ]
        self.next_stop = create_action(self, "&Next Stop to Review", ["N"])
        self.previous_stop = create_action(self, "&Previous Stop to Review", ["Shift+N"])
        self.accept_within = create_action(self, "Accept All &Within…", ["Shift+A"])
        self.set_countries = create_action(self, "Limit Guesses to C&ountries…")
        self.clear_position = create_action(self, "C&lear Position", ["Del", "Backspace"])
        self.save_place = create_action(self, "&Save Position as a Place…")
        self.edit_clocks = create_action(self, "Camera &Clocks…")
        self.slide_clock = create_action(self, "Sl&ide Clock Along Track")
        self.draw_private_zone = create_action(self, "&Draw Private Zone")
        self.shift_time = create_action(self, "Shift &Time…")
        self.set_time_zone = create_action(self, "Set Time &Zone…")

        self.add_tag = create_action(self, "&Add Tag…", ["T"])
        self.tag_selected = create_action(self, "Add &Suggested Tags", ["Shift+T"])
        self.tag_all = create_action(self, "Add Suggested Tags to A&ll Shown", ["Ctrl+Shift+T"])
        self.manage_tags = create_action(self, "&Manage Tags…")

        self.toggle_preview = create_action(self, "Large &Preview", ["Space"])
        self.toggle_preview.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.show_grid = create_action(self, "Map and &Grid", ["G"])
        self.show_preview = create_action(self, "Singl&e Photo", ["E"])
        self.toggle_comparison = create_action(self, "&Compare Side by Side", ["C"])
        self.toggle_zoom = create_action(self, "&Zoom to 100%", ["Z"])
        self.toggle_full_screen = create_action(self, "F&ull Screen", ["F", "F11"])
        self.toggle_filmstrip = create_action(self, "F&ilmstrip", ["Ctrl+3"])
        self._view_toggles = [self.toggle_preview, self.toggle_comparison, self.toggle_zoom, self.toggle_full_screen]
        self.toggle_stacking = create_action(self, "S&tack Similar Photos", ["Ctrl+G"])
        self.toggle_stack = create_action(self, "&Expand or Collapse Stack", ["S"])
        self.select_stack = create_action(self, "Select &Whole Stack", ["Shift+S"])
        self.collapse_stacks = create_action(self, "&Collapse All Stacks")
        self.open_externally = create_action(self, "&Open in Default App")
        self.show_directory = create_action(self, "Show in File Ma&nager")
        self.show_on_map = create_action(self, "Show on &Map", ["Shift+M"])
        self.find_place = create_action(self, "Search for a P&lace", ["Ctrl+L"])
        self.toggle_filters = create_action(self, "More &Filters", ["Ctrl+Shift+F"], "filter")
        self.toggle_sidebar = create_action(self, "&Sidebar", ["Ctrl+1"], "sidebar")
        self.toggle_details = create_action(self, "&Details", ["Ctrl+2"], "details")
        self.enlarge_thumbnails = create_action(self, "La&rger Thumbnails", ["Ctrl+=", "Ctrl++"])
        self.shrink_thumbnails = create_action(self, "Smaller &Thumbnails", ["Ctrl+-"])
        self.next_panel = create_action(self, "Ne&xt Panel", ["F6"])
        panel_toggles = self.toggle_filters, self.toggle_sidebar, self.toggle_details, self.toggle_filmstrip
        for action in (*self._view_toggles, *panel_toggles, self.toggle_stacking):
            action.setCheckable(True)
        self.toggle_stacking.setChecked(session.stacks.is_enabled)
        self.toggle_stacking.toggled.connect(session.stacks.set_enabled)
        self.toggle_stack.triggered.connect(self._toggle_selected_stacks)
        self.select_stack.triggered.connect(session.stacks.select_hidden_members)
        self.collapse_stacks.triggered.connect(session.stacks.collapse_all)

        self.find_similar.triggered.connect(
            lambda: session.filter_model.set_similar_photo(session.selection.current_id)
        )
        for signal in (
            session.model.changed,
            session.filter_model.listing_changed,
            session.filter_model.facets_changed,
            session.selection.changed,
            session.stacks.changed,
        ):
            signal.connect(self._update_enabled_states)
        self._update_enabled_states()

    def _toggle_selected_stacks(self) -> None:
        """Expand or collapse the selected stacks, or turn stacking on if it is off."""
        if self._session.stacks.is_enabled:
            self._session.stacks.toggle_stacks(self._session.selection.ids)
        self.toggle_stacking.setChecked(True)

    def _update_enabled_states(self) -> None:
        session, model, filter_model = self._session, self._session.model, self._session.filter_model
        undo_stack, current, estimate = session.workspace.undo_stack, session.current_photo, session.current_estimate
        status_counts = filter_model.facets.statuses
        is_complete = not model.is_partial  # An action on all photos must not skip those that are not scanned yet.
        has_edits = is_complete and (status_counts[PhotoStatus.UNSAVED] or undo_stack.undo_label)
        has_corrections = is_complete and any(clock.shift for clock in model.geolocation_result.clock_corrections)
        for action, verb, step_label in (
            (self.undo, "Undo", undo_stack.undo_label),
            (self.redo, "Redo", undo_stack.redo_label),
        ):
            text = f"{verb} {step_label or ''}".strip()
            action.setText(f"&{escape_mnemonics(text)}")
            action.setToolTip(format_tooltip(text))
            action.setIconText(verb)
            action.setEnabled(is_complete and step_label is not None)
        for condition, actions in (
            ((has_edits or has_corrections) and not model.scan_error, [self.save]),
            (has_edits, [self.discard]),
            (current, [self.move, self.paste, self.add_tag, self.tag_selected, self.shift_time, self.set_time_zone]),
            (current, [self.clear_position, self.open_externally, self.show_directory, self.find_similar]),
            (current, self._rating_actions),
            (current and current.location and not current.location.is_wide_estimate, [self.copy, self.save_place]),
            (estimate or len(session.selection.ids) > 1, [self.accept, self.reject]),
            (estimate, [self.accept_center]),
            (status_counts[PhotoStatus.ESTIMATED], [self.accept_within]),
            (
                is_complete and model.listing,
                [self.export, self.tag_all, self.select_all, self.manage_tags, self.set_countries],
            ),
            (is_complete and model.listing, [self.find_duplicates]),
            (filter_model.listing, [*self._view_toggles, self.show_preview, self.toggle_stack]),
            (session.stacks.is_enabled, [self.select_stack, self.collapse_stacks]),
            (len(filter_model.unreviewed_stop_indexes), [self.next_stop, self.previous_stop]),
        ):
            for action in actions:
                action.setEnabled(bool(condition))
        for index, action in enumerate(self.accept_alternatives):
            action.setEnabled(estimate is not None and index < len(estimate.alternatives))
