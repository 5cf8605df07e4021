"""The pack format, and building and reading packs.

Every pack is a directory of arrays (`format`). `world` opens the one that ships with the program. To build another,
a module of `sources` imports `references`, `extraction` computes their features in `shards`, `builder` writes the
tables and indexes, and `archive` zips them. `registry` installs a pack after `validation`, and `reference_pack` and
`neighborhood` query it. `user_index` maintains the pack of the user's own photos.
"""
