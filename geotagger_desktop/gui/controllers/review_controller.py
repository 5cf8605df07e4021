"""Carries out the review: moving between its questions, and accepting or rejecting estimates."""

__lazy_modules__ = ["geotagger_desktop.gui.dialogs.countries"]

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from geotagger_desktop.gui.controllers.actions import PageActions
from geotagger_desktop.gui.dialogs.countries import CountriesDialog
from geotagger_desktop.gui.panels.review.stop_selection import find_selected_stops, is_whole_selection, select_stops
from geotagger_desktop.gui.view_models.session import DirectorySession
from geotagger_desktop.model.arrays import IntArray
from geotagger_desktop.model.listing import PhotoListing
from geotagger_desktop.model.photo import PhotoId
from geotagger_desktop.model.reducers.location import get_supported_region
from geotagger_desktop.model.review import ReviewQuestions


class ReviewController(QObject):
    def __init__(self, session: DirectorySession, actions: PageActions, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._model, self._selection = session.model, session.selection
        self._move_action = actions.move
        self._ranking: tuple[PhotoListing, ReviewQuestions] | None = None
        self._skipped_ids: list[PhotoId] = []
        """A photo of each question that was passed in this round, in order. Unlike ranks, ids survive an edit."""
        self._selection.place_requested.connect(self._request_place)
        for action, handler in (
            (actions.accept, self._accept_estimates),
            (actions.reject, self._reject_estimates),
            (actions.accept_center, self._accept_center),
            (actions.next_stop, self._select_next_question),
            (actions.previous_stop, self._select_previous_question),
            (actions.set_countries, lambda: CountriesDialog(session, parent).open()),
        ):
            action.triggered.connect(handler)
        for index, action in enumerate(actions.accept_alternatives):
            action.triggered.connect(lambda _=False, index=index: self._accept_alternative(index))

    def _get_questions(self) -> ReviewQuestions:
        listing = self._session.filter_model.listing
        if not self._ranking or self._ranking[0] is not listing:
            self._ranking = listing, self._session.library.review.rank_questions(listing)
        return self._ranking[1]

    def _find_rank(self, photo_id: PhotoId | None) -> int | None:
        listing = self._session.filter_model.listing
        index = listing.get_index(photo_id)
        return None if index is None else self._get_questions().find_rank(listing.get_stop_index(index))

    def _select_next_question(self) -> None:
        """Select the best question that is neither selected nor skipped. After the last one a new round starts."""
        listing, questions = self._session.filter_model.listing, self._get_questions()
        current_id = self._selection.current_id if self._selection.ids else None
        if current_id is not None and self._find_rank(current_id) is not None:
            self._skipped_ids.append(current_id)
        if not len(ranks := self._find_ranks_without([*self._skipped_ids, *self._selection.ids])):
            self._skipped_ids.clear()
            ranks = self._find_ranks_without(list(self._selection.ids))
        if len(ranks):
            select_stops(self._session, questions.get_stop_indexes(int(ranks[0])))
        elif len(questions) and len(self._selection.ids) == len(listing):
            select_stops(self._session, questions.get_stop_indexes(0))

    def _find_ranks_without(self, photo_ids: list[PhotoId]) -> IntArray:
        """Return the ranks of the questions that have none of `photo_ids`, in ascending order."""
        listing, questions = self._session.filter_model.listing, self._get_questions()
        counts = np.append(0, np.cumsum(listing.get_mask(photo_ids)))[listing.stop_offsets]
        return np.flatnonzero(counts[questions.start_indexes] == counts[questions.end_indexes])

    def _select_previous_question(self) -> None:
        """Select the last skipped question that is still unanswered, or else the one ranked before the current."""
        questions, current_rank, rank = self._get_questions(), self._find_rank(self._selection.current_id), None
        while self._skipped_ids and rank in (None, current_rank):
            rank = self._find_rank(self._skipped_ids.pop())
        if len(questions):
            rank = (current_rank or 0) - 1 if rank is None or rank == current_rank else rank
            select_stops(self._session, questions.get_stop_indexes(rank))

    def _accept_estimates(self) -> None:
        session, photo_ids, estimate = self._session, self._selection.ids, self._session.current_estimate
        session.submit_acceptance(photo_ids, lambda workspace: workspace.accept_estimates(photo_ids))
        is_wide = estimate and estimate.location.is_wide_estimate
        if estimate and is_wide and not get_supported_region(estimate.location, session.library.maps.gazetteer):
            return
        if is_whole_selection(session) and len(self._find_ranks_without(list(photo_ids))):
            self._select_next_question()

    def _request_place(self, photo_ids: frozenset[PhotoId]) -> None:
        """Open the place search, unless the selection has changed or `photo_ids` span several questions."""
        indexes = find_selected_stops(self._session.filter_model.listing, photo_ids)
        if photo_ids <= self._selection.ids and len(indexes):
            first_rank, last_rank = (self._get_questions().find_rank(int(index)) for index in indexes[[0, -1]])
            if first_rank == last_rank:
                self._selection.select_photos(photo_ids)
                self._move_action.trigger()

    def _reject_estimates(self) -> None:
        """Reject the selected estimates. The stop stays selected, because its next estimate is about to appear."""
        self._session.deselect_located_photos()
        photo_ids = self._selection.ids
        self._model.submit_change(lambda workspace: workspace.reject_estimates(photo_ids))

    def _accept_alternative(self, index: int) -> None:
        if estimate := self._session.current_estimate:
            self._session.accept_alternative(estimate.alternatives[index].location)

    def _accept_center(self) -> None:
        estimate = self._session.current_estimate
        if estimate and (place := self._session.library.places.find_central_place(estimate.location)):
            self._session.accept_alternative(place.location)
        else:
            self._model.status_reported.emit("This guess has no smaller place at its centre")
