"""The parameters of the location model that `benchmarks/locating_fit.py` fits. It rewrites `parameters.json`."""

from importlib.resources import files

import msgspec
from msgspec import Struct


class SequenceParameters(Struct, frozen=True):
    """How the visual log-likelihoods of photos that are close in time are combined."""

    discount_exponent: float
    """`n` fully correlated photos have the total weight `n ** (1 - discount_exponent)`."""
    long_term_correlation: float
    """The correlation that remains between the errors of one photographer's photos after some days."""
    landmark_log_ratio: float
    """The log-likelihood ratio above which a photo may show the site itself, and not just a similar place."""
    excess_weight: float
    certainty_weight: float
    own_weight: float
    """The fraction of the discount that is undone for a time step's own photos."""
    long_gap_factor: float
    """Multiplies long gaps between time steps, because pixels err alike on different days."""


class RadiusQuantiles(Struct, frozen=True):
    """The quantiles of the modeled error distance that contain the true position in 80% and 95% of cases."""

    radius: float
    radius_95: float


class LocatingParameters(Struct, frozen=True):
    base_weights: dict[str, float]
    """The weight of each term of `zero_shot` for a photo that has only the base embedding."""
    large_weights: dict[str, float]
    """The same for a photo that also has the large embedding."""
    sequence: SequenceParameters
    visual_quantiles: RadiusQuantiles
    """For the sites of a sequence that rests on embeddings."""


PARAMETERS_FILE = files(__package__) / "parameters.json"
PARAMETERS = msgspec.json.decode(PARAMETERS_FILE.read_bytes(), type=LocatingParameters)
