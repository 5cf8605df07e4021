"""The use cases. They combine the catalog, the user store, sidecars and the inference packages.

Each takes the `ServiceContext`, or a `Scope` if it works on the photos under one directory.
"""
