"""Positions an overlay button near its preferred rectangle without covering markers."""

import numpy as np
from PySide6.QtCore import QRect

from geotagger_desktop.model.arrays import FloatArray

_OFFSETS = np.mgrid[-240:241:24, -156:157:12].reshape(2, -1).T
_SOFT_OVERLAP_COST, _HARD_OVERLAP_COST = 150, 1e6
"""In pixels of displacement."""


def find_free_rect(preferred: QRect, available: QRect, hard_boxes: FloatArray, soft_boxes: FloatArray) -> QRect:
    """Return the rectangle in `available` nearest to `preferred` that overlaps none of `hard_boxes`, if there is one.

    It also avoids `soft_boxes` if that takes a short move. Boxes have shape (n, 4): left, top, right and bottom.
    """
    size, origin = np.array(preferred.size().toTuple()), np.array(available.topLeft().toTuple())
    limit = np.maximum(np.array(available.bottomRight().toTuple()) - size, origin)
    start = np.clip(np.array(preferred.topLeft().toTuple()), origin, limit)
    corners = np.clip(start + _OFFSETS, origin, limit)
    costs = np.hypot(*(corners - start).T)
    for boxes, cost in ((hard_boxes, _HARD_OVERLAP_COST), (soft_boxes, _SOFT_OVERLAP_COST)):
        overlaps = (corners[:, None] < boxes[:, 2:]) & (corners[:, None] + size > boxes[:, :2])
        costs += cost * overlaps.all(axis=2).any(axis=1)
    left, top = corners[costs.argmin()].tolist()
    return QRect(left, top, preferred.width(), preferred.height())
