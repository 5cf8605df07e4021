"""The supported file extensions. The actual format of a file is detected from its content."""

from geotagger_desktop.model.photo import MediaKind

_EXTENSIONS = {
    MediaKind.IMAGE: "jpg jpeg jpe jfif mpo heic heif hif avif png tif tiff webp",
    MediaKind.RAW: "dng cr2 cr3 nef nrw arw sr2 raf orf rw2 rwl pef srw",
    MediaKind.VIDEO: "mp4 mov m4v 3gp",
}
KINDS_BY_EXTENSION = {extension: kind for kind, extensions in _EXTENSIONS.items() for extension in extensions.split()}
TRACK_EXTENSIONS = frozenset(("gpx", "kml", "kmz", "tcx"))


def get_media_kind(name: str) -> MediaKind | None:
    """Return the media kind that the extension of the file name `name` implies, or None."""
    return KINDS_BY_EXTENSION.get(name.rpartition(".")[2].lower())
