import numpy as np
import pytest
import scipy.fft
from PIL import Image

from geotagger_desktop.features import sift
from geotagger_desktop.features.descriptors import DESCRIPTORS, compute_classical_features
from geotagger_desktop.model.packs import DESCRIPTOR_NAMES
from tests.features.images import SEEDS, make_image

CLASSICAL_NAMES = [name for name, descriptor in DESCRIPTORS.items() if descriptor.function]


def compute_vector(name, image):
    return compute_classical_features(image, [name])[name]


def make_gray_image(values):
    return Image.fromarray(np.asarray(values).round().astype(np.uint8)).convert("RGB")


def test_front_ends_offer_every_descriptor_but_the_large_embedding():
    assert tuple(name for name in DESCRIPTORS if name != "siglip2-large") == DESCRIPTOR_NAMES


@pytest.mark.parametrize("row", range(len(SEEDS)))
def test_gist_agrees_with_torchgist(references, row):
    actual, expected = compute_vector("gist", make_image(SEEDS[row])), references["gist"][row]
    assert np.abs(actual - expected).sum() < 0.005 * expected.sum()
    assert np.abs(actual - expected).max() < 0.06 * expected.mean()


@pytest.mark.parametrize("name", CLASSICAL_NAMES)
@pytest.mark.parametrize("size", [(1, 1), (448, 2), (60, 448)])
def test_blank_image_of_any_size_gives_finite_vector(name, size):
    values = compute_vector(name, Image.new("RGB", size, "black"))
    assert (values.shape, values.dtype) == ((DESCRIPTORS[name].dimension,), np.float32)
    assert np.isfinite(values).all()


@pytest.mark.parametrize("name", CLASSICAL_NAMES)
def test_downscaled_copy_is_nearer_than_different_image(name):
    original, copy, other = (
        compute_vector(name, image) for image in (make_image(1), make_image(1).resize((360, 270)), make_image(2))
    )
    assert np.abs(original - copy).sum() < 0.7 * np.abs(original - other).sum()


@pytest.mark.parametrize(
    ("block", "kind"),
    [
        ([[200, 0], [200, 0]], 0),
        ([[200, 200], [0, 0]], 1),
        ([[200, 100], [100, 0]], 2),
        ([[100, 200], [0, 100]], 3),
        ([[200, 0], [0, 200]], 4),
    ],
)
def test_edges_are_counted_by_cell_and_kind(block, kind):
    values = np.tile([[4, 0], [4, 0]], (32, 32))  # Below the minimum edge strength.
    values[:8, 16:32] = np.tile(block, (4, 8))
    expected = np.zeros((16, 5))
    expected[1, kind] = 0.5
    assert np.array_equal(compute_vector("ehd", make_gray_image(values)), expected.ravel())


def test_grating_gives_uniform_response_in_matching_texture_filter():
    rows = np.mgrid[:128, :128][0]
    means, deviations = (
        compute_vector("htd", make_gray_image(128 + 100 * np.sin(2 * np.pi * rows * 13 / 128))).reshape(4, 6, 2).T
    )
    assert np.unravel_index(means.argmax(), means.shape) == (3, 2)  # 90°, 0.1 cycles a pixel.
    assert means[3, 2] == pytest.approx(50, rel=0.01)
    assert deviations[3, 2] < 0.5


def test_color_layout_equals_first_zigzag_dct_coefficients():
    image = make_image(1).resize((8, 8))
    transform = scipy.fft.dctn(np.asarray(image.convert("YCbCr"), float), axes=(0, 1), norm="ortho")
    expected = np.array([transform[index] for index in [(0, 0), (0, 1), (1, 0), (2, 0), (1, 1), (0, 2)]]).T
    assert np.allclose(compute_vector("cld", image), expected.ravel(), atol=1e-3)


def test_sift_node_count_equals_sum_of_child_counts():
    visit_counts = (compute_vector("sift", make_image(1)) * 4 * 5000).round()
    assert visit_counts[:10].sum() == 5000
    assert np.array_equal(visit_counts[:1110], visit_counts[10:].reshape(-1, 10).sum(axis=1))
    assert np.count_nonzero(visit_counts[1110:]) > 1000


def test_quantization_selects_nearest_child_at_each_level():
    random = np.random.default_rng(0)
    tree, points = random.integers(0, 99, (11_110, 128)).astype(np.float32), random.integers(0, 99, (20, 128))
    for point, path in zip(points, sift.quantize_descriptors(tree, points).T, strict=True):
        for parent, child in zip([-1, *path], path, strict=False):
            first = 10 * (parent + 1)
            assert child == first + np.linalg.norm(tree[first : first + 10] - point, axis=1).argmin()
