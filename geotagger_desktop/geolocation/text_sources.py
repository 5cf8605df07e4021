"""The texts of a photo that may name its place."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from geotagger_desktop.model.explanations import ExplanationKind
from geotagger_desktop.model.keyword_headings import PEOPLE_HEADINGS, PLACE_HEADINGS
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.names import fold_name
from geotagger_desktop.model.photo import Photo

MAX_KEYWORD_COUNT = 100
_DIGITS = re.compile(r"\d+")


class TextSourceProperties(NamedTuple):
    explanation_kind: ExplanationKind
    nearby_probability: float
    """The probability that a photo was taken around the named place. A trip's directory also holds its day trips."""


class TextSource(Enum):
    PLACE_FIELD = TextSourceProperties(ExplanationKind.PLACE_FIELD, 0.03)
    KEYWORD = TextSourceProperties(ExplanationKind.KEYWORD, 0.14)
    CAPTION = TextSourceProperties(ExplanationKind.CAPTION, 0.1)
    DIRECTORY = TextSourceProperties(ExplanationKind.DIRECTORY_NAME, 0.25)
    FILE = TextSourceProperties(ExplanationKind.FILE_NAME, 0.1)


def list_place_names(metadata: Metadata) -> list[str]:
    """Return the names that a person put in the place fields or under a keyword such as "Places"."""
    names = [name for name in metadata.place.names if name not in metadata.provenance.place.names]
    for heading, *children in metadata.user_keywords[:MAX_KEYWORD_COUNT]:
        if children and fold_name(heading) in PLACE_HEADINGS:
            names += children
    return names


def iter_texts(photo: Photo, root_depth: int) -> Iterator[tuple[TextSource, str]]:
    """Yield the photo's texts, without automatic tags and place fields. Directories count from part `root_depth`."""
    metadata = photo.metadata
    yield from ((TextSource.PLACE_FIELD, name) for name in list_place_names(metadata))
    for heading, *children in metadata.user_keywords[:MAX_KEYWORD_COUNT]:
        if (key := fold_name(heading)) not in PLACE_HEADINGS and key not in PEOPLE_HEADINGS:
            yield from ((TextSource.KEYWORD, word) for word in (heading, *children))
    yield from ((TextSource.CAPTION, text) for text in (metadata.title, metadata.caption) if text)
    yield from ((TextSource.DIRECTORY, name) for name in photo.path.parts[root_depth - 1 : -1])
    yield TextSource.FILE, _DIGITS.sub("0", photo.path.stem)
