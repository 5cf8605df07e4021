"""Measure the CPU time of the sidebar's tree with 20,000 synthetic directories.

python benchmarks/sidebar.py
"""

import os
import time
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from geotagger_desktop.gui.panels.sidebar.navigation_tree import NavigationTree
from geotagger_desktop.gui.view_models.navigation_nodes import ALL_PHOTOS_KEY, Node, build_directory_nodes

DIRECTORY_COUNT, ROOT = 20_000, Path("/photos").resolve()


class StaticNavigation(QObject):
    """The part of `NavigationModel` that the tree reads, without a catalog."""

    nodes_changed, selection_changed = Signal(), Signal()
    nodes, selected_key = (), ALL_PHOTOS_KEY

    def set_tree_visible(self, is_visible):
        pass

    def reload_nodes(self):
        pass


def print_cpu_time(name, function):
    start_time = time.process_time()
    function()
    QApplication.processEvents()
    print(f"  {name:40}{1000 * (time.process_time() - start_time):.0f} ms")


def measure_tree(parent_count):
    counts = {str(ROOT / str(index % parent_count) / f"Day {index}"): 50 for index in range(DIRECTORY_COUNT)}
    navigation = StaticNavigation()
    tree = NavigationTree(navigation)
    tree.resize(280, 800)
    tree.show()

    def build_nodes():
        all_photos = Node(ALL_PHOTOS_KEY, "All Photos", sum(counts.values()))
        root_nodes = build_directory_nodes([ROOT], counts, ())
        navigation.nodes = all_photos, Node(root_nodes[0].key._replace(path=()), "Folders", None, root_nodes)

    print(f"{DIRECTORY_COUNT:,} directories under {parent_count} parents")
    print_cpu_time("counting, in a job", build_nodes)
    print_cpu_time("showing the tree", navigation.nodes_changed.emit)
    print_cpu_time(
        "expanding a parent", lambda: tree.reveal_item(navigation.nodes[1].children[0].children[0].children[0].key)
    )
    counts[next(iter(counts))] += 1
    build_nodes()
    print_cpu_time("showing a changed count", navigation.nodes_changed.emit)
    print_cpu_time("scrolling to the end", tree.scrollToBottom)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication()
    for count in (50, 1):
        measure_tree(count)
