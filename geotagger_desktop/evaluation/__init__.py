"""Evaluating the papers' methods, and the product's locator and scorer, on a pack.

`holdout` rebuilds the pack without some owners, whose photos become the queries. `image_geolocation`, `tag_geolocation`
and `tag_suggestion` are the experiments, and `product_methods` adapts the product to them. `runner` runs them, and
`report` writes their tables and plots.
"""
