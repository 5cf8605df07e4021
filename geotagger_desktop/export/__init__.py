"""Writing photos as copies, galleries, maps and tables.

`items` determines the exported metadata of each photo, and `redaction` removes place names where the position is
private. A writer in `formats` turns items into files. `copies` builds the photo files, into which `metadata_writers`
embeds the metadata. `staging` makes the output appear atomically.
"""
