"""Structured explanations of estimates, clock corrections and notes, and their conversion to text."""

from collections.abc import Callable, Mapping
from enum import StrEnum, auto
from typing import Any

from msgspec import Struct, field


class ExplanationKind(StrEnum):
    """What an explanation states. `TEMPLATES` shows the parameters of each kind."""

    # Evidence in the photo itself
    PLACE_FIELD = auto()
    KEYWORD = auto()
    CAPTION = auto()
    DIRECTORY_NAME = auto()
    FILE_NAME = auto()
    USER_TAG = auto()
    PACK_TAG = auto()
    STRONG_VISUAL_MATCH = auto()
    WEAK_VISUAL_MATCH = auto()
    NEAR_DUPLICATE = auto()
    SIMILAR_PHOTO = auto()
    CONJUNCTION = auto()
    # Relations to other photos and to tracks
    ON_TRACK = auto()
    BETWEEN_PHOTOS = auto()
    TIME_NEIGHBOR = auto()
    SAME_DAY = auto()
    SAME_DIRECTORY = auto()
    WITH_CORRECTED_CLOCK = auto()
    # The other photo or track point in a relation
    USER_PHOTO = auto()
    PACK_PHOTO = auto()
    PHOTO_WITH_EVIDENCE = auto()
    PHOTO_WITH_GPS = auto()
    PHOTO_PLACED_BY_USER = auto()
    TRACK_POINT = auto()
    # The choice among candidates
    CONSTRAINED_BY_FIX = auto()
    NEXT_AFTER_REJECTION = auto()
    ALTERNATIVE = auto()
    # Clock corrections
    MATCHES_OTHER_CAMERA = auto()
    GPS_TIMESTAMPS = auto()
    SAME_ACTIVITY = auto()
    DAYLIGHT_EXPOSURES = auto()
    MISSED_DST_CHANGE = auto()
    OTHER_TIME_ZONE = auto()
    LOCAL_VIDEO_HEADERS = auto()
    USER_SHIFT = auto()
    USER_CONFIRMATION = auto()
    KNOWN_TIME = auto()
    KNOWN_POSITION = auto()
    SINGLE_DAY_CORRECTION = auto()
    MULTI_DAY_CORRECTION = auto()
    # Notes, in the order in which they are listed
    CLOCK_CORRECTED = auto()
    CLOCK_SUSPECT = auto()
    CLOCK_RESET = auto()
    TRACK_ZONE_ASSUMED = auto()
    TRACK_UNUSED = auto()


type ParameterValue = Explanation | str | int | float | tuple[str, ...]


class Explanation(Struct, frozen=True, gc=False):
    """Why a position or a clock correction was estimated, or a note on it. `format_explanation` gives the text."""

    kind: ExplanationKind = field(name="kind")
    parameters: tuple[tuple[str, ParameterValue], ...] = field(name="parameters", default=())
    """Pairs of name and value. Dates, shifts and UTC offsets are in ISO 8601 notation."""

    def get_parameter(self, name: str) -> Any:
        return dict(self.parameters)[name]


TEMPLATES: Mapping[ExplanationKind, str] = {
    ExplanationKind.PLACE_FIELD: "is filed under {place_name}",
    ExplanationKind.KEYWORD: "has a keyword for {place_name}",
    ExplanationKind.CAPTION: "has a caption that names {place_name}",
    ExplanationKind.DIRECTORY_NAME: "is in a folder named after {place_name}",
    ExplanationKind.FILE_NAME: "has {place_name} in its file name",
    ExplanationKind.USER_TAG: 'has the keyword "{keyword}", which you use here',
    ExplanationKind.PACK_TAG: 'has the keyword "{keyword}", which other photographers use here',
    ExplanationKind.STRONG_VISUAL_MATCH: "looks like {place_name}",
    ExplanationKind.WEAK_VISUAL_MATCH: "looks a little like {place_name}",
    ExplanationKind.NEAR_DUPLICATE: "shows the same view as {reference}",
    ExplanationKind.SIMILAR_PHOTO: "looks like {reference}",
    ExplanationKind.CONJUNCTION: "{first} and {second}",
    ExplanationKind.ON_TRACK: "on the track {track_name}",
    ExplanationKind.BETWEEN_PHOTOS: "between two located photos, {seconds_before} and {seconds_after} away",
    ExplanationKind.TIME_NEIGHBOR: "taken {delay_seconds} {reference}",
    ExplanationKind.SAME_DAY: "taken on the same day as {reference}",
    ExplanationKind.SAME_DIRECTORY: "in one folder with {reference}",
    ExplanationKind.WITH_CORRECTED_CLOCK: "{reason}, by its corrected clock",
    ExplanationKind.USER_PHOTO: "one of your located photos",
    ExplanationKind.PACK_PHOTO: "a photo of the pack {pack_name}",
    ExplanationKind.PHOTO_WITH_EVIDENCE: "a photo that {reason}",
    ExplanationKind.PHOTO_WITH_GPS: "{file_name}, which has GPS",
    ExplanationKind.PHOTO_PLACED_BY_USER: "{file_name}, which you placed",
    ExplanationKind.TRACK_POINT: "a point of the track {track_name}",
    ExplanationKind.CONSTRAINED_BY_FIX: (
        "the likeliest place that its looks or words suggest within reach of a known position"
    ),
    ExplanationKind.NEXT_AFTER_REJECTION: "the next likeliest place after the one that you rejected",
    ExplanationKind.ALTERNATIVE: "another place that fits the evidence",
    ExplanationKind.MATCHES_OTHER_CAMERA: "its photos then match those of another camera",
    ExplanationKind.GPS_TIMESTAMPS: "its GPS time stamps show that error",
    ExplanationKind.SAME_ACTIVITY: "it was then in use at the same moments as a camera with GPS",
    ExplanationKind.DAYLIGHT_EXPOSURES: "its daylight photos are dated at night, and then match a camera with GPS",
    ExplanationKind.MISSED_DST_CHANGE: "it missed the change to or from summer time, as its photos then fit the track",
    ExplanationKind.OTHER_TIME_ZONE: "it was set to another zone, as its photos then fit the track",
    ExplanationKind.LOCAL_VIDEO_HEADERS: "its video headers hold its own clock's time and not UTC",
    ExplanationKind.USER_SHIFT: "you set it",
    ExplanationKind.USER_CONFIRMATION: "you say that it is right",
    ExplanationKind.KNOWN_TIME: "{file_name} was taken at {local_time}",
    ExplanationKind.KNOWN_POSITION: "{file_name} was taken where you were at {local_time}",
    ExplanationKind.SINGLE_DAY_CORRECTION: "{shift} for {camera} on {first_day}, because {reason}",
    ExplanationKind.MULTI_DAY_CORRECTION: "{shift} for {camera} from {first_day} to {last_day}, because {reason}",
    ExplanationKind.CLOCK_CORRECTED: "Corrected a clock: {correction}.",
    ExplanationKind.CLOCK_SUSPECT: (
        "The clock of {camera} may be wrong, but no correction wins clearly. Set it from a photo that you know."
    ),
    ExplanationKind.CLOCK_RESET: (
        "The times of {photo_count:,} of the photos come from a clock that was reset or stood still, and were not used."
    ),
    ExplanationKind.TRACK_ZONE_ASSUMED: (
        "Photos that state no zone were matched to {track_name} in its local time, {utc_offsets}."
    ),
    ExplanationKind.TRACK_UNUSED: "The track {track_name} ({days}) covers no photo's capture time.",
}
_DURATION_UNITS = ((172_800, 86_400, "day"), (5_400, 3_600, "hour"), (60, 60, "minute"), (0, 1, "second"))
"""The shortest duration that is given in each unit and the unit's length, in seconds, and its name."""


def create_explanation(kind: ExplanationKind, **parameters: ParameterValue) -> Explanation:
    """Return an explanation that can be encoded: an undecodable byte of a file name becomes "?"."""
    for name, value in parameters.items():
        if isinstance(value, str) and not value.isascii():
            parameters[name] = value.encode(errors="replace").decode()
    return Explanation(kind, tuple(parameters.items()))


def format_explanation(explanation: Explanation | str | None) -> str:
    """Return `explanation` as text, or "" for None. A reason that was read from storage is text already."""
    if not isinstance(explanation, Explanation):
        return explanation or ""
    return TEMPLATES[explanation.kind].format_map(
        {name: _PARAMETER_FORMATTERS.get(name, _format_nested)(value) for name, value in explanation.parameters}
    )


def _format_nested(value: ParameterValue) -> ParameterValue:
    return format_explanation(value) if isinstance(value, Explanation) else value


def _format_duration(seconds: float) -> str:
    seconds = round(abs(seconds))
    length, unit = next((length, unit) for minimum, length, unit in _DURATION_UNITS if seconds >= minimum)
    count = round(seconds / length)
    return f"{count} {unit}{'' if count == 1 else 's'}"


_PARAMETER_FORMATTERS: Mapping[str, Callable[[Any], str]] = {
    "camera": lambda camera: camera or "the unnamed camera",
    "days": " to ".join,
    "delay_seconds": lambda seconds: f"{_format_duration(seconds)} {'after' if seconds >= 0 else 'before'}",
    "seconds_after": _format_duration,
    "seconds_before": _format_duration,
    "utc_offsets": lambda offsets: " and ".join(f"UTC{offset}" for offset in offsets),
}
