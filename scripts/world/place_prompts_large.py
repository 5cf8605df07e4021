"""Builds the large encoder's prompt embeddings for the sites of `place_prompts`.

`vectors` is one table of centered embeddings, whose row 0 is zero. Each `*_rows` column has one of its rows per site.
"""

import numpy as np
from scipy.sparse import csr_array

from geotagger_desktop.geo.place_table import NO_ROW, PlaceKind
from geotagger_desktop.model.encoder_spec import LARGE_ENCODER
from geotagger_desktop.packs.format import PackMetadata, write_pack
from geotagger_desktop.packs.world import open_world_pack
from scripts.world.place_prompts import compute_scales, quantize_int8
from scripts.world.site_directions import format_prompt, get_territories
from scripts.world.sources import RESOURCES, Sources
from scripts.world.text_encoder import embed_texts

LISTED_SITE_COUNT = 3500
"""The sites with the highest priors get a prompt of their own. The others use the base encoder's."""
NEARBY_CELL_LEVEL, NEARBY_PRIOR_EXPONENT = 1, 0.3
TYPICALITY_SCALE = 10


def build_part(_: Sources) -> None:
    world = open_world_pack()
    gazetteer, part = world.gazetteer, world.get_part("place_prompts")
    sites, priors = gazetteer.find_rows_by_id(part["ids"]), part["priors"]
    listed = np.sort(np.argsort(-priors)[:LISTED_SITE_COUNT])
    prompts = embed_texts([format_prompt(gazetteer, row) for row in sites[listed]], LARGE_ENCODER)
    mean_prompt, is_landmark = prompts.mean(axis=0), gazetteer.kinds[sites] == PlaceKind.LANDMARK
    kind_means = np.array([prompts[is_landmark[listed] == kind].mean(axis=0) for kind in (False, True)])
    prompts -= kind_means[is_landmark[listed].astype(int)]

    site_territories = get_territories(gazetteer, sites)
    territories = np.unique(site_territories[site_territories != NO_ROW])
    territory_prompts = embed_texts([format_prompt(gazetteer, row) for row in territories], LARGE_ENCODER)
    territory_prompts -= territory_prompts.mean(axis=0)

    towns, site_cells = np.flatnonzero(~is_landmark[listed]), part["cells"][NEARBY_CELL_LEVEL]
    cells, cell_indices = np.unique(site_cells[listed[towns]], return_inverse=True)
    weights = csr_array((priors[listed[towns]] ** NEARBY_PRIOR_EXPONENT, (cell_indices, np.arange(len(towns)))))
    nearby_prompts = weights @ prompts[towns] / weights.sum(axis=1)[:, None]

    tables, columns = [np.zeros((1, LARGE_ENCODER.dimension), np.float32)], {}
    for name, table, keys, site_keys in (
        ("site_rows", prompts, listed, np.arange(len(sites))),
        ("territory_rows", territory_prompts, territories, site_territories),
        ("nearby_rows", nearby_prompts, cells, site_cells),
        ("kind_rows", np.diff(kind_means, axis=0), np.array([True]), is_landmark),
    ):
        rows = sum(map(len, tables)) + np.searchsorted(keys, site_keys)
        columns[name] = np.where(np.isin(site_keys, keys), rows, 0).astype(np.int16)
        tables.append(table)
    vectors = np.concatenate(tables)
    columns |= {
        "vectors": quantize_int8(vectors),
        "scales": compute_scales(vectors),
        "typicalities": TYPICALITY_SCALE * vectors[columns["territory_rows"]] @ mean_prompt,
    }
    metadata = PackMetadata(
        kind="world",
        name="place_prompts_large",
        licence=part.metadata.licence,
        credits=part.metadata.credits,
        descriptors={LARGE_ENCODER.name: LARGE_ENCODER.version},
    )
    write_pack(RESOURCES / "world" / "place_prompts_large", metadata, columns)
