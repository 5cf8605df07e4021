from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest

from geotagger_desktop.gui.panels.sidebar.timeline import compute_month_histogram
from geotagger_desktop.gui.panels.sidebar.trip_list import format_date_range
from geotagger_desktop.gui.view_models.navigation_nodes import NodeKind, build_directory_nodes, build_nodes
from geotagger_desktop.model.listing import STOP_DTYPE, PhotoListing


def flatten_nodes(nodes):
    return [row for node in nodes for row in [(node.label, node.photo_count), *flatten_nodes(node.children)]]


def test_directory_counts_include_subdirectories_and_are_in_natural_order():
    nodes = build_directory_nodes([Path("/a")], {"/a": 1, "/a/Day 10/raw": 2, "/a/day 2": 4}, ())
    assert flatten_nodes(nodes) == [("a", 7), ("day 2", 4), ("Day 10", 2), ("raw", 2)]


def test_root_does_not_count_a_sibling_with_the_same_prefix():
    nodes = build_directory_nodes([Path("/a"), Path("/ab")], {"/ab/c": 2}, ())
    assert flatten_nodes(nodes) == [("a", 0), ("ab", 2), ("c", 2)]


def test_file_system_root_can_be_a_root():
    assert flatten_nodes(build_directory_nodes([Path("/")], {"/": 1, "/a": 2}, ())) == [("/", 3), ("a", 2)]


def test_offline_volume_marks_only_its_subtree():
    (root,) = build_directory_nodes([Path("/m")], {"/m/card/x": 1, "/m/disk": 1}, [Path("/m/card")])
    card, disk = root.children
    assert [node.is_offline for node in (root, card, card.children[0], disk)] == [False, True, True, False]


def test_city_without_a_region_is_a_child_of_its_country():
    (country,) = build_nodes(NodeKind.PLACE, {("Malta",): 3, ("Malta", "", "Valletta"): 2})
    assert flatten_nodes(country.children) == [("Valletta", 2)]


def test_histogram_skips_empty_years_and_undated_stops():
    times = datetime(1965, 12, 31, 23), datetime(2024, 5, 1), datetime(2024, 5, 31)
    stops = np.zeros(4, STOP_DTYPE)
    stops["start_seconds"] = [*((time - datetime(1970, 1, 1)).total_seconds() for time in times), np.inf]
    stops["photo_count"] = 1, 2, 4, 8
    histogram = compute_month_histogram(PhotoListing(stops=stops))
    assert [histogram.get_month(index) for index in range(2)] == [date(1965, 12, 1), date(2024, 5, 1)]
    assert (histogram.columns.tolist(), histogram.photo_counts.tolist()) == ([11, 16], [1, 6])


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (datetime(2024, 5, 5), "5 May 2024"),
        (datetime(2024, 5, 3), "3 – 5 May 2024"),
        (datetime(2024, 4, 30), "30 Apr – 5 May 2024"),
        (datetime(2023, 5, 5), "5 May 2023 – 5 May 2024"),
    ],
)
def test_date_range_does_not_repeat_the_month_or_year(start, expected):
    assert format_date_range(start, datetime(2024, 5, 5, 18)) == expected
