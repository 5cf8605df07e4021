"""Locate, tag, edit, save and export the photos of one directory: python tag_holiday.py PHOTOS GALLERY"""

import sys

from geotagger_desktop import AddTags, ExportOptions, PhotoStatus, Query, open_library


def main(photo_directory, gallery_directory):
    with open_library() as library:
        workspace = library.open_directory(photo_directory)
        workspace.scan()
        workspace.analyze()
        workspace.locate()

        for state in workspace.search(Query(status=PhotoStatus.ESTIMATED)):
            print(f"{state.photo.path.name}: {state.place}, within {state.estimate.radius_95_km:.1f} km")

        workspace.accept_estimates(workspace.find_acceptable(max_radius_km=5))
        workspace.apply_suggestions(workspace.find_ids())
        workspace.edit(workspace.find_ids(Query(place="Paris")), AddTags((("Trips", "Paris weekend"),)))
        print(f"Saved {len(workspace.save().written)} sidecars.")

        report = library.exports.export(gallery_directory, directory=photo_directory, options=ExportOptions("html"))
        print(f"Exported {report.exported_count} photos.")


if __name__ == "__main__":  # Worker processes import this module.
    main(*sys.argv[1:])
