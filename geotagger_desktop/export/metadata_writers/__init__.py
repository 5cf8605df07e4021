"""Embedding metadata into a copy without re-encoding its pixels.

`exif`, `xmp` and `iptc` each build one block, and a container's module writes the three into a file. A clean copy is
built from an allowlist, so that a position in an unknown field is removed too.
"""
