"""The order of the actions in the menus."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from geotagger_desktop.gui.controllers.actions import PageActions

type MenuItems = list[QAction | Submenu | None]
"""None is a separator."""


class Submenu(NamedTuple):
    title: str
    items: MenuItems


def build_page_menus(actions: PageActions) -> Mapping[str, MenuItems]:
    """Return the items that an open directory adds to the menu bar, by menu title."""
    return {
        "&File": [
            *(actions.reload, actions.load_track, None),
            *(actions.save, actions.undo_save, actions.discard, None),
            *(actions.export, actions.manage_collections, actions.manage_private_zones, actions.find_duplicates, None),
            *(actions.manage_packs, actions.download_encoder),
        ],
        "&Edit": [
            *(actions.undo, actions.redo, None),
            *(actions.copy, actions.paste, None),
            *(actions.select_all, actions.select_none, actions.find_photos, actions.find_similar),
        ],
        "Ph&oto": [
            *(*_get_rating_items(actions), None, *_get_label_items(actions), None),
            *(actions.toggle_stacking, actions.toggle_stack, actions.select_stack, actions.collapse_stacks),
        ],
        "&Place": [
            *(actions.accept, actions.move, actions.reject, actions.accept_center, *actions.accept_alternatives, None),
            *(actions.next_stop, actions.previous_stop, actions.accept_within, actions.set_countries, None),
            *(actions.clear_position, actions.save_place, actions.draw_private_zone, None),
            *(actions.edit_clocks, actions.slide_clock, actions.shift_time, actions.set_time_zone),
        ],
        "&Tags": [actions.add_tag, actions.tag_selected, actions.tag_all, None, actions.manage_tags],
        "&View": [
            *(actions.show_grid, actions.show_preview, actions.toggle_comparison, actions.toggle_preview),
            *(actions.toggle_zoom, actions.toggle_full_screen, actions.toggle_filmstrip, None),
            *(actions.open_externally, actions.show_directory, None),
            *(actions.show_on_map, actions.find_place, None),
            *(actions.toggle_sidebar, actions.toggle_details, actions.toggle_filters, actions.next_panel, None),
            *(actions.enlarge_thumbnails, actions.shrink_thumbnails),
        ],
    }


def build_context_menu(actions: PageActions) -> MenuItems:
    """Return the items of the context menu of a photo or a stop."""
    return [
        *(actions.toggle_preview, actions.show_on_map, actions.open_externally, actions.show_directory),
        *(actions.toggle_comparison, actions.find_similar, None),
        *(Submenu("Rating", _get_rating_items(actions)), Submenu("Colour Label", _get_label_items(actions)), None),
        *(actions.accept, actions.move, actions.reject, None),
        *(actions.copy, actions.paste, actions.clear_position, actions.save_place, None),
        *(actions.tag_selected, actions.edit_clocks, None),
        *(actions.manage_collections, actions.export),
    ]


def populate_menu(menu: QMenu, items: MenuItems) -> QMenu:
    for item in items:
        if isinstance(item, Submenu):
            menu.addMenu(populate_menu(QMenu(item.title, menu), item.items))
        elif item:
            menu.addAction(item)
        else:
            menu.addSeparator()
    return menu


def _get_rating_items(actions: PageActions) -> MenuItems:
    return [*actions.set_ratings.values(), actions.clear_reject]


def _get_label_items(actions: PageActions) -> MenuItems:
    return [*actions.toggle_labels.values(), actions.clear_label]
