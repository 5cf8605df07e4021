"""Dispatching each edit to its reducer."""

from collections.abc import Sequence
from copy import replace
from datetime import timedelta
from typing import assert_never

from geotagger_desktop.model import edits as edit_types
from geotagger_desktop.model.capture_time import CaptureTime, TimePrecision
from geotagger_desktop.model.date_parsing import MAX_YEAR, MIN_YEAR
from geotagger_desktop.model.errors import InvalidValueError, LimitExceededError
from geotagger_desktop.model.metadata import (
    MAX_ALTITUDE_M,
    MAX_RATING,
    MIN_ALTITUDE_M,
    REJECTED,
    Metadata,
    join_creators,
    normalize_label,
)
from geotagger_desktop.model.photo import MediaKind, is_utc_only
from geotagger_desktop.model.photo_state import get_accepted_region
from geotagger_desktop.model.reducers import keywords, location
from geotagger_desktop.model.reducers.location import ReverseGeocoder
from geotagger_desktop.model.time_zones import convert_utc_to_zone, get_utc_offset
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters

MAX_CAPTION_LENGTH = 100_000
type _FieldEdit = (
    edit_types.SetCaption
    | edit_types.SetTitle
    | edit_types.SetCreator
    | edit_types.SetCopyright
    | edit_types.SetLabel
    | edit_types.SetRating
    | edit_types.SetAltitude
)


def apply_edits(
    metadata: Metadata, edits: Sequence[edit_types.Edit], gazetteer: ReverseGeocoder, kind: MediaKind = MediaKind.IMAGE
) -> Metadata:
    """Return `metadata` after `edits`, applied in order. `kind` is the media kind of the photo.

    Raises:
        GeotaggerError: An edit has an invalid value.
    """
    for edit in edits:
        metadata = _apply_edit(metadata, edit, gazetteer, kind)
    return metadata


def _apply_edit(metadata: Metadata, edit: edit_types.Edit, gazetteer: ReverseGeocoder, kind: MediaKind) -> Metadata:
    match edit:
        case edit_types.AddTags():
            return keywords.add_keywords(metadata, edit.paths)
        case edit_types.RemoveTags():
            return keywords.remove_keywords(metadata, edit.paths)
        case edit_types.RenameTag():
            return keywords.rename_keyword(metadata, edit.old_path, edit.new_path)
        case edit_types.ApplySuggestions():
            place_tags = location.get_current_place_tags(metadata, edit, gazetteer)
            return keywords.replace_automatic(
                location.fill_place_fields(metadata, gazetteer), place_tags, edit.content_tags
            )
        case edit_types.RemoveAutomaticMetadata() if get_accepted_region(metadata):
            return keywords.remove_automatic(
                metadata, metadata.provenance.place_tags + metadata.provenance.content_tags
            )
        case edit_types.RemoveAutomaticMetadata():
            return keywords.remove_automatic(
                location.remove_automatic_place(metadata), metadata.provenance.content_tags
            )
        case edit_types.SetLocation():
            return _apply_location_edit(metadata, edit, gazetteer)
        case edit_types.ClearLocation():
            return location.clear_location(metadata)
        case edit_types.SetCity() | edit_types.SetSublocation():
            field_name = "city" if isinstance(edit, edit_types.SetCity) else "sublocation"
            return location.set_place_name(metadata, field_name, _validate_text(field_name, edit.name), gazetteer)
        case edit_types.SetCaptureTime() | edit_types.ShiftTime() | edit_types.SetTimeZone():
            return replace(metadata, capture_time=_apply_time_edit(metadata.capture_time, edit, kind))
        case _:
            return _apply_field_edit(metadata, edit)


def _apply_location_edit(metadata: Metadata, edit: edit_types.SetLocation, gazetteer: ReverseGeocoder) -> Metadata:
    located = location.set_location(metadata, edit.location, gazetteer)
    if edit.altitude_m is None or metadata.location or metadata.altitude_m is not None or not located.location:
        return located
    return replace(located, altitude_m=validate_altitude(edit.altitude_m))


def _apply_field_edit(metadata: Metadata, edit: _FieldEdit) -> Metadata:
    match edit:
        case edit_types.SetCaption():
            return replace(metadata, caption=_validate_text("caption", edit.text))
        case edit_types.SetTitle():
            return replace(metadata, title=_validate_text("title", edit.text))
        case edit_types.SetCreator():
            return replace(metadata, creator=join_creators([_validate_text("creator", edit.text) or ""]))
        case edit_types.SetCopyright():
            return replace(metadata, copyright=_validate_text("copyright", edit.text))
        case edit_types.SetLabel():
            return replace(metadata, label=normalize_label(_validate_text("label", edit.label)))
        case edit_types.SetRating():
            if not REJECTED <= edit.rating <= MAX_RATING:
                raise InvalidValueError("rating", edit.rating, f"it must be from {REJECTED} to {MAX_RATING}")
            return replace(metadata, rating=edit.rating)
        case edit_types.SetAltitude():
            return replace(metadata, altitude_m=validate_altitude(edit.altitude_m))
        case _:
            assert_never(edit)


def validate_altitude(altitude_m: float | None) -> float | None:
    """Return `altitude_m` rounded as a sidecar stores it, or raise `InvalidValueError` if it is out of range."""
    if altitude_m is not None and not MIN_ALTITUDE_M <= altitude_m <= MAX_ALTITUDE_M:
        raise InvalidValueError("altitude", altitude_m, f"it must be from {MIN_ALTITUDE_M:,} to {MAX_ALTITUDE_M:,} m")
    return None if altitude_m is None else round(altitude_m, 1)


def _validate_text(field_name: str, text: str) -> str | None:
    if len(text) > MAX_CAPTION_LENGTH:
        raise LimitExceededError(f"the {field_name}", MAX_CAPTION_LENGTH, "characters")
    return strip_invalid_xml_characters(text).strip() or None


def _apply_time_edit(
    capture_time: CaptureTime | None,
    edit: edit_types.SetCaptureTime | edit_types.ShiftTime | edit_types.SetTimeZone,
    kind: MediaKind,
) -> CaptureTime | None:
    """Return `capture_time` after a time edit."""
    is_utc = is_utc_only(kind, capture_time) or bool(capture_time and capture_time.is_utc_only)
    if isinstance(edit, edit_types.SetCaptureTime):
        keeps_offset = (
            not is_utc and edit.capture_time.utc_offset is None and edit.capture_time.precision is TimePrecision.SECOND
        )
        return (
            replace(edit.capture_time, utc_offset=capture_time.utc_offset)
            if capture_time and keeps_offset
            else edit.capture_time
        )
    # A date without a time of day has no clock to shift and no zone.
    if not capture_time or capture_time.precision is not TimePrecision.SECOND:
        return capture_time
    if isinstance(edit, edit_types.SetTimeZone):
        if is_utc:
            return convert_utc_to_zone(edit.time_zone, capture_time.wall_time)
        # A wall-clock time occurs twice when summer time ends; a stored offset selects the occurrence.
        offsets = [get_utc_offset(edit.time_zone, capture_time.wall_time.replace(fold=fold)) for fold in (0, 1)]
        return capture_time if capture_time.utc_offset in offsets else replace(capture_time, utc_offset=offsets[0])
    if (
        abs(edit.shift) > timedelta(days=200_000)
        or not MIN_YEAR <= (capture_time.wall_time + edit.shift).year <= MAX_YEAR
    ):
        raise InvalidValueError("time shift", edit.shift, f"the result must be in the years {MIN_YEAR} to {MAX_YEAR}")
    return replace(capture_time, wall_time=capture_time.wall_time + edit.shift)
