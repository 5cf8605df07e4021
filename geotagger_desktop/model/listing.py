"""Photos in display order, grouped into stops and stored as arrays, so that no object exists per photo."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.arrays import BoolArray, IntArray
from geotagger_desktop.model.capture_time import TimePrecision
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.stop import Stop

ORIGINS = (None, *LocationOrigin)
"""The meaning of the `origin` columns. `lat` and `lon` are NaN where it is 0."""
_POSITION_COLUMNS = [("lat", "<f8"), ("lon", "<f8"), ("radius_km", "<f8"), ("origin", "u1")]
PHOTO_DTYPE = np.dtype([("id", "<i8"), *_POSITION_COLUMNS])
STOP_DTYPE = np.dtype(
    [
        ("photo_count", "<i4"),
        ("representative_id", "<i8"),
        *_POSITION_COLUMNS,
        ("start_seconds", "<f8"),  # Local time since 1970; infinite if it is unknown.
        ("end_seconds", "<f8"),
        ("precision", "u1"),
        ("radius_95_km", "<f8"),
        ("is_settled", "?"),
    ]
)
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class PhotoListing:
    """An immutable snapshot. `len` counts its photos, and `in` tests a photo id."""

    photos: NDArray[np.void] = field(default_factory=lambda: np.empty(0, PHOTO_DTYPE))
    """Shape (photo count,), of `PHOTO_DTYPE`. The photos of each stop are consecutive."""
    stops: NDArray[np.void] = field(default_factory=lambda: np.empty(0, STOP_DTYPE))
    """Shape (stop count,), of `STOP_DTYPE`."""
    titles: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))
    """Shape (stop count,)."""
    is_provisional: bool = False
    """Whether some stops are whole days, because their photos have not been located yet."""

    @classmethod
    def from_stops(cls, stops: Sequence[Stop], locations: Mapping[PhotoId, Location | None]) -> Self:
        photo_rows = [(id_, *_encode_location(locations[id_])) for stop in stops for id_ in stop.photo_ids]
        stop_rows = [
            (
                len(stop.photo_ids),
                stop.representative_id,
                *_encode_location(stop.location),
                *((time - _EPOCH).total_seconds() if time else math.inf for time in (stop.start_time, stop.end_time)),
                stop.precision,
                stop.radius_95_km,
                stop.is_settled,
            )
            for stop in stops
        ]
        titles = np.array([stop.title for stop in stops], object)
        return cls(np.array(photo_rows, PHOTO_DTYPE), np.array(stop_rows, STOP_DTYPE), titles)

    def __len__(self) -> int:
        return len(self.photos)

    def __contains__(self, photo_id: object) -> bool:
        return isinstance(photo_id, int) and self.get_index(PhotoId(photo_id)) is not None

    @cached_property
    def photo_ids(self) -> IntArray:
        return np.ascontiguousarray(self.photos["id"])

    @cached_property
    def stop_offsets(self) -> IntArray:
        """The index of each stop's first photo, followed by the photo count. Shape (stop count + 1,)."""
        return np.concatenate([[0], np.cumsum(self.stops["photo_count"])])

    @cached_property
    def _indexes_by_id(self) -> IntArray:
        """-1 for an absent id. The last element is always -1, so that larger ids can be clipped to it."""
        indexes = np.full(self.photo_ids.max(initial=0) + 2, -1, np.int32)
        indexes[self.photo_ids] = np.arange(len(self), dtype=np.int32)
        return indexes

    def get_index(self, photo_id: PhotoId | None) -> int | None:
        """Return the display index of a photo, or None if it is not listed."""
        is_in_range = photo_id is not None and 0 <= photo_id < len(self._indexes_by_id)
        return index if is_in_range and (index := int(self._indexes_by_id[photo_id])) >= 0 else None

    def get_mask(self, photo_ids: Collection[PhotoId] | IntArray) -> BoolArray:
        """Return whether each listed photo is among `photo_ids`. Shape (photo count,)."""
        id_array = photo_ids if isinstance(photo_ids, np.ndarray) else np.fromiter(photo_ids, np.int64, len(photo_ids))
        indexes = self._indexes_by_id.take(id_array, mode="clip")
        mask = np.zeros(len(self), bool)
        mask[indexes[indexes >= 0]] = True
        return mask

    def get_stop_index(self, photo_index: int) -> int:
        return int(np.searchsorted(self.stop_offsets, photo_index, side="right")) - 1

    def get_stop(self, stop_index: int) -> Stop:
        """Return a stop. Its location has no reason; the representative photo's state has it."""
        _, representative_id, lat, lon, radius_km, origin_code, start, end, precision, *rest = self.stops[
            stop_index
        ].item()
        first, last = self.stop_offsets[stop_index : stop_index + 2]
        origin = ORIGINS[origin_code]
        radius_95_km, is_settled = rest
        return Stop(
            tuple(self.photo_ids[first:last].tolist()),
            representative_id,
            Location(lat, lon, origin, radius_km) if origin else None,
            _decode_time(start),
            _decode_time(end),
            TimePrecision(precision),
            radius_95_km,
            is_settled,
            self.titles[stop_index],
        )

    def iterate_stops(self) -> Iterator[Stop]:
        return map(self.get_stop, range(len(self.stops)))

    def select(self, photo_ids: Collection[PhotoId] | IntArray) -> Self:
        """Return the listing restricted to `photo_ids`, without the stops that become empty."""
        mask = self.get_mask(photo_ids)
        counts = np.diff(np.concatenate([[0], np.cumsum(mask)])[self.stop_offsets])
        stops = self.stops[counts > 0]
        stops["photo_count"] = counts[counts > 0]
        return type(self)(self.photos.compress(mask), stops, self.titles[counts > 0], self.is_provisional)

    def flatten(self, photo_ids: Sequence[PhotoId], title: str) -> Self:
        """Return the listed photos among `photo_ids`, in that order, as one undated stop without a position."""
        indexes = self._indexes_by_id.take(np.fromiter(photo_ids, np.int64, len(photo_ids)), mode="clip")
        if not len(photos := self.photos.take(indexes[indexes >= 0])):
            return type(self)()
        stop = len(photos), photos["id"][0], *_encode_location(None), math.inf, math.inf, TimePrecision.DAY, 0, True
        return type(self)(photos, np.array([stop], STOP_DTYPE), np.array([title], object))

    def sort_by_time(self) -> Self:
        """Return the listing with its stops in order of start time. Undated stops keep their order and are last."""
        order = np.argsort(self.stops["start_seconds"], kind="stable")
        return type(self)(self.take_stop_photos(order), self.stops.take(order), self.titles[order], self.is_provisional)

    def take_stop_photos(self, stop_indexes: IntArray) -> NDArray[np.void]:
        """Return the rows of `photos` that belong to these stops, in the order of `stop_indexes`."""
        counts = self.stops["photo_count"][stop_indexes]
        shifts = self.stop_offsets[stop_indexes] - (np.cumsum(counts) - counts)
        indexes: IntArray = np.arange(counts.sum()) + np.repeat(shifts, counts)
        return self.photos.take(indexes)


def _encode_location(location: Location | None) -> tuple[float, float, float, int]:
    if not location:
        return math.nan, math.nan, math.nan, 0
    return location.lat, location.lon, location.radius_km, ORIGINS.index(location.origin)


def _decode_time(seconds: float) -> datetime | None:
    return _EPOCH + timedelta(seconds=seconds) if math.isfinite(seconds) else None
