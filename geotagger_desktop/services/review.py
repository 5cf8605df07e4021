"""`ReviewService`: choosing what to review next, and restricting estimates to countries."""

__lazy_modules__ = ["geotagger_desktop.geolocation.country_names", "geotagger_desktop.geolocation.review_order"]

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import partial
from typing import Protocol

from geotagger_desktop.catalog.photos import log_changes
from geotagger_desktop.geolocation.country_names import get_country_name, parse_country_codes
from geotagger_desktop.geolocation.review_order import rank_questions
from geotagger_desktop.model.change_set import ChangeSet
from geotagger_desktop.model.errors import NotFoundError
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.review import CountryRestriction, ReviewQuestions
from geotagger_desktop.services.context import ServiceContext
from geotagger_desktop.services.undo_stack import UndoCommand, UndoStack
from geotagger_desktop.userdata.country_restrictions import load_country_restrictions, save_country_restrictions


class UndoStackOwner(Protocol):
    """The part of a `Workspace` that this service uses."""

    @property
    def undo_stack(self) -> UndoStack: ...


class ReviewService:
    def __init__(self, context: ServiceContext) -> None:
        self._context = context

    def rank_questions(self, listing: PhotoListing) -> ReviewQuestions:
        """Group the unreviewed stops of `listing` by answer. The question that settles the most photos is first."""
        return rank_questions(listing)

    def parse_countries(self, text: str) -> frozenset[str]:
        """Return the ISO codes for a list such as "Thailand and Vietnam", or raise `InvalidValueError`."""
        return parse_country_codes(self._context.world.gazetteer, text)

    def list_restrictions(self, photo_ids: Collection[PhotoId]) -> list[CountryRestriction]:
        """Return the restricted ones among `photo_ids`, grouped by their countries, the largest group first."""
        groups: dict[frozenset[str], list[PhotoId]] = defaultdict(list)
        for photo_id, codes in load_country_restrictions(self._context.store, photo_ids).items():
            groups[codes].append(photo_id)
        gazetteer = self._context.world.gazetteer
        return [
            CountryRestriction(
                codes, tuple(sorted(get_country_name(gazetteer, code) or code for code in codes)), tuple(ids)
            )
            for codes, ids in sorted(groups.items(), key=lambda item: -len(item[1]))
        ]

    def set_countries(
        self, workspace: UndoStackOwner, photo_ids: Collection[PhotoId], country_codes: Collection[str]
    ) -> ChangeSet:
        """Restrict the estimates of `photo_ids` to these countries or, with no code, remove their restriction.

        It is stored at once, holds in every workspace from its next `locate`, and is one step for `workspace.undo`.
        Raises `NotFoundError` for a code that is not a country's ISO 3166-1 alpha-2 code.
        """
        for code in country_codes:
            if not get_country_name(self._context.world.gazetteer, code):
                raise NotFoundError("country code", code)
        codes = frozenset(map(str.upper, country_codes))
        stored = load_country_restrictions(self._context.store, photo_ids)
        previous = {id_: old for id_ in photo_ids if (old := stored.get(id_, frozenset())) != codes}
        if previous:
            label = "Limit to countries" if codes else "Remove country limit"
            redo, undo = (partial(self._save_restrictions, each) for each in (dict.fromkeys(previous, codes), previous))
            redo()
            workspace.undo_stack.push(UndoCommand(label, redo, undo, len(previous)))
        return ChangeSet(updated=frozenset(previous))

    def _save_restrictions(self, codes_by_id: Mapping[PhotoId, frozenset[str]]) -> None:
        with self._context.catalog.write() as connection:
            save_country_restrictions(self._context.store, codes_by_id)
            log_changes(connection, codes_by_id.keys())
