import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from geotagger_desktop.model.stacks import PhotoStacks
from geotagger_desktop.similarity.candidates import MAX_CANDIDATES_PER_IMAGE, find_copy_candidates
from geotagger_desktop.similarity.comparison import compute_burst_score, compute_copy_score
from geotagger_desktop.similarity.hashing import HASH_COUNT, compute_signature
from geotagger_desktop.similarity.parameters import PARAMETERS
from tests.similarity.scenes import create_scene


def convert_to_thumbnail(image):
    return np.asarray(ImageOps.contain(image, (320, 320)).convert("L"))


def recompress_image(image):
    image.save(buffer := io.BytesIO(), "JPEG", quality=25)
    return Image.open(buffer)


TRANSFORMS = {
    "resized": lambda image: image.resize((200, 150)),
    "recompressed": recompress_image,
    "cropped": lambda image: image.crop((90, 20, 460, 300)),
    "square": lambda image: image.crop((60, 0, 420, 360)),
    "cropped and mirrored": lambda image: ImageOps.mirror(image.crop((50, 30, 450, 330))),
    "straightened": lambda image: ImageOps.crop(image.rotate(4, Image.Resampling.BICUBIC), 30),
    **{method.name: lambda image, method=method: image.transpose(method) for method in Image.Transpose},
}


@pytest.mark.parametrize("name", TRANSFORMS)
def test_copy_is_the_only_candidate_and_passes_verification(name):
    images = [
        convert_to_thumbnail(image) for image in (*map(create_scene, range(3)), TRANSFORMS[name](create_scene(1)))
    ]
    pairs = find_copy_candidates(np.array(list(map(compute_signature, images))), np.ones(4, bool))
    assert pairs.tolist() == [[1, 3]]
    assert compute_copy_score(images[1], images[3]) >= PARAMETERS.min_copy_score
    assert compute_copy_score(images[3], images[1]) >= PARAMETERS.min_copy_score


def test_same_background_with_another_subject_is_not_a_copy():
    retake = create_scene(1)
    retake.paste(create_scene(2).crop((0, 0, 130, 110)), (200, 120))
    assert compute_copy_score(*map(convert_to_thumbnail, (create_scene(1), retake))) < PARAMETERS.min_copy_score


def test_overlapping_panorama_frames_are_not_copies():
    frames = [convert_to_thumbnail(create_scene(1).crop((left, 0, left + 380, 360))) for left in (0, 100)]
    assert compute_copy_score(*frames) < PARAMETERS.min_copy_score


def test_pages_with_one_layout_and_different_text_are_not_copies():
    pages = [Image.new("L", (480, 640), 255) for _ in range(2)]
    for seed, page in enumerate(pages):
        draw, generator = ImageDraw.Draw(page), np.random.default_rng(seed)
        draw.rectangle((0, 0, 480, 70), 40)
        for top in range(100, 600, 24):
            draw.text((30, top), "".join(generator.choice(list("abcdefghiklmnoprstuw    "), 50)), 0, font_size=16)
    assert compute_copy_score(*map(convert_to_thumbnail, pages)) < PARAMETERS.min_copy_score


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 2), (240, 320)])
def test_uniform_image_matches_nothing(shape):
    gray, rgb = np.full(shape, 9, np.uint8), np.full((*shape, 3), 9, np.uint8)
    assert not compute_signature(gray).any()
    assert compute_copy_score(gray, gray) == compute_burst_score(rgb, rgb) == 0


def test_incremental_search_returns_only_pairs_with_a_new_image():
    signatures = np.random.default_rng(0).integers(1, 1 << 64, (500, HASH_COUNT), np.uint64)
    signatures[[20, 499]] = signatures[[10, 30]]
    assert find_copy_candidates(signatures, np.arange(500) == 499).tolist() == [[30, 499]]


def test_candidate_count_is_linear_for_equal_signatures():
    signatures = np.tile(compute_signature(convert_to_thumbnail(create_scene(1))), (400, 1))
    pairs = find_copy_candidates(signatures, np.ones(400, bool))
    assert len(pairs) <= 400 * MAX_CANDIDATES_PER_IMAGE
    assert set(pairs.ravel().tolist()) == set(range(400))


STACKS = PhotoStacks(np.array([5, 2, 9, 7, 3]), np.array([0, 0, 0, 1, 1]))


@pytest.mark.parametrize(
    ("photo_ids", "expanded_indexes", "expected"),
    [([1, 2, 3, 5, 7, 9, 40], (), [1, 5, 7, 40]), ([9, 2, 3], (), [2, 3]), ([2, 3, 5, 7], (1,), [3, 5, 7])],
)
def test_collapsed_stack_shows_its_best_matching_photo(photo_ids, expanded_indexes, expected):
    photo_ids = np.array(photo_ids)
    assert photo_ids[STACKS.compute_visibility(photo_ids, expanded_indexes)].tolist() == expected


def test_members_are_found_from_any_member():
    assert [STACKS.get_members(photo_id).tolist() for photo_id in (9, 3, 4, 99)] == [[5, 2, 9], [7, 3], [], []]


def test_empty_stacks_hide_nothing():
    assert PhotoStacks().compute_visibility(np.array([1, 2])).tolist() == [True, True]
