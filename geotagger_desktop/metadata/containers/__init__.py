"""Locates the metadata blocks in each file format.

`byte_source` gives random access to a file. Each format's module parses its structure into a `RawMetadata` of EXIF
directories, XMP packets and IPTC records; `formats` selects the module by signature. Exports reuse these parsers.
"""
