"""64-bit perceptual hashes of a whole image and of the patches around its keypoints.

A patch follows its keypoint's position, scale and direction, so its hash is unchanged by cropping and rotation.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from geotagger_desktop.model.arrays import FloatArray, PixelArray

type HashArray = NDArray[np.uint64]

HASH_COUNT = 25
"""The length of a signature: the hash of the whole image, then those of the strongest keypoints. 0 is padding."""
_MAX_KEYPOINTS = 150
_DETECTION_PIXELS = 160 * 120
_PATCH_SIDE = 16
_PATCH_DIAMETERS = 5.0
"""The side of a patch, in diameters of its keypoint."""
_BASIS = np.cos(np.pi * np.outer(np.arange(_PATCH_SIDE), np.arange(_PATCH_SIDE) + 0.5) / _PATCH_SIDE)
# The DCT coefficients of a hash, lowest frequency first. The first 3 are omitted: normalization fixes their signs.
_ROWS, _COLUMNS = np.array(sorted(np.ndindex(_PATCH_SIDE, _PATCH_SIDE), key=lambda cell: np.hypot(*cell))[3:67]).T


class Keypoints(NamedTuple):
    points: FloatArray
    """Shape (count, 2): x and y in pixels, strongest first."""
    hashes: HashArray


def compute_signature(gray: PixelArray) -> HashArray:
    """Return the `HASH_COUNT` hashes by which the grayscale image `gray` is indexed."""
    signature, keypoint_hashes = np.zeros(HASH_COUNT, np.uint64), detect_keypoints(gray).hashes[: HASH_COUNT - 1]
    signature[0] = _compute_global_hash(gray)
    signature[1 : len(keypoint_hashes) + 1] = keypoint_hashes
    return signature


def detect_keypoints(gray: PixelArray) -> Keypoints:
    """Return the SIFT keypoints of `gray` whose patch lies inside it, with hashes that mirroring does not change."""
    height, width = gray.shape
    scale = min(1.0, (_DETECTION_PIXELS / gray.size) ** 0.5)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    detector = cv2.SIFT.create(0, 3, 0.02, 10, 1.6, True)
    detected = detector.detect(cv2.resize(gray, size, interpolation=cv2.INTER_AREA))
    rows = np.array([(*point.pt, point.size, point.angle, point.response) for point in detected]).reshape(-1, 5)
    points, sides = (rows[:, :2] + 0.5) * (width, height) / size - 0.5, rows[:, 2] * _PATCH_DIAMETERS / scale
    is_inside = np.minimum(points, (width, height) - points).min(axis=1) >= sides / 2
    order = np.argsort(-rows[:, 4] * sides, kind="stable")
    order = order[is_inside[order]][:_MAX_KEYPOINTS]
    patches = _sample_patches(gray, points[order], sides[order], np.radians(rows[order, 3]))
    coefficients = _BASIS @ patches @ _BASIS.T
    coefficients[:, 1::2] *= np.where(coefficients[:, 1, :2].sum(axis=1) < 0, -1, 1)[:, None, None]
    return Keypoints(points[order], _pack_signs(coefficients))


def _compute_global_hash(gray: PixelArray) -> int:
    """Return a hash that mirroring and quarter turns do not change, or 0 for a uniform image."""
    pixels = cv2.resize(gray.astype(np.float32), (_PATCH_SIDE, _PATCH_SIDE), interpolation=cv2.INTER_AREA)
    coefficients: FloatArray = _BASIS @ np.asarray(pixels, float) @ _BASIS.T
    if abs(coefficients[0, 1]) > abs(coefficients[1, 0]):
        coefficients = coefficients.T
    coefficients[1::2] *= np.copysign(1, coefficients[1, 0])
    coefficients[:, 1::2] *= np.copysign(1, coefficients[0, 1])
    return int(_pack_signs(coefficients[None])[0]) if pixels.std() >= 1 else 0


def _sample_patches(gray: PixelArray, points: FloatArray, sides: FloatArray, angles: FloatArray) -> FloatArray:
    """Return patches of shape (count, 16, 16), each sampled from the pyramid level that avoids aliasing."""
    offsets = (np.arange(_PATCH_SIDE) + 0.5) / _PATCH_SIDE - 0.5
    axes = (sides * np.exp(1j * angles))[:, None, None]
    positions = (points @ (1, 1j))[:, None, None] + axes * (offsets + 1j * offsets[:, None])
    levels = np.log2(np.maximum(sides / _PATCH_SIDE, 1)).round().astype(int)
    patches, pixels = np.zeros(positions.shape, np.float32), np.asarray(gray, np.float32)
    for level in range(levels.max(initial=-1) + 1):
        if len(grid := positions[levels == level].reshape(-1, _PATCH_SIDE).astype(np.complex64) / 2**level):
            sampled = cv2.remap(pixels, grid.real.copy(), grid.imag.copy(), cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
            patches[levels == level] = sampled.reshape(-1, _PATCH_SIDE, _PATCH_SIDE)
        pixels = np.asarray(cv2.pyrDown(pixels), np.float32)
    return patches


def _pack_signs(coefficients: FloatArray) -> HashArray:
    """Return one hash per DCT matrix. Bit 0 is the sign of the lowest frequency."""
    packed = np.packbits(coefficients[:, _ROWS, _COLUMNS] > 0, axis=1, bitorder="little")
    return np.ascontiguousarray(packed).view(np.uint64).ravel()
