"""Conversion of posteriors and position priors to `LocationEstimate` values with explanations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from geotagger_desktop.geolocation.explanations import explain_by_fix, explain_interpolation
from geotagger_desktop.geolocation.interpolation import PositionPrior
from geotagger_desktop.geolocation.mixture import FIRST_FIX_COMPONENT, PointEstimates, build_mixture, select_estimates
from geotagger_desktop.geolocation.parameters import RadiusQuantiles
from geotagger_desktop.geolocation.posterior import SparsePosterior
from geotagger_desktop.geolocation.timeline import Timeline
from geotagger_desktop.model.arrays import BoolArray, FloatArray, IntArray
from geotagger_desktop.model.distance import from_unit_vectors
from geotagger_desktop.model.estimates import LocationCandidate, LocationEstimate
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, create_explanation
from geotagger_desktop.model.location import Location, LocationOrigin
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.track import Track

BATCH_SIZE = 1024
"""The arrays of this many photos fit in the CPU cache."""
ALTERNATIVE_REASON = Explanation(ExplanationKind.ALTERNATIVE)

type RejectionsByRow = Mapping[int, Sequence[Location]]


@dataclass(frozen=True, slots=True, eq=False)
class EstimationInput:
    """Everything that the estimates of one trip follow from. A row is a photo."""

    photos: Sequence[Photo]
    tracks: Sequence[Track]
    timeline: Timeline
    priors: PositionPrior
    posterior: SparsePosterior
    time_steps: IntArray
    """Each photo's index in `posterior` and `reasons`."""
    reasons: Sequence[Explanation | None]
    sequence_ids: IntArray
    """The id of the observation sequence that each photo's posterior comes from, or 0 for none."""

    def compare_rows(self, other: EstimationInput) -> BoolArray:
        """Return a mask of the rows whose estimate has equal inputs in `other`, which must have the same timeline."""
        pairs = zip(self.photos, other.photos, strict=True)
        is_equal = np.array([photo.metadata == other_photo.metadata for photo, other_photo in pairs])
        is_equal &= self.sequence_ids == other.sequence_ids
        # An estimate also depends on the photos that are its fixes.
        source_ids = self.priors.source_ids
        has_equal_sources = (is_equal[source_ids.clip(min=0)] | (source_ids < 0) | (self.priors.weights == 0)).all(1)
        is_unchanged: BoolArray = is_equal & has_equal_sources & self.priors.compare_rows(other.priors)
        return is_unchanged


def build_estimates(
    inputs: EstimationInput, rows: IntArray, rejections: RejectionsByRow, visual_quantiles: RadiusQuantiles
) -> Iterator[tuple[int, LocationEstimate]]:
    """Yield each of `rows` that has an estimate, with that estimate. It avoids the row's `rejections`."""
    for batch in np.split(rows, range(BATCH_SIZE, len(rows), BATCH_SIZE)):
        posterior, priors = inputs.posterior.take(inputs.time_steps[batch]), inputs.priors.take(batch)
        error_probabilities = inputs.timeline.error_probabilities[batch]
        mixture = build_mixture(posterior, priors, error_probabilities)
        for index in np.flatnonzero(np.isin(batch, list(rejections))).tolist():
            for location in rejections[batch[index]]:
                mixture.reject_location(index, location.lat, location.lon, location.radius_km)
        selected = select_estimates(mixture, visual_quantiles)
        for row, lat, lon, radius_km, radius_95_km, reason, alternatives in zip(
            batch.tolist(),
            *_convert_to_degrees(selected.vectors),
            round_up_km(selected.radii_km),
            round_up_km(selected.radii_95_km),
            _explain_estimates(inputs, batch, priors, selected, rejections),
            _build_alternatives(selected),
            strict=True,
        ):
            if reason:
                location = Location(lat, lon, LocationOrigin.ESTIMATED, radius_km, reason)
                yield row, LocationEstimate(location, radius_95_km, alternatives)


def _explain_estimates(
    inputs: EstimationInput,
    batch: IntArray,
    priors: PositionPrior,
    selected: PointEstimates,
    rejections: RejectionsByRow,
) -> Iterator[Explanation | None]:
    """Yield the explanation for each row of `batch`, or None where there is no estimate."""
    steps = inputs.time_steps[batch]
    columns = (
        batch,
        steps,
        selected.has_estimate,
        selected.component_indices - FIRST_FIX_COMPONENT,
        selected.component_indices == inputs.posterior.expected_utilities[steps].argmax(axis=1),
        priors.weights.any(axis=1),
        priors.source_ids,
        priors.delays,
        priors.is_interpolated[:, 0],
        priors.uses_other_clock.any(axis=1) & np.isfinite(inputs.timeline.shifts[batch]),
    )
    is_date_only = inputs.timeline.is_date_only.tolist()
    for (
        row,
        step,
        has_estimate,
        side,
        is_posterior_best,
        has_fix,
        source_ids,
        delays,
        is_interpolated,
        is_corrected,
    ) in zip(*(column.tolist() for column in columns), strict=True):
        if not has_estimate:
            yield None
        elif side >= 0:
            sources = [inputs.photos[index] if index >= 0 else inputs.tracks[~index] for index in source_ids]
            if is_interpolated:
                reason = explain_interpolation(sources, delays)
            else:
                lacks_time = is_date_only[row] or (source_ids[side] >= 0 and is_date_only[source_ids[side]])
                reason = explain_by_fix(sources[side], delays[side], lacks_time)
            yield create_explanation(ExplanationKind.WITH_CORRECTED_CLOCK, reason=reason) if is_corrected else reason
        elif is_posterior_best if inputs.reasons[step] else not has_fix:
            yield inputs.reasons[step]
        elif row in rejections:
            yield Explanation(ExplanationKind.NEXT_AFTER_REJECTION)
        else:
            yield Explanation(ExplanationKind.CONSTRAINED_BY_FIX)


def _build_alternatives(selected: PointEstimates) -> list[tuple[LocationCandidate, ...]]:
    """Return each photo's alternatives, most probable first. Equal locations share one object to save memory."""
    indices, ranks = np.nonzero(selected.alternatives[..., 4])
    table = selected.alternatives[indices, ranks]
    order = np.lexsort((-table[:, 4], indices))
    indices, table = indices[order], table[order]
    alternatives: list[tuple[LocationCandidate, ...]] = [()] * len(selected.component_indices)
    locations: dict[tuple[float, float, float], Location] = {}
    circles = zip(*_convert_to_degrees(table[:, :3]), round_up_km(table[:, 3]), strict=True)
    for index, circle, probability in zip(indices.tolist(), circles, table[:, 4].round(2).tolist(), strict=True):
        if circle not in locations:
            lat, lon, radius_km = circle
            locations[circle] = Location(lat, lon, LocationOrigin.ESTIMATED, radius_km, ALTERNATIVE_REASON)
        alternatives[index] += (LocationCandidate(locations[circle], probability),)
    return alternatives


def _convert_to_degrees(vectors: FloatArray) -> tuple[list[float], list[float]]:
    lats, lons = from_unit_vectors(vectors.astype(np.float64))
    return lats.round(6).tolist(), lons.round(6).tolist()


def round_up_km(km: FloatArray) -> list[float]:
    """Round each distance up to two significant figures."""
    step = 10 ** (np.floor(np.log10(km, dtype=np.float64)) - 1)
    rounded: list[float] = (np.ceil(km / step) * step).round(4).tolist()
    return rounded
