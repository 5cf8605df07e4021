import pytest

from tests.export.factories import STILL_EXTENSIONS, VENICE, create_located_video, read_all_tags, write_tags
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo

OPTIONS = ("--rating", 4, "--label", "red", "--title", "Quay", "--creator", "Ann; Bert", "--copyright", "© Ann")


def test_set_writes_every_photo_under_a_directory(photo_directory):
    write_photo(photo_directory / "a.jpg")
    write_photo(photo_directory / "day2" / "b.jpg", gps=VENICE)
    place_options = ("--location", "41.9,12.5", "--city", "Roma", "--sublocation", "Monti", "--altitude", "21.5")
    assert run_cli("set", photo_directory, photo_directory / "a.jpg", *OPTIONS, *place_options).exit_code == 0
    keys = ("rating", "label", "title", "creator", "copyright", "sublocation", "altitude_m")
    actual = [
        (*map(record.get, keys), record["place"]["city"]) for record in run_cli_json("scan", photo_directory).values()
    ]
    assert actual == [(4, "Red", "Quay", "Ann; Bert", "© Ann", "Monti", 21.5, "Roma")] * 2


def test_directory_without_photos_is_a_failure(photo_directory):
    result = run_cli("set", photo_directory, "--rating", 1)
    assert (result.exit_code, "has no photos" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    "option", [("--rating", "6"), ("--rating", "2.5"), ("--altitude", "nan"), ("--altitude", "high")], ids=str
)
def test_invalid_value_is_a_usage_error(photo_directory, option):
    assert run_cli("set", write_photo(photo_directory / "a.jpg"), *option).exit_code == 2
    assert not list(photo_directory.glob("*.xmp"))


def test_scan_reports_lens_exposure_and_direction(photo_directory):
    exposure_tags = ("-ExposureTime=1/250", "-FNumber=2.8", "-ISO=200", "-FocalLength=35")
    write_tags(
        write_photo(photo_directory / "a.jpg", gps=VENICE),
        *exposure_tags,
        "-LensModel=XF35mm",
        "-GPSImgDirection=271.5",
    )
    record = run_cli_json("scan", photo_directory)["a.jpg"]
    assert record["exposure"] == {"seconds": 0.004, "f_number": 2.8, "iso": 200, "focal_length_mm": 35}
    assert (record["lens"], record["direction_degrees"]) == ("XF35mm", 271.5)


def test_scan_reports_upright_pixel_size_and_byte_count(photo_directory):
    expected = {
        write_photo(photo_directory / f"{suffix}.{suffix}", size=(97, 65)): (97, 65) for suffix in STILL_EXTENSIONS
    }
    write_tags(rotated_path := write_photo(photo_directory / "rotated.jpg"), "-Orientation#=6")
    create_located_video(photo_directory / "clip.mp4")
    expected |= {rotated_path: (64, 96), photo_directory / "clip.mp4": (64, 48)}
    actual = {
        name: (record["width"], record["height"], record["bytes"])
        for name, record in run_cli_json("scan", photo_directory).items()
    }
    assert actual == {path.name: (*size, path.stat().st_size) for path, size in expected.items()}


@pytest.mark.parametrize("export_options", [(), ("--max-size", 64)], ids=str)
def test_copy_has_edited_values_in_every_block(photo_directory, tmp_path, export_options):
    photo = write_photo(photo_directory / "a.jpg", gps=VENICE)
    write_tags(photo, "-Artist=Old", "-IPTC:By-line=Old", "-EXIF:Copyright=Old", "-EXIF:Rating=1", "-GPSAltitude=9")
    run_cli("set", photo, *OPTIONS, "--altitude", "-2")
    run_cli("export", photo_directory, "--to", tmp_path / "out", *export_options)
    tags = read_all_tags(tmp_path / "out")["a.jpg"]
    expected = {
        "IFD0:Artist": "Ann; Bert",
        "IPTC:By-line": ["Ann", "Bert"],
        "XMP-dc:Creator": ["Ann", "Bert"],
        "IFD0:Copyright": "© Ann",
        "IPTC:CopyrightNotice": "© Ann",
        "IFD0:Rating": None,
        "XMP-xmp:Rating": 4,
        "XMP-xmp:Label": "Red",
        "GPS:GPSAltitude": 2,
        "GPS:GPSAltitudeRef": 1,
        "GPS:GPSLatitude": pytest.approx(VENICE[0]),
    }
    assert {name: tags.get(name) for name in expected} == expected


def test_copy_lacks_cleared_credits(photo_directory, tmp_path):
    write_tags(
        photo := write_photo(photo_directory / "a.jpg"), "-Artist=Cleo", "-IPTC:By-line=Cleo", "-XMP:Creator=Cleo"
    )
    run_cli("set", photo, "--creator", "")
    run_cli("export", photo_directory, "--to", tmp_path / "out")
    assert b"Cleo" not in (tmp_path / "out" / "a.jpg").read_bytes()


def test_stripped_copy_lacks_altitude_and_revealing_texts(photo_directory, tmp_path):
    photo = write_photo(photo_directory / "a.jpg", gps=VENICE)
    run_cli(
        "set", photo, "--altitude", 7, "--label", "Venice", "--creator", "Ann; Venice Studio", "--copyright", "Venice"
    )
    run_cli("export", photo_directory, "--to", tmp_path / "out", "--strip-location")
    tags = read_exiftool_tags(tmp_path / "out" / "a.jpg")
    assert (tags["Creator"], "GPSAltitude" in tags) == ("Ann", False)
    assert b"Venice" not in (tmp_path / "out" / "a.jpg").read_bytes()


@pytest.mark.parametrize(("options", "expected_count"), [((), 1), (("--include-rejected",), 2)])
def test_gallery_omits_rejected_photos_by_default(photo_directory, tmp_path, options, expected_count):
    write_photo(photo_directory / "a.jpg")
    run_cli("set", write_photo(photo_directory / "b.jpg"), "--rating", "reject")
    run_cli("export", photo_directory, "--to", tmp_path / "out", "--format", "html", *options)
    assert len(list((tmp_path / "out" / "photos").iterdir())) == expected_count
