"""Computes a direction in embedding space for each candidate site, from text prompts only."""

import numpy as np

from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.arrays import FloatArray, IntArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, to_unit_vectors
from geotagger_desktop.model.names import fold_name
from scripts.world.text_encoder import embed_texts

REGION_NAMED_COUNTRIES = ("US", "CA", "AU", "GB")
MAX_SUBJECT_RADIUS_KM = 12
"""Prompts say "taken in" for a larger landmark, and "of" for a smaller one."""
REGION_COUNT, TERRITORY_COUNT = 900, 170
PEOPLE_PER_PHOTO = 1_000_000
NEARBY_KM = 100
SHRINKAGE = 15

WEIGHTS = {
    "town": 79.0,
    "landmark": 97.0,
    "towns nearby": 46.0,
    "region": 24.0,
    # A town's prompt already encodes its territory's streets, so these two are subtracted.
    "{}": -34.0,
    "a street in {}.": -67.0,
    "people in {}.": 26.0,
    "wildlife and plants of {}.": 34.0,
    "my trip to {}, 2007": 24.0,
}
"""The weight of each cosine in a photo's log-likelihood. Templates take the site's country or state."""
OFFSETS = {"landmark": -5.2, "town's prior": 0.1, "landmark's prior": -0.21, "subjects": 76.0, "typical": 4.4}
"""The weight of each per-site bias term."""


def format_prompt(gazetteer: Gazetteer, row: int) -> str:
    return f"a photo {'of' if _is_photo_subject(gazetteer, row) else 'taken in'} {_format_full_name(gazetteer, row)}."


def compute_terms(
    gazetteer: Gazetteer, sites: IntArray, priors: FloatArray, subject_embeddings: FloatArray
) -> tuple[dict[str, FloatArray], dict[str, FloatArray]]:
    """Return the (sites, dimension) directions for `WEIGHTS` and the (sites,) terms for `OFFSETS`.

    `subject_embeddings` are those of the general vocabulary.
    """
    is_landmark = gazetteer.kinds[sites] == PlaceKind.LANDMARK
    site_embeddings = embed_texts([format_prompt(gazetteer, row) for row in sites])
    mean_embedding = site_embeddings.mean(axis=0)
    for kind in (is_landmark, ~is_landmark):
        site_embeddings[kind] -= site_embeddings[kind].mean(axis=0)
    territories = get_territories(gazetteer, sites)
    rows, inverse = np.unique(territories, return_inverse=True)
    rows = rows[np.argsort(-np.bincount(inverse, priors))]
    selected_rows = rows[rows != NO_ROW][:TERRITORY_COUNT]
    names = [_format_full_name(gazetteer, row) for row in selected_rows]
    directions = {
        "town": site_embeddings * ~is_landmark[:, None],
        "landmark": site_embeddings * is_landmark[:, None],
        "towns nearby": _compute_proximity_weights(gazetteer, sites, priors**0.3 * ~is_landmark) @ site_embeddings,
        "region": _compute_region_directions(gazetteer, sites),
    } | {
        template: _compute_area_directions([*map(template.format, names)], selected_rows, territories)
        for template in WEIGHTS
        if "{}" in template
    }
    offsets = {
        "landmark": is_landmark * 1.0,
        "town's prior": np.log(priors) * ~is_landmark,
        "landmark's prior": np.log(priors) * is_landmark,
        "subjects": (subject_embeddings @ site_embeddings.T).std(axis=0),
        "typical": site_embeddings @ mean_embedding,
    }
    shrinkage = _compute_shrinkage_matrix(subject_embeddings)
    return {name: direction @ shrinkage for name, direction in directions.items()}, offsets


def _is_photo_subject(gazetteer: Gazetteer, row: int) -> bool:
    return bool(gazetteer.kinds[row] == PlaceKind.LANDMARK and gazetteer.radii_km[row] < MAX_SUBJECT_RADIUS_KM)


def _format_full_name(gazetteer: Gazetteer, row: int) -> str:
    name, town, [parent] = gazetteer.names[row], gazetteer.town_rows[row], get_territories(gazetteer, np.array([row]))
    if _is_photo_subject(gazetteer, row) and town != NO_ROW and gazetteer.populations[town] >= 100_000:
        parent = town
    elif parent == row:
        parent = gazetteer.country_rows[row]
    if parent == NO_ROW or fold_name(gazetteer.names[parent]) in fold_name(name):
        return name
    return f"{name}, {gazetteer.names[parent]}"


def get_territories(gazetteer: Gazetteer, rows: IntArray) -> IntArray:
    by_region = np.array([gazetteer.get_country_code(row) in REGION_NAMED_COUNTRIES for row in rows])
    regions = gazetteer.region_rows[rows]
    return np.where(by_region & (regions != NO_ROW), regions, gazetteer.country_rows[rows])


def _compute_region_directions(gazetteer: Gazetteer, sites: IntArray) -> FloatArray:
    """Return each site's region direction, or its country's if the region has few photos."""
    regions, countries = (np.flatnonzero(gazetteer.kinds == kind) for kind in (PlaceKind.REGION, PlaceKind.COUNTRY))
    popularity = gazetteer.photo_counts[regions] + gazetteer.populations[regions] / PEOPLE_PER_PHOTO
    selected_rows = np.concatenate([regions[np.argsort(-popularity, kind="stable")[:REGION_COUNT]], countries])
    areas = np.where(
        np.isin(gazetteer.region_rows[sites], selected_rows),
        gazetteer.region_rows[sites],
        gazetteer.country_rows[sites],
    )
    return _compute_area_directions([format_prompt(gazetteer, row) for row in selected_rows], selected_rows, areas)


def _compute_area_directions(prompts: list[str], areas: IntArray, site_areas: IntArray) -> FloatArray:
    """Return for each site its area's centered prompt embedding, or zeros if the area has no prompt."""
    vectors = embed_texts(prompts)
    directions: FloatArray = (site_areas[:, None] == areas).astype(np.float32) @ (vectors - vectors.mean(axis=0))
    return directions


def _compute_proximity_weights(gazetteer: Gazetteer, sites: IntArray, site_weights: FloatArray) -> FloatArray:
    vectors = to_unit_vectors(gazetteer.lats[sites], gazetteer.lons[sites])
    weights = np.exp(np.maximum((vectors @ vectors.T - 1) * (EARTH_RADIUS_KM / NEARBY_KM) ** 2, -30)) * site_weights
    proximity: FloatArray = (weights / (weights.sum(axis=1, keepdims=True) + 1e-3)).astype(np.float32)
    return proximity


def _compute_shrinkage_matrix(subject_embeddings: FloatArray) -> FloatArray:
    """Return a matrix that shrinks the directions of highest subject variance, which carry little location."""
    variances, axes = np.linalg.eigh(np.cov(subject_embeddings.T))
    shrinkage: FloatArray = (axes / (1 + variances / variances.mean() / SHRINKAGE) @ axes.T).astype(np.float32)
    return shrinkage
