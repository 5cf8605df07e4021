"""Reads and edits XMP while preserving other programs' properties. No module here accesses the disk.

`document` gets and sets properties in place. `reading` merges a document with the photo's embedded metadata, and
`writing` updates only the properties whose field changed. `keywords` and `position` serialize their fields, and `names`
lists the property names. `seeding` creates a sidecar from the photo's packet, and `revert` undoes a write in a sidecar
that has changed since. `baseline`, `reconciliation` and `synchronization` merge later changes that other programs make
to the photo.
"""
