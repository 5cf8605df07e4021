from datetime import datetime, timedelta
from itertools import count, islice

from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.gui.panels.grid.layout import GridLayout
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.stop import Stop

STOP_SIZES_BY_DAY = st.lists(st.lists(st.sampled_from((1, 1, 2, 3, 14)), min_size=1, max_size=4), max_size=8)
for_any_layout = given(STOP_SIZES_BY_DAY, st.integers(50, 1500))


def create_layout(stop_sizes_by_day, width):
    """Return a layout, in which the last day's stops are undated, and the rectangle of each cell."""
    photo_ids = count()
    times = [datetime(2024, 5, 1) + timedelta(days=day) for day in range(len(stop_sizes_by_day) - 1)] + [None]
    stops = [
        Stop(tuple(islice(photo_ids, size)), 0, None, start_time, start_time)
        for start_time, sizes in zip(times, stop_sizes_by_day, strict=False)
        for size in sizes
    ]
    listing = PhotoListing.from_stops(stops, dict.fromkeys(range(next(photo_ids))))
    layout = GridLayout(listing, width, 100, 16)
    return layout, [layout.get_cell_rect(layout.get_section(index), index) for index in range(len(listing))]


@for_any_layout
def test_every_photo_has_a_distinct_cell_within_the_height(stop_sizes_by_day, width):
    layout, cells = create_layout(stop_sizes_by_day, width)
    assert [layout.get_index_at(cell.center()) for cell in cells] == list(range(len(cells)))
    assert all(cell.bottom() <= layout.height for cell in cells)


@for_any_layout
def test_every_day_has_one_heading_and_every_stop_one_caption(stop_sizes_by_day, width):
    layout, cells = create_layout(stop_sizes_by_day, width)
    sections = layout.get_sections_between(0, layout.height)
    headings = [rect for section in sections for _, rect in layout.iter_headings(section)]
    captions = [rect for section in sections for _, rect in layout.iter_captions(section)]
    assert (len(headings), len(captions)) == (len(stop_sizes_by_day), len(layout.listing.stops))
    assert not any(rect.intersects(cell) for rect in headings + captions for cell in cells)


@for_any_layout
def test_vertical_navigation_changes_the_row_except_at_the_ends(stop_sizes_by_day, width):
    layout, cells = create_layout(stop_sizes_by_day, width)
    for index, cell in enumerate(cells):
        assert cells[layout.get_index_below(index)].top() > cell.top() or cell.top() == cells[-1].top()
        assert cells[layout.get_index_above(index)].top() < cell.top() or cell.top() == cells[0].top()
