"""Scores that compare the pixels of two thumbnails, and the sharpness of one image."""

from collections.abc import Iterator

import cv2
import numpy as np

from geotagger_desktop.model.arrays import FloatArray, PixelArray
from geotagger_desktop.similarity.hashing import detect_keypoints

_COMPARISON_SIDE = 144
_BLOCK_COUNT = 6
_NOISE_VARIANCE = 6.0
"""In squared gray levels. Blocks with less variance than this count as equal."""
_MAX_MATCH_DISTANCE = 14
_MIN_INLIERS = 4
_MIN_CONTAINMENT = 0.95
_MIN_AREA_RATIO = 0.15
_BURST_SIDE, _BURST_MARGIN = 48, 8


def convert_to_gray(rgb: PixelArray) -> PixelArray:
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.uint8)


def compute_copy_score(first: PixelArray, second: PixelArray, sufficient_score: float = 1.0) -> float:
    """Return how well one grayscale image matches a region of the other in its least similar parts, from 0 to 1.

    The region may be scaled, rotated and mirrored. The search stops at the first alignment with `sufficient_score`.
    """
    best_score = 0.0
    for outer, inner, transform in _generate_alignments(first, second):
        if (best_score := max(best_score, _compare_aligned(outer, inner, transform))) >= sufficient_score:
            break
    return best_score


def compute_burst_score(first: PixelArray, second: PixelArray) -> float:
    """Return the correlation of two RGB images at low resolution, at the best shift of up to a sixth of a side."""
    small = [cv2.resize(rgb, (_BURST_SIDE, _BURST_SIDE), interpolation=cv2.INTER_AREA) for rgb in (first, second)]
    # The filter removes the gradient from sky to ground, which unrelated photos share. Saturation keeps one strong
    # edge, such as a horizon or a moving subject, from dominating.
    details = [np.tanh(_filter_band(np.asarray(image, np.uint8), 0.8, 1.6) / 2) for image in small]
    if min(detail.std() for detail in details) < 0.05:
        return 0.0
    center = slice(_BURST_MARGIN, -_BURST_MARGIN)
    return min(
        float(cv2.matchTemplate(image, other[center, center], cv2.TM_CCOEFF_NORMED).max())
        for image, other in (details, details[::-1])
    )


def compute_sharpness(gray: PixelArray) -> float:
    """Return the fine detail in the sharpest quarter of the image, relative to its mean brightness.

    Only values of similar images of one size are comparable. Smoothing keeps sensor noise from counting as detail.
    """
    energy = _average_blocks(_filter_band(gray, 1.0, 2.0) ** 2, 8)
    return float(np.sqrt(np.sort(energy, axis=None)[-energy.size // 4 :].mean()) / (gray.mean() + 1))


def _generate_alignments(first: PixelArray, second: PixelArray) -> Iterator[tuple[PixelArray, PixelArray, FloatArray]]:
    """Yield an outer image, an inner image, and the affine matrix (2, 3) from inner pixels to outer pixels."""
    icon = _create_icon(first)
    variants = [np.rot90(image, turns) for image in (second, second[:, ::-1]) for turns in range(4)]
    variant = np.ascontiguousarray(max(variants, key=lambda image: float((_create_icon(image) * icon).sum())))
    scale_y, scale_x = np.divide(first.shape, variant.shape)
    yield first, variant, np.array([[scale_x, 0, (scale_x - 1) / 2], [0, scale_y, (scale_y - 1) / 2]])

    first_keypoints, second_keypoints = detect_keypoints(first), detect_keypoints(second)
    distances = np.bitwise_count(first_keypoints.hashes[:, None] ^ second_keypoints.hashes)
    first_indexes, second_indexes = np.nonzero(distances <= _MAX_MATCH_DISTANCE)
    if len(first_indexes) < _MIN_INLIERS:
        return
    targets, points = first_keypoints.points[first_indexes], second_keypoints.points[second_indexes]
    mirrored_points = points * (-1, 1) + (second.shape[1] - 1, 0)
    for image, sources in ((second, points), (np.ascontiguousarray(second[:, ::-1]), mirrored_points)):
        transform, inliers = cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=2.0)
        if transform is not None and inliers.sum() >= _MIN_INLIERS:
            yield first, image, np.asarray(transform, float)
            yield image, first, np.asarray(cv2.invertAffineTransform(transform), float)


def _compare_aligned(outer: PixelArray, inner: PixelArray, transform: FloatArray) -> float:
    """Return the structural similarity of the 2 least similar blocks, or 0 unless `inner` lies inside `outer`."""
    size, area_scale = inner.shape[::-1], abs(np.linalg.det(transform[:, :2]))
    if area_scale * inner.size < _MIN_AREA_RATIO * outer.size:
        return 0.0
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    if cv2.warpAffine(np.full_like(outer, 255), transform, size, flags=flags).mean() < 255 * _MIN_CONTAINMENT:
        return 0.0
    region = cv2.warpAffine(outer, transform, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    scale = min(1.0, area_scale**0.5, _COMPARISON_SIDE / inner.size**0.5)
    reduced_size = [max(_BLOCK_COUNT, round(side * scale)) for side in size]
    first, second = (
        _filter_band(np.asarray(cv2.resize(image, reduced_size, interpolation=cv2.INTER_AREA), np.uint8), 1.0, 4.0)
        for image in (region, inner)
    )
    if min(first.std(), second.std()) < 0.3:
        return 0.0
    second *= first.std() / second.std()
    error, energy = (_average_blocks(values, _BLOCK_COUNT) for values in ((first - second) ** 2, first**2 + second**2))
    # The cap keeps two different images of low contrast from being equal within the noise.
    noise_variance = min(_NOISE_VARIANCE, float(energy.mean()) / 2)
    return max(0.0, 1 - float(np.sort(error / (energy + noise_variance), axis=None)[-2:].mean()))


def _create_icon(gray: PixelArray) -> FloatArray:
    icon = np.asarray(cv2.resize(gray, (16, 16), interpolation=cv2.INTER_AREA), np.float32)
    return np.asarray(icon - icon.mean())


def _filter_band(image: PixelArray, fine_sigma: float, coarse_sigma: float) -> FloatArray:
    """Return the difference of two Gaussian blurs, whose deviations are in pixels."""
    pixels = image.astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(pixels, (0, 0), sigma) for sigma in (fine_sigma, coarse_sigma))
    return np.asarray(fine - coarse, np.float32)


def _average_blocks(values: FloatArray, block_count: int) -> FloatArray:
    return np.asarray(cv2.resize(values, (block_count, block_count), interpolation=cv2.INTER_AREA), np.float32)
