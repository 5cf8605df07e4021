"""The previewed result of automatic tagging."""

from collections.abc import Mapping
from dataclasses import dataclass

from geotagger_desktop.model.edits import Edit
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.photo_state import PhotoState
from geotagger_desktop.model.suggestion import TagSuggestion


@dataclass(frozen=True, slots=True)
class TaggingPlan:
    states: Mapping[PhotoId, PhotoState]
    """The photos with their accepted estimates applied, and before the suggestions."""
    suggestions: Mapping[PhotoId, tuple[TagSuggestion, ...]]
    edits: Mapping[PhotoId, tuple[Edit, ...]]
    """The edits that accept the estimates and add the selected suggestions, for the photos that they change."""
    final_states: Mapping[PhotoId, PhotoState]
    """The photos with all of `edits` applied."""
