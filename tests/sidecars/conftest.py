import pytest

from geotagger_desktop import PhotoLibrary


class SidecarHarness:
    """Reads and writes the photos under one directory through the public API."""

    def __init__(self, service_context, directory):
        self.library, self.directory = service_context, directory

    def scan_photos(self):
        files = self.library.read_directory(self.directory).files
        return self.library.identify_files(file.path for file, _ in files)[0]

    def read_metadata(self):
        """Return the saved metadata of the directory's only photo."""
        (photo,) = self.scan_photos()
        return photo.metadata

    def write_edits(self, *edits, photos=None, **options):
        changes = [(photo, edits) for photo in photos or self.scan_photos()]
        return self.library.write("Test", changes, reindex=False, **options)

    def read_files(self):
        """Return the content of every file, by relative path."""
        return {path.relative_to(self.directory).as_posix(): path.read_bytes() for path in self.directory.rglob("*.*")}


@pytest.fixture
def harness(service_context, photo_directory):
    return SidecarHarness(PhotoLibrary(service_context), photo_directory)
