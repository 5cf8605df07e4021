"""The map, drawn with QPainter.

`canvas` pans and zooms a `viewport`, `scene` paints the layers, and `view` adds selection and drag and drop. These
three only emit signals; `pane` connects them to the session and adds the `search_box` and the `move_bar`.

The layers, from the bottom, are `basemap_layer` (`base_tiles` and `label_layer`, or `streets`), `track_tiles`,
`uncertainty_layer` and `photo_layer` (`clustering` and `markers`). A `tile_layer` renders slow content as tiles on
worker threads.
"""
