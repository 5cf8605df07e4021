"""The thresholds for copies and bursts."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SimilarityParameters:
    min_copy_score: float = 0.74
    """The lower bound on `compute_copy_score` for a copy. benchmarks/duplicates.py fits it."""
    min_burst_score: float = 0.49
    """The lower bound on `compute_burst_score` for two frames of a burst. benchmarks/duplicates.py fits it."""
    max_burst_gap_seconds: float = 5.0


PARAMETERS = SimilarityParameters()
