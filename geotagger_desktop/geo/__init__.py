"""Geographic data structures: the gazetteer, the quadtree, time zones, map projection and the base map.

`place_table` wraps the memory-mapped columns of the world pack. `reverse_geocoding` maps positions to its rows,
`name_search` maps text to its rows, and `gazetteer` combines both and returns `model` values. `base_map` decodes tiles
of `polylines` and relief in `mercator` coordinates. No module opens a pack or builds an index at import time.
"""
