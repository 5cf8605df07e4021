"""Geolocation accuracy metrics."""

from collections.abc import Mapping, Sequence

import numpy as np

from geotagger_desktop.model.distance import compute_distance_km
from geotagger_desktop.model.evaluation import LinePlot
from geotagger_desktop.model.location import Point

PLOT_THRESHOLDS_KM = np.geomspace(1, 20_000, 60).tolist()


def compute_error_km(prediction: Point | None, true_point: Point) -> float:
    """Return the distance of `prediction` from `true_point`, or infinity if there is no prediction."""
    return float(compute_distance_km(*prediction, *true_point)) if prediction else np.inf


def compute_accuracies(errors_km: Sequence[float], thresholds_km: Sequence[float]) -> list[float]:
    """Return the percentage of `errors_km` within each threshold."""
    return [100 * float(np.mean(np.array(errors_km) <= threshold_km)) for threshold_km in thresholds_km]


def build_accuracy_plot(errors_by_method: Mapping[str, Sequence[float]]) -> LinePlot:
    """Return the cumulative distribution of each method's errors."""
    curves = {
        method: (PLOT_THRESHOLDS_KM, compute_accuracies(errors_km, PLOT_THRESHOLDS_KM))
        for method, errors_km in errors_by_method.items()
    }
    x_label, y_label = "Distance from the true position, km", "Photos within it, %"
    return LinePlot(x_label, y_label, curves, has_log_x_axis=True, has_markers=False)
