"""The metadata and file name with which each photo is exported."""

import re
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from copy import replace
from dataclasses import dataclass
from functools import partial

from geotagger_desktop.export.redaction import PlaceRedactor, contains_precise_location, remove_matching_text
from geotagger_desktop.geo.display_names import simplify_place_name
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.metadata.xmp.reading import get_place_fields
from geotagger_desktop.model.coordinate_precision import is_same_point
from geotagger_desktop.model.location import Location, LocationOrigin, Place
from geotagger_desktop.model.metadata import EMPTY_PLACE, Metadata
from geotagger_desktop.model.photo import Photo, PhotoId

_NEUTRAL_STEM = "Photo"


@dataclass(frozen=True, slots=True)
class ExportItem:
    """A photo prepared for export, without estimates.

    Format writers must take text and positions only from `metadata` and `stem`, since `photo` is not redacted.
    """

    photo: Photo
    metadata: Metadata
    stem: str
    private_metadata: Sequence[Metadata] = ()
    """Every version of the metadata that locates the photo, if its position is private; otherwise empty."""
    is_revealing_credit: Callable[[str], bool] = lambda text: False
    drops_data_streams: bool = False
    """Whether its video must be remuxed because a data stream may hold private positions."""

    @property
    def label(self) -> str:
        """The name of its pin on a map: the title, or else the place."""
        return self.metadata.title or str(self.metadata.place) or self.stem

    @property
    def file_name(self) -> str:
        return self.stem + self.photo.path.suffix


def build_export_items(
    photos: Sequence[Photo],
    is_private: Callable[[Metadata], bool],
    private_locations: Mapping[PhotoId, Location],
    read_former_metadata: Callable[[Photo], Sequence[Metadata]],
    gazetteer: Gazetteer,
    correct_places: Callable[[Sequence[Location], Sequence[Place]], list[Place]],
    redactor: PlaceRedactor,
) -> list[ExportItem]:
    """Return an item for each of `photos`, which are in chronological order.

    `private_locations` has the inferred position of each photo that is private although `is_private` does not match it.
    `read_former_metadata` returns the metadata in a photo's files under their sidecars.
    `correct_places` applies the user's corrections to the gazetteer's places.
    """
    locations = {index: location for index, photo in enumerate(photos) if (location := photo.metadata.location)}
    places, located_indexes = (
        dict(zip(locations, gazetteer.reverse_geocode(list(locations.values())), strict=True)),
        list(locations),
    )
    corrected_places = dict(
        zip(locations, correct_places(list(locations.values()), list(places.values())), strict=True)
    )
    items = []
    for index, photo in enumerate(photos):
        metadata = _prepare_metadata(
            photo.metadata, places.get(index, EMPTY_PLACE), corrected_places.get(index, EMPTY_PLACE)
        )
        item = ExportItem(photo, metadata, photo.path.stem)
        if photo.id in private_locations or is_private(photo.metadata):
            private_metadata = [item.metadata, *read_former_metadata(photo)]
            if inferred_location := private_locations.get(photo.id):
                private_metadata.append(
                    Metadata(inferred_location, place=gazetteer.reverse_geocode([inferred_location])[0])
                )
            if not any(version.location for version in private_metadata):  # Use the positions of the adjacent photos.
                next_position = bisect(located_indexes, index)
                private_metadata += [
                    Metadata(locations[neighbor_index])
                    for neighbor_index in located_indexes[max(next_position - 1, 0) : next_position + 1]
                ]
            item = _redact_place(item, private_metadata, redactor)
        elif (current := item.metadata.location) and current.origin is LocationOrigin.USER:
            former_versions = [
                version
                for version in read_former_metadata(photo)
                if version.location and not is_same_point(version.location.point, current.point)
            ]
            if any(map(is_private, former_versions)):
                item = _redact_place(item, former_versions, redactor)
                altitude_m = photo.metadata.altitude_m
                metadata = replace(item.metadata, location=current, altitude_m=altitude_m, place=places[index])
                item = replace(item, metadata=metadata)
            elif former_versions:
                item = _redact_coordinates(item)
        items.append(item)
    return items


def reveals_private_place(title: str, items: Sequence[ExportItem], redactor: PlaceRedactor) -> bool:
    """Return True if `title` names the place of a private item. Place names of the public items are ignored."""
    public_names = {name for item in items for name in item.metadata.place.names}
    for name in sorted(public_names, key=len, reverse=True):
        title = re.sub(rf"\b{re.escape(name)}\b", " ", title, flags=re.IGNORECASE)
    private_metadata = [version for item in items for version in item.private_metadata]
    return bool(private_metadata) and (redactor.mentions_own_place if public_names else redactor.reveals_place)(
        title, private_metadata
    )


def _prepare_metadata(metadata: Metadata, geocoded_place: Place, corrected_place: Place) -> Metadata:
    """Return `metadata` with place fields completed from `corrected_place`, and without outdated automatic values."""
    provenance = replace(metadata.provenance, removed_tags=())
    if any(
        automatic and automatic != corrected and simplify_place_name(automatic) != geocoded
        for automatic, geocoded, corrected in zip(
            *map(get_place_fields, (provenance.place, geocoded_place, corrected_place)), strict=True
        )
    ):
        # Another program has changed or removed the position since the automatic place names were written.
        keywords = tuple(path for path in metadata.keywords if path not in provenance.place_tags)
        metadata = replace(metadata, place=metadata.place.remove_matching(provenance.place), keywords=keywords)
        provenance = replace(provenance, place=EMPTY_PLACE, place_tags=())
    # A position's reason may name a saved place or a private neighbor.
    location = metadata.location and replace(metadata.location, reason=None)
    return replace(
        metadata, location=location, place=metadata.place.merge_missing(corrected_place), provenance=provenance
    )


def _redact_place(item: ExportItem, private_metadata: Sequence[Metadata], redactor: PlaceRedactor) -> ExportItem:
    """Return `item` without its position and without any text that names a place."""
    stem = _NEUTRAL_STEM if redactor.reveals_place(item.stem, private_metadata) else item.stem
    return ExportItem(
        item.photo,
        redactor.redact_metadata(item.metadata, private_metadata),
        stem,
        private_metadata,
        partial(redactor.is_revealing_credit, private_metadata=private_metadata),
    )


def _redact_coordinates(item: ExportItem) -> ExportItem:
    """Return `item` without the texts that contain coordinates, a map link or a street address."""
    metadata = remove_matching_text(
        item.metadata, contains_precise_location, lambda path: any(map(contains_precise_location, path))
    )
    return ExportItem(item.photo, metadata, _NEUTRAL_STEM if contains_precise_location(item.stem) else item.stem)
