"""`Locator`: runs all stages for the photos of one trip, and caches what an edit does not change."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from geotagger_desktop.geolocation.clock_estimation import estimate_clock_corrections
from geotagger_desktop.geolocation.clock_evidence import build_similarity_function
from geotagger_desktop.geolocation.device_conflicts import UNKNOWN_POSITION_KM
from geotagger_desktop.geolocation.devices import DeviceAssignment, identify_devices
from geotagger_desktop.geolocation.directory_context import DirectoryContext, DirectoryContextBuilder, PhotoTimes
from geotagger_desktop.geolocation.estimates import (
    ALTERNATIVE_REASON,
    EstimationInput,
    RejectionsByRow,
    build_estimates,
)
from geotagger_desktop.geolocation.evidence_provider import EvidenceProvider, Observations, VisualCache, WorldModels
from geotagger_desktop.geolocation.fix_observations import build_fix_observations, group_by_fixes
from geotagger_desktop.geolocation.inference import InferenceResult, ObservationSequence, split_sequence
from geotagger_desktop.geolocation.interpolation import PositionPrior
from geotagger_desktop.geolocation.motion_model import HOUR, MINUTE
from geotagger_desktop.geolocation.notes import build_clock_notes
from geotagger_desktop.geolocation.place_conflicts import cover_place_conflict
from geotagger_desktop.geolocation.position_priors import (
    DATE_ONLY_GAP,
    SAME_DIRECTORY_GAP,
    compute_position_priors,
    find_photos_near_gps,
)
from geotagger_desktop.geolocation.posterior import SparsePosterior
from geotagger_desktop.geolocation.timeline import Timeline, build_timeline
from geotagger_desktop.model.arrays import EMBEDDING, GIST, LARGE_EMBEDDING, BoolArray, Descriptors, IntArray
from geotagger_desktop.model.clock import ClockCorrection
from geotagger_desktop.model.estimates import EvidenceKind, GeolocationResult, LocationEstimate
from geotagger_desktop.model.explanations import Explanation
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import Photo, PhotoId
from geotagger_desktop.model.progress import ProgressCallback, null_progress
from geotagger_desktop.model.track import Track
from geotagger_desktop.packs.reference_pack import ReferencePack

MAX_PRECISE_PRIOR_KM = 0.2
"""Visual and text evidence add nothing to a position prior with at most this median distance."""
MIN_WEAK_PRIOR_KM = 5.0
"""Above this median distance they are used even near a GPS fix, as on a flight."""
PACK_QUERY_INTERVAL = 4 * MINUTE
"""Reference packs are searched for one photo per interval, because those searches dominate the run time."""
MAX_NEIGHBOR_SECONDS = HOUR
"""A fix this close in time stays plausible against a photo's own place fields."""


@dataclass(frozen=True, slots=True, eq=False)
class _TimeAnalysis:
    """The results that depend on the photos' files, times and descriptors, but not on their other metadata."""

    key: object
    context: DirectoryContext
    timeline: Timeline
    corrections: tuple[ClockCorrection, ...]
    notes: tuple[Explanation, ...]
    directory_rows: Sequence[IntArray]
    is_near_gps: BoolArray
    devices: DeviceAssignment


class _SequencePlan(NamedTuple):
    rows: IntArray
    """The photos that share their evidence, in order."""
    is_output: BoolArray
    """Which of `rows` take their posterior from this sequence."""
    is_timed: bool


class _PreviousRun(NamedTuple):
    inputs: EstimationInput
    is_reusable: BoolArray
    """The rows that needed an estimate and had no rejection."""
    estimates: dict[int, LocationEstimate]


class Locator:
    """Estimates positions and clock corrections for photos under `directory`. It is not thread-safe.

    Calling `locate` again with edited photos recomputes only the estimates whose inputs differ in value.
    """

    def __init__(
        self,
        models: WorldModels,
        packs: Sequence[ReferencePack],
        directory: Path,
        tracks: Sequence[Track],
        evidence_kinds: Collection[EvidenceKind],
        library_roots: Collection[Path] = (),
    ) -> None:
        """The names in `library_roots` belong to users, drives and collections, so they are not read as places."""
        self._library_roots = sorted((root.parts for root in library_roots), key=len)
        self._models = models
        self._provider = EvidenceProvider(models, packs)
        self._directory = directory
        self._evidence_kinds = evidence_kinds
        self._context_builder = DirectoryContextBuilder(
            directory, tracks if EvidenceKind.TRACK in evidence_kinds else ()
        )
        self._analysis: _TimeAnalysis | None = None
        self._results: dict[ObservationSequence, tuple[int, InferenceResult]] = {}
        """Each sequence's id and result."""
        self._visual_cache: VisualCache = {}
        self._fingerprints: dict[PhotoId, str] = {}
        self._sequence_ids = count(1)
        self._previous_run: _PreviousRun | None = None

    def find_clock_corrections(
        self,
        photos: Sequence[Photo],
        descriptors: Mapping[PhotoId, Descriptors],
        user_corrections: Sequence[ClockCorrection],
    ) -> tuple[ClockCorrection, ...]:
        """Return those of `user_corrections` that apply to `photos`, then the estimated corrections."""
        descriptors = descriptors if EvidenceKind.PIXELS in self._evidence_kinds else {}
        return self._analyze_times(photos, descriptors, user_corrections, None, frozenset()).corrections

    def locate(
        self,
        photos: Sequence[Photo],
        descriptors: Mapping[PhotoId, Descriptors],
        user_corrections: Sequence[ClockCorrection],
        rejections: Mapping[PhotoId, Sequence[Location]],
        progress: ProgressCallback = null_progress,
        *,
        directory_context: DirectoryContext | None = None,
        anchor_ids: frozenset[PhotoId] = frozenset(),
        allowed_country_codes: Mapping[PhotoId, frozenset[str]] | None = None,
    ) -> GeolocationResult:
        """Estimate a position for each of `photos` that has none, unless the user cleared it.

        If `photos` are only one trip of the directory, `directory_context` is that of the whole directory, and replaces
        the locator's own tracks. `anchor_ids` are located photos of adjacent trips, which get no corrections or notes.
        `allowed_country_codes` restricts photos to the sites in those countries, or to the surroundings of their fixes.
        If `progress` cancels the call, the next one resumes it.
        """
        descriptors = descriptors if EvidenceKind.PIXELS in self._evidence_kinds else {}
        analysis = self._analyze_times(photos, descriptors, user_corrections, directory_context, anchor_ids)
        needs_estimate = np.array(
            [not (photo.metadata.location or photo.metadata.provenance.location_cleared) for photo in photos]
        )
        if not needs_estimate.any():
            return GeolocationResult({}, analysis.corrections, analysis.notes)
        known_positions = np.full((len(photos), 3), np.nan)
        for row in np.flatnonzero(~needs_estimate).tolist() if EvidenceKind.TIME in self._evidence_kinds else ():
            if (location := photos[row].metadata.location) and location.is_evidence:
                known_positions[row] = location.lat, location.lon, location.radius_km
        priors = compute_position_priors(
            analysis.timeline,
            known_positions,
            analysis.context.tracks.fixes_by_track,
            analysis.devices,
            analysis.directory_rows,
            is_unknown := np.isnan(known_positions[:, 0]),
        )
        is_imprecise = (priors.medians_km.max(axis=1) > MAX_PRECISE_PRIOR_KM) | _may_be_anywhere(priors)
        plans = list(self._plan_sequences(analysis, priors, is_unknown & is_imprecise, needs_estimate & is_imprecise))
        inputs = self._run_inference(
            photos, descriptors, allowed_country_codes or {}, analysis, priors, plans, progress
        )
        rejections_by_row = {row: rejections[photo.id] for row, photo in enumerate(photos) if photo.id in rejections}
        estimates = self._update_estimates(inputs, needs_estimate, rejections_by_row)
        estimates_by_id = {photos[row].id: estimate for row, estimate in estimates.items()}
        return GeolocationResult(estimates_by_id, analysis.corrections, analysis.notes)

    def _analyze_times(
        self,
        photos: Sequence[Photo],
        descriptors: Mapping[PhotoId, Descriptors],
        user_corrections: Sequence[ClockCorrection],
        context: DirectoryContext | None,
        anchor_ids: frozenset[PhotoId],
    ) -> _TimeAnalysis:
        """Build the timeline and estimate the clock corrections, unless the inputs equal those of the last call."""
        key = (
            [(correction, correction.corrected_readings) for correction in user_corrections],
            [(photo.id, photo.files, photo.metadata.capture_time, photo.id in descriptors) for photo in photos],
            context and (context.tracks.rollover_shifts, [context.name_root_depths.get(photo.id) for photo in photos]),
            anchor_ids,
        )
        if self._analysis and self._analysis.key == key:
            return self._analysis
        context = context or self._context_builder.build(PhotoTimes.from_photos(photos), user_corrections)
        tracks = context.tracks
        timeline = build_timeline(photos, tracks.tracks)
        selected = timeline.select_corrections(user_corrections)
        name = EMBEDDING if any(EMBEDDING in features for features in descriptors.values()) else GIST
        uses_time = EvidenceKind.TIME in self._evidence_kinds
        vectors = [descriptors.get(photo.id, {}).get(name) if uses_time else None for photo in photos]
        timeline, estimated = estimate_clock_corrections(
            timeline.apply_corrections(selected), tracks.merged_fixes, build_similarity_function(vectors)
        )
        is_member = np.array([photo.id not in anchor_ids for photo in photos], bool)
        if anchor_ids:
            selected, estimated = (
                [correction for correction in corrections if is_member[timeline.find_covered_rows(correction)].any()]
                for corrections in (selected, estimated)
            )
        directory_rows = _group_rows_by_directory(photos)
        self._discard_changed_photos(photos)
        self._previous_run = None
        self._analysis = _TimeAnalysis(
            key,
            context,
            timeline,
            (*selected, *estimated),
            tuple(build_clock_notes(timeline, is_member, estimated, tracks.tracks)),
            directory_rows,
            find_photos_near_gps(timeline, tracks.merged_fixes),
            identify_devices(photos, timeline, directory_rows, self._directory),
        )
        return self._analysis

    def _discard_changed_photos(self, photos: Sequence[Photo]) -> None:
        """Remove the cached log-likelihoods of the photos that are gone, or whose pixels may have changed."""
        previous, self._fingerprints = self._fingerprints, {photo.id: photo.fingerprint for photo in photos}
        if stale_ids := {photo_id for photo_id, _ in previous.items() - self._fingerprints.items()}:
            self._visual_cache = {key: row for key, row in self._visual_cache.items() if key[0] not in stale_ids}
            self._results = {
                key: value for key, value in self._results.items() if stale_ids.isdisjoint(key.embedded_photo_ids)
            }

    def _run_inference(
        self,
        photos: Sequence[Photo],
        descriptors: Mapping[PhotoId, Descriptors],
        country_codes: Mapping[PhotoId, frozenset[str]],
        analysis: _TimeAnalysis,
        priors: PositionPrior,
        plans: Sequence[_SequencePlan],
        progress: ProgressCallback,
    ) -> EstimationInput:
        """Run the hidden Markov model on each observation sequence that has no cached result."""
        sequences = []
        for index, plan in enumerate(plans):
            progress("Reading names", index, len(plans))
            if (
                sequence := self._build_sequence(photos, descriptors, country_codes, analysis, priors, plan)
            ).has_evidence:
                sequences.append((plan, sequence))
        self._results = {sequence: self._results[sequence] for _, sequence in sequences if sequence in self._results}
        uncached = list(dict.fromkeys(sequence for _, sequence in sequences if sequence not in self._results))
        for index, result in enumerate(self._models.infer_posteriors(uncached, descriptors, self._visual_cache)):
            self._results[uncached[index]] = next(self._sequence_ids), result
            progress("Locating", index + 1, len(uncached))

        time_steps, sequence_ids = np.zeros((2, len(photos)), int)
        posteriors = [SparsePosterior.create_empty()]
        reasons: list[Explanation | None] = [None]
        for plan, sequence in sequences:
            output_rows = plan.rows[plan.is_output]
            sequence_ids[output_rows], result = self._results[sequence]
            time_steps[output_rows] = len(reasons) + result.time_steps[plan.is_output]
            posteriors.append(result.posterior)
            reasons += result.reasons
        tracks, posterior = analysis.context.tracks.tracks, SparsePosterior.concatenate(posteriors)
        return EstimationInput(
            tuple(photos), tracks, analysis.timeline, priors, posterior, time_steps, reasons, sequence_ids
        )

    def _plan_sequences(
        self, analysis: _TimeAnalysis, priors: PositionPrior, is_uncertain: BoolArray, needs_posterior: BoolArray
    ) -> Iterator[_SequencePlan]:
        """Yield the sequences with a photo in `needs_posterior`: by time, then by directory for undated photos.

        `is_uncertain` marks the photos whose observations can add to their position priors.
        """
        if EvidenceKind.TIME not in self._evidence_kinds:
            for row in np.flatnonzero(needs_posterior):
                yield _SequencePlan(np.array([row]), np.array([True]), is_timed=False)
            return
        timestamps = analysis.timeline.timestamps
        is_timed = np.isfinite(timestamps)
        # Observations near a GPS fix add nothing to it, and would be counted a second time.
        has_weak_prior = (priors.medians_km.min(axis=1) > MIN_WEAK_PRIOR_KM) | _may_be_anywhere(priors)
        is_observed = is_uncertain & (~analysis.is_near_gps | has_weak_prior)
        rows_by_time = np.argsort(timestamps, kind="stable")[: is_timed.sum()]
        # The cuts do not depend on the fixes, so that a new fix leaves the sequences beyond the adjacent ones cached.
        for part in split_sequence(
            rows_by_time[~analysis.is_near_gps[rows_by_time] | is_observed[rows_by_time]], timestamps
        ):
            for rows in group_by_fixes(part[is_observed[part]], priors):
                if needs_posterior[rows].any():
                    yield _SequencePlan(rows, is_timed[rows], is_timed=True)
        is_undated_query, equal_times = needs_posterior & ~is_timed, np.zeros(len(timestamps))
        for directory_rows in analysis.directory_rows:
            for rows in split_sequence(directory_rows[is_observed[directory_rows]], equal_times):
                for output_rows in group_by_fixes(rows[is_undated_query[rows]], priors):
                    is_output = np.isin(rows, output_rows)
                    is_member = is_output | ~is_undated_query[rows]
                    yield _SequencePlan(rows[is_member], is_output[is_member], is_timed=False)

    def _build_sequence(
        self,
        photos: Sequence[Photo],
        descriptors: Mapping[PhotoId, Descriptors],
        country_codes: Mapping[PhotoId, frozenset[str]],
        analysis: _TimeAnalysis,
        priors: PositionPrior,
        plan: _SequencePlan,
    ) -> ObservationSequence:
        rows, timeline = plan.rows, analysis.timeline
        members = [photos[row] for row in rows.tolist()]
        times = (timeline.timestamps[rows] if plan.is_timed else SAME_DIRECTORY_GAP * np.arange(len(rows))).tolist()
        min_gaps = (DATE_ONLY_GAP * timeline.is_date_only[rows]).tolist()
        evidence: list[Observations] = [()] * len(members)
        if EvidenceKind.TEXT in self._evidence_kinds:
            evidence = [
                self._provider.find_text_evidence(photo, self._find_name_root_depth(photo, analysis.context))
                for photo in members
            ]
        next_query_time = -np.inf
        for index, photo in enumerate(members) if self._provider.packs else ():
            if photo.id in descriptors and (times[index] >= next_query_time or min_gaps[index]):
                evidence[index] += self._provider.find_visual_evidence(photo, descriptors[photo.id])
                next_query_time = times[index] + PACK_QUERY_INTERVAL
        embedded_ids = tuple(photo.id if EMBEDDING in descriptors.get(photo.id, ()) else None for photo in members)
        return ObservationSequence(
            tuple(times),
            plan.is_timed,
            tuple(min_gaps),
            tuple(evidence),
            embedded_ids,
            tuple(LARGE_EMBEDDING in descriptors.get(photo.id, ()) for photo in members),
            tuple(analysis.devices.phone_offsets[rows].tolist()),
            tuple(country_codes.get(photo.id, frozenset()) for photo in members),
            build_fix_observations(rows[plan.is_output], priors, timeline),
        )

    def _find_name_root_depth(self, photo: Photo, context: DirectoryContext) -> int:
        """Return the part count of the highest directory whose name is evidence for `photo`."""
        depth = context.name_root_depths.get(photo.id, len(self._directory.parts))
        for root_parts in self._library_roots:
            if photo.path.parts[: len(root_parts)] == root_parts:
                return max(depth, len(root_parts) + 1)
        return depth

    def _update_estimates(
        self, inputs: EstimationInput, needs_estimate: BoolArray, rejections: RejectionsByRow
    ) -> dict[int, LocationEstimate]:
        """Return the estimates by row, reusing those of the previous run whose inputs are equal."""
        is_reusable = needs_estimate & ~np.isin(np.arange(len(needs_estimate)), list(rejections))
        is_reused, estimates = np.zeros(len(needs_estimate), bool), {}
        if previous := self._previous_run:
            is_reused = is_reusable & previous.is_reusable & inputs.compare_rows(previous.inputs)
            reused_rows = np.flatnonzero(is_reused).tolist()
            estimates = {row: previous.estimates[row] for row in reused_rows if row in previous.estimates}
        uses_text = EvidenceKind.TEXT in self._evidence_kinds
        for row, estimate in build_estimates(
            inputs, np.flatnonzero(needs_estimate & ~is_reused), rejections, self._models.parameters.visual_quantiles
        ):
            if uses_text and (place_evidence := self._provider.find_place_field_evidence(inputs.photos[row])):
                estimate = cover_place_conflict(estimate, place_evidence, _get_neighbor_location(inputs.priors, row))
            estimates[row] = estimate
        self._previous_run = _PreviousRun(inputs, is_reusable, estimates)
        return estimates


def _may_be_anywhere(priors: PositionPrior) -> BoolArray:
    """Return a mask of the photos whose fixes may be unrelated to them, with no other fix to fall back on."""
    return priors.alternative_km[:, 0] >= UNKNOWN_POSITION_KM


def _get_neighbor_location(priors: PositionPrior, row: int) -> Location | None:
    """Return where the fixes put the photo, if the nearer one is within `MAX_NEIGHBOR_SECONDS`."""
    side = row, int(priors.weights[row].argmax())
    if not (priors.weights[side] and abs(priors.delays[side]) <= MAX_NEIGHBOR_SECONDS):
        return None
    lat, lon, radius_km = float(priors.lats[side]), float(priors.lons[side]), 2 * float(priors.medians_km[side])
    return Location(lat, lon, LocationOrigin.ESTIMATED, radius_km, ALTERNATIVE_REASON)


def _group_rows_by_directory(photos: Sequence[Photo]) -> list[IntArray]:
    """Return the rows of each directory, in the natural sort order of their file names."""
    groups: dict[tuple[str, ...], list[tuple[str, int]]] = {}
    for row, photo in enumerate(photos):
        sort_key = re.sub(r"\d+", lambda digits: digits[0].zfill(10), photo.path.name)
        groups.setdefault(photo.path.parts[:-1], []).append((sort_key, row))
    return [np.array([row for _, row in sorted(group)]) for group in groups.values()]
