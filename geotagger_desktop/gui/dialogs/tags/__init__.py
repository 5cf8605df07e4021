"""The tag manager. `manager_dialog` holds two pages, which both use `PhotoLibrary.keywords`.

`tag_tree_page` shows a workspace's `tag_tree` beside the `review_panel` of the current tag; its edits are pending until
Save. `rules_page` edits the rules for naming suggestions.
"""
