"""Evidence from packs of reference photos, including the user's own, by image features and by tags."""

from collections.abc import Collection, Iterable

import numpy as np

from geotagger_desktop.geolocation.evidence import LocationEvidence
from geotagger_desktop.geolocation.nearest_neighbors import find_near_duplicate
from geotagger_desktop.geolocation.tag_geolocation import locate_by_tags
from geotagger_desktop.model.arrays import EMBEDDING, Descriptors
from geotagger_desktop.model.explanations import ExplanationKind, create_explanation
from geotagger_desktop.packs.reference_pack import ReferencePack

NEAR_DUPLICATE_ODDS, NEAR_DUPLICATE_RADIUS_KM = 12.0, 0.4
NEIGHBOR_COUNT = 5
EVEN_ODDS_COSINE, COSINE_STEP = 0.91, 0.025
"""A neighbor at `EVEN_ODDS_COSINE` has odds of 1 of being at the photo's place; each step multiplies them by e."""
MIN_NEIGHBOR_ODDS, MAX_TOTAL_ODDS = 0.02, 1.0
NEIGHBOR_RADII_KM = np.array([3.0, 150.0])
"""A merely similar photo shows the same place as often as it shows the same region."""
ODDS_PER_OWNER, MAX_TAG_ODDS = 0.15, 5.0


def find_visual_evidence(
    pack: ReferencePack, descriptors: Descriptors, duplicate_keys: Collection[str]
) -> LocationEvidence | None:
    """Return the evidence from a near duplicate or from similar photos in `pack`, or None.

    References with one of `duplicate_keys` are copies of the photo, and are ignored.
    """
    if pack.is_personal:
        reference = create_explanation(ExplanationKind.USER_PHOTO)
    else:
        reference = create_explanation(ExplanationKind.PACK_PHOTO, pack_name=pack.name)
    has_embedding = EMBEDDING in descriptors and EMBEDDING in pack.indexes
    if has_embedding:
        rows, distances = pack.find_nearest(EMBEDDING, descriptors[EMBEDDING], NEIGHBOR_COUNT, duplicate_keys)
        if 1 - distances.min(initial=1) < EVEN_ODDS_COSINE + COSINE_STEP * np.log(MIN_NEIGHBOR_ODDS):
            return None
    if (row := find_near_duplicate(pack, descriptors, duplicate_keys)) is not None:
        reason = create_explanation(ExplanationKind.NEAR_DUPLICATE, reference=reference)
        return LocationEvidence.from_circle(
            reason, pack.get_point(row), NEAR_DUPLICATE_RADIUS_KM, NEAR_DUPLICATE_ODDS, is_visual=True
        )
    # GIST finds near duplicates, but scenes that are only similar by GIST may be anywhere.
    if not has_embedding:
        return None
    odds = np.exp((1 - distances - EVEN_ODDS_COSINE) / COSINE_STEP)
    indices = np.flatnonzero(np.isfinite(pack.lats[rows]) & (odds >= MIN_NEIGHBOR_ODDS))
    indices = indices[np.unique(pack.owners[rows[indices]], return_index=True)[1]]
    if not len(indices):
        return None
    odds /= 1 + odds[indices].sum() / MAX_TOTAL_ODDS
    indices, radii = (grid.ravel() for grid in np.meshgrid(indices, NEIGHBOR_RADII_KM))
    lats, lons = pack.lats[rows[indices]], pack.lons[rows[indices]]
    reason = create_explanation(ExplanationKind.SIMILAR_PHOTO, reference=reference)
    return LocationEvidence.from_circles(
        reason, lats, lons, radii, odds[indices] / len(NEIGHBOR_RADII_KM), is_visual=True
    )


def find_tag_evidence(pack: ReferencePack, keywords: Iterable[str]) -> LocationEvidence | None:
    """Return the evidence from those of `keywords` that are local tags in `pack`, or None."""
    if not (estimate := locate_by_tags(pack, keywords)):
        return None
    odds = min(ODDS_PER_OWNER * estimate.owner_count, MAX_TAG_ODDS)
    kind = ExplanationKind.USER_TAG if pack.is_personal else ExplanationKind.PACK_TAG
    reason = create_explanation(kind, keyword=estimate.tags[0])
    return LocationEvidence.from_circle(reason, estimate.point, estimate.radius_km, odds)
