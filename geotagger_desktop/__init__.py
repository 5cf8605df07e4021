"""Geotagger Desktop: a photo organiser that works out where each photo was taken.

This module is the public API, and `open_library` is its entry point. The value types are in `geotagger_desktop.model`.
Names are imported on first use, so that importing this package is fast.
"""

__lazy_modules__ = [
    "geotagger_desktop.model.change_set",
    "geotagger_desktop.model.edits",
    "geotagger_desktop.model.errors",
    "geotagger_desktop.model.estimates",
    "geotagger_desktop.model.export",
    "geotagger_desktop.model.location",
    "geotagger_desktop.model.photo_state",
    "geotagger_desktop.model.query",
    "geotagger_desktop.photo_library",
    "geotagger_desktop.util.logging_setup",
    "geotagger_desktop.workspace",
]

from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.edits import (
    AddTags,
    ClearLocation,
    Edit,
    RemoveTags,
    RenameTag,
    SetAltitude,
    SetCaption,
    SetCaptureTime,
    SetCity,
    SetCopyright,
    SetCreator,
    SetLabel,
    SetLocation,
    SetRating,
    SetSublocation,
    SetTimeZone,
    SetTitle,
    ShiftTime,
)
from geotagger_desktop.model.errors import CancelledError, GeotaggerError
from geotagger_desktop.model.estimates import EvidenceKind
from geotagger_desktop.model.export import ExportOptions
from geotagger_desktop.model.location import Bounds, Location, LocationOrigin
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.query import Circle, PhotoStatus, PositionFilter, Query, SortKey
from geotagger_desktop.model.version import VERSION
from geotagger_desktop.photo_library import PhotoLibrary, open_library
from geotagger_desktop.util.logging_setup import configure_logging
from geotagger_desktop.workspace import Workspace

__all__ = [
    "AddTags",
    "Bounds",
    "CancelledError",
    "ChangeSet",
    "Circle",
    "ClearLocation",
    "Edit",
    "EvidenceKind",
    "ExportOptions",
    "GeotaggerError",
    "Location",
    "LocationOrigin",
    "PhotoLibrary",
    "PhotoState",
    "PhotoStatus",
    "PositionFilter",
    "Query",
    "RemoveTags",
    "RenameTag",
    "SetAltitude",
    "SetCaption",
    "SetCaptureTime",
    "SetCity",
    "SetCopyright",
    "SetCreator",
    "SetLabel",
    "SetLocation",
    "SetRating",
    "SetSublocation",
    "SetTimeZone",
    "SetTitle",
    "ShiftTime",
    "SortKey",
    "Workspace",
    "configure_logging",
    "open_library",
]
__version__ = VERSION
