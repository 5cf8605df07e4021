"""The state that the panels share. It contains no widget.

`session` groups the models of one directory. `workspace_model` runs the slow calls of a `Workspace` in jobs and holds
its `PhotoListing`; `filter_model` restricts that listing to a query; `selection_model` and `thumbnail_loader` work with
photo ids.
"""
