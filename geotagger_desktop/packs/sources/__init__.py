"""Importers of reference photos. Each turns one kind of source into a `SourceResult`, and downloads no image."""
