import zipfile

import pytest
from PIL import Image, ImageCms

from tests.export.factories import (
    STILL_EXTENSIONS,
    VENICE,
    create_located_still,
    create_located_video,
    read_all_tags,
    read_pixels,
    write_tags,
)
from tests.support import read_exiftool_tags, run_cli, run_cli_json, write_photo


def test_still_formats_embed_metadata_without_reencoding(photo_directory, output_path):
    originals = [
        write_photo(photo_directory / f"{extension}.{extension}", "2024-05-03 10:00", camera="Phone")
        for extension in STILL_EXTENSIONS
    ]
    run_cli("set", *originals, "--location", "-33.8568,-70.5", "--add-tag", "Tiere|Möwe", "--caption", "Früh am Tag")
    assert run_cli("export", photo_directory, "--to", output_path).exit_code == 0
    tags_by_file = read_all_tags(output_path)
    assert set(tags_by_file) == {path.name for path in originals}
    for path in originals:
        tags = tags_by_file[path.name]
        assert read_pixels(output_path / path.name) == read_pixels(path)
        assert (tags["GPS:GPSLatitude"], tags["GPS:GPSLongitudeRef"]) == (pytest.approx(33.8568), "W")
        assert "Tiere|Möwe" in tags["XMP-lr:HierarchicalSubject"]
        assert tags["XMP-dc:Description"] == "Früh am Tag"
        assert "ExifTool:Warning" not in tags
    assert "Möwe" in tags_by_file["jpg.jpg"]["IPTC:Keywords"]


@pytest.fixture
def estimated_directory(photo_directory):
    write_photo(photo_directory / "a.jpg", "2024-05-03 10:00", VENICE, "Phone")
    write_photo(photo_directory / "b.jpg", "2024-05-03 10:05", camera="Phone")
    assert run_cli_json("tag", photo_directory, "--use", "time")["b.jpg"]["location"]["origin"] == "guess"
    return photo_directory


def test_unaccepted_estimate_is_not_exported(estimated_directory, output_path):
    run_cli("tag", estimated_directory, "--use", "time", "--write")
    run_cli("export", estimated_directory, "--to", output_path)
    assert not [tag for tag in read_exiftool_tags(output_path / "b.jpg") if "GPS" in tag or "City" in tag]


def test_accepted_estimate_is_exported(estimated_directory, output_path):
    run_cli("tag", estimated_directory, "--use", "time", "--write", "--accept-within", "25")
    run_cli("export", estimated_directory, "--to", output_path)
    assert read_exiftool_tags(output_path / "b.jpg")["GPSLatitude"] == pytest.approx(VENICE[0], abs=0.01)
    assert run_cli_json("scan", output_path)["b.jpg"]["location"]["origin"] == "accepted"


def test_resizing_preserves_orientation_and_color(photo_directory, output_path):
    image = Image.new("RGB", (800, 400), (200, 30, 30))
    image.paste((30, 30, 200), (400, 0, 800, 400))
    image.save(
        photo_directory / "turned.jpg", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    )
    write_tags(photo_directory / "turned.jpg", "-Orientation#=6")
    run_cli("export", photo_directory, "--to", output_path, "--max-size", "200")
    with Image.open(output_path / "turned.jpg") as copy:
        assert (copy.size, copy.getexif().get(0x0112, 1)) == ((100, 200), 1)
        assert copy.getpixel((50, 20)) == pytest.approx((200, 30, 30), abs=6)
        assert copy.info["icc_profile"]


def test_image_below_max_size_is_not_reencoded(photo_directory, output_path):
    small_path = write_photo(photo_directory / "small.png")
    run_cli("export", photo_directory, "--to", output_path, "--max-size", "200")
    assert read_pixels(output_path / "small.png") == read_pixels(small_path)


def test_video_is_copied_unchanged_with_sidecar(photo_directory, output_path):
    clip = create_located_video(photo_directory / "clip.mp4")
    run_cli("set", clip, "--add-tag", "boat")
    run_cli("export", photo_directory, "--to", output_path)
    assert (output_path / "clip.mp4").read_bytes() == clip.read_bytes()
    assert "boat" in read_exiftool_tags(output_path / "clip.xmp")["Subject"]


def test_copy_preserves_unrelated_metadata(photo_directory, output_path):
    run_cli("set", create_located_still(photo_directory / "a.jpg"), "--add-tag", "boat")
    run_cli("export", photo_directory, "--to", output_path)
    tags = read_exiftool_tags(output_path / "a.jpg")
    assert (tags["Rating"], tags["UserComment"], tags["Copyright"]) == (4, "Venezia", "Mine")


@pytest.mark.parametrize(
    ("subfolders", "names"),
    [
        ("none", ["a-2.jpg", "a.jpg", "b.jpg"]),
        ("date", ["2024-05-03/a.jpg", "2024-05-03/b.jpg", "2024-05-04/a.jpg"]),
        ("place", ["Australia/Sydney/a.jpg", "Italy/Venice/a.jpg", "No place/b.jpg"]),
    ],
)
def test_zip_entries_follow_subdirectory_layout(trip_directory, tmp_path, subfolders, names):
    run_cli("export", trip_directory, "--to", tmp_path / "trip.zip", "--subfolders", subfolders)
    with zipfile.ZipFile(tmp_path / "trip.zip") as archive:
        assert archive.testzip() is None
        assert sorted(archive.namelist()) == names


def test_names_are_case_insensitively_unique_and_stay_inside_output(photo_directory, output_path):
    for index, name in enumerate(["x/IMG.jpg", "y/img.jpg", "z/IMG-2.jpg", "con.jpg", 'a:b?".jpg']):
        write_photo(photo_directory / name, seed=index)
    write_tags(photo_directory / "con.jpg", "-XMP:Country=../..", "-XMP:City=/etc")
    run_cli("export", photo_directory, "--to", output_path, "--subfolders", "place")
    names = [path.relative_to(output_path).as_posix().lower() for path in output_path.rglob("*.jpg")]
    assert len(set(names)) == 5
    assert {"_/_etc/_con.jpg", "no place/a_b__.jpg"} <= set(names)


def test_real_files_keep_pixels_and_get_new_metadata(test_data_directory, photo_directory, output_path, monkeypatch):
    monkeypatch.setattr("PIL.ImageFile.LOAD_TRUNCATED_IMAGES", True)
    for path in (test_data_directory / "formats" / "images").iterdir():
        if path.suffix.lower() in (".jpg", ".png", ".webp", ".heic", ".avif", ".tif", ".tiff", ".mpo"):
            (photo_directory / f"{path.stem}{path.suffix[1:]}{path.suffix}").write_bytes(path.read_bytes())
    run_cli("set", *photo_directory.iterdir(), "--add-tag", "Zebra crossing")
    run_cli("export", photo_directory, "--to", output_path)
    tags_by_file = read_all_tags(output_path, "-XMP:Subject")
    originals = [
        path for path in photo_directory.iterdir() if path.suffix != ".xmp" and (output_path / path.name).exists()
    ]
    assert len(originals) > 100
    for path in originals:
        tags = tags_by_file.get(f"{path.stem}.xmp", tags_by_file[path.name])
        assert "Zebra crossing" in tags["XMP-dc:Subject"], path.name
        assert read_pixels(output_path / path.name) == read_pixels(path), path.name


def test_resized_copy_preserves_credits(photo_directory, output_path):
    credit_tags = {
        "Artist": "Ann",
        "Copyright": "Mine",
        "Credit": "Agency",
        "Headline": "News",
        "CreatorWorkURL": "a.test",
    }
    write_tags(
        write_photo(photo_directory / "a.jpg", size=(400, 300)),
        *(f"-{tag}={text}" for tag, text in credit_tags.items()),
    )
    run_cli("export", photo_directory, "--to", output_path, "--max-size", "200")
    assert read_exiftool_tags(output_path / "a.jpg").items() >= {**credit_tags, "ImageWidth": 200}.items()


@pytest.mark.parametrize("options", [(), ("--strip-location",)])
def test_keywords_exceeding_jpeg_segment_use_extended_xmp(photo_directory, output_path, options):
    photo, keywords = write_photo(photo_directory / "a.jpg"), [f"Animals|Birds|{index}" for index in range(1500)]
    write_tags(photo, *(f"-HierarchicalSubject={keyword}" for keyword in keywords))
    run_cli("export", photo_directory, "--to", output_path, *options)
    assert [path.name for path in output_path.iterdir()] == ["a.jpg"]
    assert read_all_tags(output_path, "-m")["a.jpg"]["XMP-lr:HierarchicalSubject"] == keywords
    assert len(run_cli_json("scan", output_path)["a.jpg"]["keywords"]) == len(keywords)
    assert read_pixels(output_path / "a.jpg") == read_pixels(photo)


def test_live_photo_clip_with_rounded_position_is_unchanged(photo_directory, output_path):
    write_photo(photo_directory / "live.jpg", "2024-05-03 10:00", (45.43414, 12.33884), "Phone", "+02:00")
    clip = create_located_video(photo_directory / "live.mp4")
    assert "Exported 1 photo" in run_cli("export", photo_directory, "--to", output_path).stderr
    assert (output_path / "live.mp4").read_bytes() == clip.read_bytes()
