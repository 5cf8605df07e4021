"""Reads the metadata of photos and videos, and edits XMP.

`listing` lists media files with their sidecars. `containers` locates the metadata blocks in a file; `exif`, `iptc`,
`xmp` and `takeout` parse them; `embedded` and `reading` merge the results into a `FileInfo`. `clip_metadata` and
`telemetry` read a video's companion files and data tracks. `pairing` groups the files of one photo, and
`sidecar_ownership` assigns a shared sidecar to one of them.
"""
