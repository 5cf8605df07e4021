"""Builds the world pack's candidate sites: towns and landmarks with their priors and text embeddings."""

import numpy as np
from scipy.spatial import KDTree

from geotagger_desktop.features.descriptors import DESCRIPTORS
from geotagger_desktop.geo.gazetteer import Gazetteer
from geotagger_desktop.geo.place_table import PlaceKind
from geotagger_desktop.geolocation.state_space import CELL_RADII_KM, compute_chord_km
from geotagger_desktop.model.arrays import EMBEDDING, FloatArray, IntArray
from geotagger_desktop.model.distance import EARTH_RADIUS_KM, to_unit_vectors
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.packs.world import open_world_pack
from geotagger_desktop.tagging.vocabulary import Vocabulary
from scripts.world.site_directions import OFFSETS, WEIGHTS, compute_terms, format_prompt
from scripts.world.sources import GEOCLIP_CREDIT, GEONAMES_CREDIT, RESOURCES, Sources, read_list
from scripts.world.text_encoder import embed_texts

TOWN_COUNT = 4300
PEOPLE_PER_PHOTO = 100_000
LANDMARK_FRACTION = 0.3
"""The fraction of photos that show a listed landmark."""
TOWN_EXPONENT, LANDMARK_EXPONENT = 1.2, 1.2
AMBIGUOUS_KINDS = ("museum", "attraction", "garden", "stadium")
CONFUSION_PROBABILITY = 0.2
"""The probability that a match with a landmark of `AMBIGUOUS_KINDS` shows a similar place elsewhere."""
NON_LOCATION_PROMPTS = (
    *(f"a screenshot of a {subject}." for subject in ("web page", "phone app", "chat")),
    *(
        f"a {subject}."
        for subject in ("scanned document", "page of printed text", "receipt", "chart", "presentation slide")
    ),
)


def select_sites(gazetteer: Gazetteer) -> tuple[IntArray, FloatArray, FloatArray]:
    """Return the rows, priors and radii in kilometres of the most photographed towns and of all landmarks."""
    towns, landmarks = (np.flatnonzero(gazetteer.kinds == kind) for kind in (PlaceKind.TOWN, PlaceKind.LANDMARK))
    popularity = gazetteer.photo_counts[towns] + gazetteer.populations[towns] / PEOPLE_PER_PHOTO
    towns = towns[np.argsort(-popularity, kind="stable")[:TOWN_COUNT]]
    photo_weights, radii = compute_town_weights(gazetteer, towns)
    landmark_weights = (10 ** gazetteer.importance[landmarks]) ** LANDMARK_EXPONENT
    priors = np.concatenate(
        [
            (1 - LANDMARK_FRACTION) * photo_weights / photo_weights.sum(),
            LANDMARK_FRACTION * landmark_weights / landmark_weights.sum(),
        ]
    )
    return np.concatenate([towns, landmarks]), priors, np.concatenate([radii, gazetteer.radii_km[landmarks]])


def compute_town_weights(gazetteer: Gazetteer, towns: IntArray) -> tuple[FloatArray, FloatArray]:
    """Assign every town to the nearest of `towns`, and return their aggregated photo weights and radii."""
    all_towns = np.flatnonzero(gazetteer.kinds == PlaceKind.TOWN)
    chords, nearest = KDTree(_get_unit_vectors(gazetteer, towns)).query(_get_unit_vectors(gazetteer, all_towns))
    distances_km = np.hypot(chords * EARTH_RADIUS_KM, gazetteer.radii_km[all_towns])
    photo_weights = (gazetteer.photo_counts[all_towns] + gazetteer.populations[all_towns] / 300_000 + 1e-3) * np.where(
        distances_km < 20, 1, 0.5
    )
    totals = np.bincount(nearest, photo_weights, len(towns)) + 1e-3
    typical_km = np.exp(np.bincount(nearest, photo_weights * np.log(distances_km), len(towns)) / totals)
    return (totals + 0.3) ** TOWN_EXPONENT, np.maximum(typical_km, gazetteer.radii_km[towns])


def build_cell_hierarchy(vectors: FloatArray, priors: FloatArray) -> IntArray:
    """Return each site's cell at each level, with shape (levels, sites).

    Clustering is greedy by prior, so cell boundaries fall where there are few photos.
    """
    levels, cells = [], np.arange(len(priors))
    for cell_radius_km in CELL_RADII_KM:
        parents, centers = np.full(len(priors), -1), []
        for center in np.argsort(-priors, kind="stable"):
            if parents[center] < 0:
                parents[compute_chord_km(vectors, vectors[center]) <= cell_radius_km] = 0
                centers.append(center)
        parents = KDTree(vectors[centers]).query(vectors)[1]
        vectors, priors, cells = vectors[centers], np.bincount(parents, priors), parents[cells]
        levels.append(cells)
    return np.array(levels, np.int16)


def _get_unit_vectors(gazetteer: Gazetteer, rows: IntArray) -> FloatArray:
    return to_unit_vectors(gazetteer.lats[rows], gazetteer.lons[rows])


def compute_scales(vectors: FloatArray) -> FloatArray:
    return (np.abs(vectors).max(axis=1, keepdims=True).clip(min=1e-12) / 127).astype(np.float32)


def quantize_int8(vectors: FloatArray) -> IntArray:
    return np.round(vectors / compute_scales(vectors)).astype(np.int8)


def build_part(_: Sources) -> None:
    world = open_world_pack()
    gazetteer = world.gazetteer
    sites, priors, radii = select_sites(gazetteer)
    directions, offsets = compute_terms(gazetteer, sites, priors, Vocabulary(world.get_part("vocabulary")).embeddings)
    site_directions = sum(weight * directions[name] for name, weight in WEIGHTS.items())
    embeddings = embed_texts([format_prompt(gazetteer, row) for row in sites])
    ambiguous_names = {record["name"] for record in read_list("landmarks*.csv") if record["kind"] in AMBIGUOUS_KINDS}
    is_ambiguous = np.array([gazetteer.names[row] in ambiguous_names for row in sites])
    columns = {
        "ids": gazetteer.ids[sites],
        "priors": priors.astype(np.float32),
        "radii_km": radii.astype(np.float16),
        "cells": build_cell_hierarchy(_get_unit_vectors(gazetteer, sites), priors),
        "embeddings": quantize_int8(embeddings),
        "directions": quantize_int8(site_directions),
        "scales": compute_scales(site_directions),
        "offsets": sum(weight * offsets[name] for name, weight in OFFSETS.items()).astype(np.float32),
        "doubts": (CONFUSION_PROBABILITY * is_ambiguous).astype(np.float16),
        "placeless": embed_texts(NON_LOCATION_PROMPTS) - embeddings.mean(axis=0),
    }
    metadata = PackMetadata(
        kind="world",
        name="place_prompts",
        licence="CC BY 4.0",
        credits=(
            GEONAMES_CREDIT,
            GEOCLIP_CREDIT,
            "Model-written landmarks; all names embedded by SigLIP 2 (Google, Apache-2.0)",
        ),
        descriptors={EMBEDDING: DESCRIPTORS[EMBEDDING].version},
    )
    write_pack(RESOURCES / "world" / "place_prompts", metadata, columns)
