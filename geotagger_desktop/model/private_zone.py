"""The default size of a private zone. A zone itself is a `NamedPlace`."""

DEFAULT_RADIUS_KM = 1.0


def compute_default_radius_km(place_radius_km: float) -> float:
    """Return the radius of a zone around a place. It is doubled because `place_radius_km` covers 80% of the place."""
    return max(DEFAULT_RADIUS_KM, 2 * place_radius_km)
