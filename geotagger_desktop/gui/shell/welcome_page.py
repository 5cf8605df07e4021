"""The page that is shown while no directory is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from geotagger_desktop import PhotoLibrary
from geotagger_desktop.gui.settings import get_recent_directories
from geotagger_desktop.gui.shell.library_actions import LibraryActions
from geotagger_desktop.gui.widgets.factories import (
    LayoutItem,
    create_action_button,
    create_button,
    create_column,
    create_icon_button,
    create_label,
    create_row,
    format_tooltip,
    wrap_layout,
)
from geotagger_desktop.gui.widgets.icons import get_application_icon, get_icon

MAX_LISTED_DIRECTORIES = 6
LIST_WIDTH = 260


class WelcomePage(QWidget):
    def __init__(
        self,
        library: PhotoLibrary,
        open_action: QAction,
        sample_action: QAction,
        library_actions: LibraryActions,
        open_directory: Callable[[Path], None],
    ) -> None:
        super().__init__()
        logo_label = create_label()
        logo_label.setPixmap(get_application_icon().pixmap(QSize(96, 96), self.devicePixelRatioF()))
        roots, recent_directories = library.roots.get_paths(), get_recent_directories(library)
        open_button = create_action_button(open_action, "Open a folder…", "" if roots else "primary")
        library_button = (
            create_action_button(library_actions.open_all, "All Photos", "primary")
            if roots
            else create_action_button(library_actions.add_root, "Add a folder to the library…")
        )
        sample_button = create_action_button(sample_action, "Try the sample album")
        labels = (
            logo_label,
            create_label("Put your photos on the map", "headline"),
            create_label(
                "Open a folder, or drop one here. Geotagger proposes places and tags, and you confirm them.", "muted"
            ),
            create_label("Originals are never changed, and no photo leaves this computer.", "muted"),
        )
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        lists = []
        if roots:
            rows = [
                create_row(
                    _create_directory_button(root, open_directory),
                    create_icon_button("close", f"Remove {root}", partial(library_actions.confirm_removal, root)),
                )
                for root in roots[:MAX_LISTED_DIRECTORIES]
            ]
            add_button = create_action_button(library_actions.add_root, "Add a folder or drive…", "choice")
            lists.append(_create_list("LIBRARY", *rows, add_button))
        if recent_directories := recent_directories[:MAX_LISTED_DIRECTORIES]:
            lists.append(
                _create_list("RECENT", *(_create_directory_button(path, open_directory) for path in recent_directories))
            )
        buttons = (library_button, open_button) if roots else (open_button, library_button)
        button_row, list_row = (
            create_row(None, *buttons, sample_button, None),
            create_row(None, *lists, None, spacing=32),
        )
        self.setLayout(create_column(None, *labels, 14, button_row, 20, list_row, None, spacing=6, margin=24))
        self.setFocusProxy(buttons[0])


def _create_directory_button(directory: Path, open_directory: Callable[[Path], None]) -> QPushButton:
    button = create_button(f" {directory.name or directory}", partial(open_directory, directory), "choice")
    button.setIcon(get_icon("folder"))
    button.setToolTip(format_tooltip(str(directory)))
    return button


def _create_list(title: str, *rows: LayoutItem) -> QWidget:
    widget = wrap_layout(create_column(create_label(title, "section"), 4, *rows, None, spacing=2))
    widget.setFixedWidth(LIST_WIDTH)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
    return widget
