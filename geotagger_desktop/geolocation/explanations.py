"""Selection of the evidence that explains an estimate."""

import math
from collections.abc import Hashable, Mapping, Sequence

from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.geolocation.motion_model import DAY
from geotagger_desktop.model.explanations import Explanation, ExplanationKind, create_explanation
from geotagger_desktop.model.location import LocationOrigin
from geotagger_desktop.model.photo import Photo
from geotagger_desktop.model.track import Track

SIGNIFICANT_LOG_LIKELIHOOD, STRONG_LOG_LIKELIHOOD = 1.5, 4.5
"""Evidence is worth naming from the first log-likelihood on, and needs no other from the second."""


def explain_strongest_evidence(
    log_likelihoods: Mapping[LocationEvidence, float], visual_log_likelihood: float, site_name: str
) -> Explanation | None:
    """Return the strongest evidence for a site, joined with the next if that is significant and of another category.

    Of the significant observations, the one with the smallest place comes first.
    """
    scores = {evidence.reason: score for evidence, score in log_likelihoods.items() if score > 0}
    if significant := [evidence for evidence, score in log_likelihoods.items() if score >= SIGNIFICANT_LOG_LIKELIHOOD]:
        scores[min(significant, key=lambda evidence: evidence.radii_km[0]).reason] = max(scores.values()) + 1e-3
    if visual_log_likelihood:
        is_strong = visual_log_likelihood >= STRONG_LOG_LIKELIHOOD
        kind = ExplanationKind.STRONG_VISUAL_MATCH if is_strong else ExplanationKind.WEAK_VISUAL_MATCH
        scores[create_explanation(kind, place_name=site_name)] = visual_log_likelihood
    if not scores:
        return None
    first, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    for second in others:
        if scores[second] >= SIGNIFICANT_LOG_LIKELIHOOD and _get_category(second) != _get_category(first):
            return create_explanation(ExplanationKind.CONJUNCTION, first=first, second=second)
    return first


def explain_by_neighbor(neighbor_reason: Explanation | None, delay_seconds: float | None) -> Explanation | None:
    """Explain an estimate by another photo's evidence. `delay_seconds` is None if they only share a directory."""
    if not neighbor_reason:
        return None
    reference = create_explanation(ExplanationKind.PHOTO_WITH_EVIDENCE, reason=neighbor_reason)
    if delay_seconds is None:
        return create_explanation(ExplanationKind.SAME_DIRECTORY, reference=reference)
    return create_explanation(ExplanationKind.TIME_NEIGHBOR, delay_seconds=delay_seconds, reference=reference)


def explain_interpolation(sources: Sequence[Photo | Track], delays: Sequence[float]) -> Explanation:
    """Explain an estimate between the two `sources`. `delays` are the seconds from each to the photo."""
    for source in sources:
        if isinstance(source, Track):
            return create_explanation(ExplanationKind.ON_TRACK, track_name=source.path.name)
    return create_explanation(ExplanationKind.BETWEEN_PHOTOS, seconds_before=delays[0], seconds_after=-delays[1])


def explain_by_fix(source: Photo | Track, delay_seconds: float, is_date_only: bool) -> Explanation:
    """Explain an estimate at one fix. `delay_seconds` is NaN if `source` only shares the photo's directory."""
    if isinstance(source, Track):
        reference = create_explanation(ExplanationKind.TRACK_POINT, track_name=source.path.name)
    else:
        is_user_placed = source.metadata.location and source.metadata.location.origin is LocationOrigin.USER
        kind = ExplanationKind.PHOTO_PLACED_BY_USER if is_user_placed else ExplanationKind.PHOTO_WITH_GPS
        reference = create_explanation(kind, file_name=source.path.name)
    if math.isnan(delay_seconds):
        return create_explanation(ExplanationKind.SAME_DIRECTORY, reference=reference)
    if is_date_only and abs(delay_seconds) < DAY / 2:
        return create_explanation(ExplanationKind.SAME_DAY, reference=reference)
    return create_explanation(ExplanationKind.TIME_NEIGHBOR, delay_seconds=delay_seconds, reference=reference)


def _get_category(reason: Explanation) -> Hashable:
    """Return a key that is equal for two reasons of which an explanation names only one."""
    match reason.kind:
        case ExplanationKind.USER_TAG:
            return ExplanationKind.PACK_TAG
        case ExplanationKind.SIMILAR_PHOTO:
            return reason.kind, reason.get_parameter("reference").kind
        case ExplanationKind.FILE_NAME:
            return reason
    return reason.kind
