"""The implementation of `ExportService`, and the photo selection that `CollectionService` shares.

`selector` queries the catalog, after `moved_files` has followed renamed directories. `locator_context` adds the
neighboring photos and tracks from which `capture_times` corrects clocks and `zone_inference` finds the photos that are
probably inside a private zone. `exporter` redacts the photos and passes them to a format writer.
"""
