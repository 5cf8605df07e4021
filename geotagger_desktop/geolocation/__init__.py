"""Estimation of photo positions from tracks, known positions, texts and image features.

The package reads only packs and values. `locator` runs these stages for the photos of one trip:

1. `timeline` puts all cameras on one UTC time axis, and `clock_estimation` corrects their clocks.
2. `position_priors` interpolates between tracks and known positions (`interpolation`, `motion_model`), after
   `track_outliers` has filtered the tracks. `device_conflicts` handles `devices` that were not in one place.
3. `evidence_provider` extracts observations: `zero_shot` classifies embeddings, `text_evidence` geoparses texts, and
   `reference_evidence` searches packs of reference photos. `fix_observations` and `zone_observations` add the known
   positions and the phones' UTC offsets.
4. `inference` runs a hidden Markov model over all of them, once for the photos between each two fixes. Its states are
   the sites of `state_space`, a time step is a few minutes of photos, and `hmm` has the forward-backward algorithm.
   The result is a cached, sparse `posterior`. `parameters` holds the fitted values.
5. `mixture` gives the posterior continuous positions and selects points and radii, which `estimates` and
   `explanations` turn into values.

`segmentation` divides a directory tree into trips, `directory_context` computes what depends on the whole tree, and
`result_merging` joins the trips' results. `stops` groups located photos for review.
"""
