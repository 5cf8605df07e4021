"""Accuracy of `tag` with the real encoder on the sample album. The ground truth is model-written."""

import pytest
from geopy.distance import great_circle

from geotagger_desktop.features.checkpoint import has_weights
from tests.conftest import MODELS_DIRECTORY
from tests.support import run_cli, run_cli_json

# The monument's position and the largest accepted error in km, for each photo without GPS.
TRUE_POSITIONS = {
    "Trier/DSC_0101.jpg": ((49.7534, 6.6434), 1.5),
    "Trier/DSC_0104.jpg": ((49.7497, 6.6422), 1.5),
    "DSC_0131.jpg": ((48.8617, 2.3329), 0.5),
    "DSC_0140.jpg": ((48.8583, 2.2945), 0.5),
    "DSC_0177.jpg": ((48.6361, -1.5115), 1),  # Only its pixels locate this photo and the next.
    "DSC_0215.jpg": ((43.2066, 2.3639), 1),
    "DSC_0248.jpg": ((43.6778, 4.6310), 0.5),
    "DSC_0256.jpg": ((43.9473, 4.5355), 0.5),
    "DSC_0263.jpg": ((43.9508, 4.8075), 0.5),
}
# The tags that must be selected, and the other correct ones.
TRUE_TAGS = {
    "Trier/DSC_0101.jpg": ({"facade"}, {"church"}),
    "Trier/DSC_0104.jpg": ({"ruins"}, {"Roman ruins", "arch"}),
    "DSC_0131.jpg": ({"arch", "monument"}, {"triumphal arch"}),
    "DSC_0140.jpg": ({"tower"}, set()),
    "DSC_0177.jpg": ({"island"}, {"abbey", "church", "fortress"}),
    "DSC_0215.jpg": ({"castle"}, {"fortress", "wall", "turret"}),
    "DSC_0248.jpg": ({"ruins"}, {"amphitheatre", "Roman ruins", "arch"}),
    "DSC_0256.jpg": ({"bridge", "aqueduct"}, {"arch", "stone bridge"}),
    "DSC_0263.jpg": ({"castle"}, {"palace", "Gothic", "facade"}),
    "IMG_2031.jpg": ({"cathedral", "Gothic"}, {"church", "facade"}),
    "IMG_2044.jpg": ({"pyramid"}, {"museum", "palace"}),
    "IMG_2052.jpg": ({"tower"}, set()),
    "IMG_2090.jpg": ({"castle", "palace"}, {"facade"}),
    "IMG_2096.jpg": ({"castle"}, {"river", "bridge", "palace"}),
    "IMG_2118.jpg": ({"castle"}, {"town", "village", "cliff"}),
}
GENERIC_TAGS = {"architecture", "building", "monument"}
# Measured: 19 of 19 required tags and 2 incorrect tags. One more error allows for the CPU's numeric precision.
MAX_MISSING_TAG_COUNT = 1
MAX_INCORRECT_TAG_COUNT = 3


@pytest.fixture(scope="module")
def records_by_file(tmp_path_factory):
    if not has_weights(MODELS_DIRECTORY):
        pytest.skip("the encoder is not downloaded")
    directory = tmp_path_factory.mktemp("accuracy")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("GEOTAGGER_HOME", str(directory / "home"))
        monkeypatch.setenv("GEOTAGGER_MODELS", str(MODELS_DIRECTORY))
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        assert run_cli("sample", directory / "photos").exit_code == 0
        return run_cli_json("tag", directory / "photos")


def get_selected_tags(record):
    return {tag["tag"] for tag in record["suggestions"] if tag["kind"] == "content" and tag["selected"]}


@pytest.mark.parametrize("file_name", TRUE_POSITIONS)
def test_position_error_is_within_limit(records_by_file, file_name):
    location = records_by_file[file_name]["location"]
    true_position, max_error_km = TRUE_POSITIONS[file_name]
    assert great_circle((location["lat"], location["lon"]), true_position).km <= max_error_km


def test_content_tag_recall(records_by_file):
    missing_tags = [
        (file_name, tag)
        for file_name, (required, _) in TRUE_TAGS.items()
        for tag in required - get_selected_tags(records_by_file[file_name])
    ]
    assert len(missing_tags) <= MAX_MISSING_TAG_COUNT, missing_tags


def test_content_tag_precision(records_by_file):
    incorrect_tags = [
        (file_name, tag)
        for file_name, (required, optional) in TRUE_TAGS.items()
        for tag in get_selected_tags(records_by_file[file_name]) - required - optional - GENERIC_TAGS
    ]
    assert len(incorrect_tags) <= MAX_INCORRECT_TAG_COUNT, incorrect_tags
