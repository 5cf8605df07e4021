"""CSV and YFCC100M files."""

import bz2
import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.location import Bounds
from geotagger_desktop.model.progress import null_progress
from geotagger_desktop.packs.references import ImportFilter
from geotagger_desktop.packs.sources.csv_table import import_csv
from geotagger_desktop.packs.sources.yfcc import import_yfcc, is_yfcc
from geotagger_desktop.packs.tags import TagTable, is_noise

EXPECTED_ROWS = [("ann", 45.5, 12.25, ("San Marco", "gondola")), ("bo", -33.75, -70.5, ("Andes",))]
CSV_VARIANTS = {
    "clean": "owner,lat,lon,tags\nann,45.5,12.25,San Marco|gondola\nbo,-33.75,-70.5,Andes\n",
    "excel": "\ufeffsep=;\r\nOwner;Latitude;Longitude;Tags\r\n"
    "ann;45,5;12,25;San Marco, gondola\r\nbo;−33,75;-70,5;Andes",
    "titled": "My trip,,,\n\nTags,LNG,Lat (deg),User ID\n"
    ',,,\n"San Marco; gondola",12.25,45.5,ann\n\nAndes,-70.5,-33.75,bo\n',
    "tabs": "owner\tlat\tlon\tkeywords\nann\t45°30'N\t12°15'E\tSan Marco,gondola\nbo\t33.75 S\t70.5 W\tAndes\n",
    "spaced": 'owner, lat, lon, tags\nann, 45.5 , 12.25, "San Marco, gondola"\nbo, -33.75, -70.5, Andes,,\n',
    "pandas": ",owner,lat,lon,tags\n0,ann,45.5,12.25,\"['San Marco', 'gondola']\"\n"
    "1,bo,-33.75,-70.5,['Andes']\n2,c,,,[]\n",
    "ledger": "owner,lat,lon,tags\nann,45.5,12.25,San Marco|gondola\nbo,(33.75),70.5-,Andes\nTotal,11.75,-58.25,\n",
    "joined": "owner,lat,lon,tags\nann,45.5,12.25,San Marco|gondola\n"
    "owner,lat,lon,tags\nbo,-33.75,-70.5,Andes\nc,0,0,x\n",
}


def import_text(tmp_path, text, name="photos.csv"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return import_csv(tmp_path / name, ImportFilter(), null_progress)


def list_references(result):
    return [(reference.owner, reference.lat, reference.lon, reference.tags) for reference in result.references]


@pytest.mark.parametrize("text", CSV_VARIANTS.values(), ids=CSV_VARIANTS)
def test_csv_variants_give_same_references(tmp_path, text):
    result = import_text(tmp_path, text)
    assert (list_references(result), result.failures) == (EXPECTED_ROWS, [])


def test_gzipped_csv_gives_same_references(tmp_path):
    compressed = gzip.compress(CSV_VARIANTS["clean"].encode())
    assert list_references(import_text(tmp_path, compressed, "photos.CSV.GZ")) == EXPECTED_ROWS


def test_truncated_gzip_is_rejected(tmp_path):
    compressed = gzip.compress(CSV_VARIANTS["clean"].encode())
    with pytest.raises(GeotaggerError, match="cannot be read"):
        import_text(tmp_path, compressed[:-12], "photos.csv.gz")


def test_flickr_style_tags_are_split_at_whitespace(tmp_path):
    result = import_text(tmp_path, "owner,lat,lon,tags\nann,1,2,venice sanmarco italy boat\n")
    assert result.references[0].tags == ("venice", "sanmarco", "italy", "boat")


def test_invalid_rows_are_reported_and_skipped(tmp_path):
    result = import_text(tmp_path, CSV_VARIANTS["clean"] + "c,151.2,-33.8,swapped\nd,north,1,x\ne,1,2,a,b\n")
    assert list_references(result) == EXPECTED_ROWS
    causes = [failure.cause for failure in result.failures]
    assert [cause[:7] for cause in causes] == ["line 4:", "line 5:", "line 6:"]
    assert 'latitude "151.2"' in causes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("owner,lat,tags\na,1,x\n", "no column for lon"),
        ("", "no column for owner, lat, lon"),
        (CSV_VARIANTS["clean"].encode("utf-16"), "not UTF-8"),
        ('owner,lat,lon,tags\na,1,2,"open\nb,3,4,x\nc,5,6,y\n', "line 2: a quotation mark is not closed"),
        ("owner,lat,lon,tags\n" + "x" * 2_000_000, "a line of more than"),
    ],
    ids=range(5),
)
def test_unreadable_csv_raises_error_with_cause(tmp_path, text, message):
    with pytest.raises(GeotaggerError, match=message):
        import_text(tmp_path, text)


def test_credit_license_and_file_columns_are_imported(tmp_path):
    result = import_text(tmp_path, "owner,lat,lon,file,license,author\n7@N0,1,2,day 1\\a.jpg,4,Ann\n")
    assert (result.license_name, result.references[0].credit) == ("CC BY 2.0", "Ann; CC BY 2.0")
    assert result.references[0].file == str(tmp_path / "day 1" / "a.jpg")


WORDS = st.text("abcXYZ é'\"", min_size=1).map(lambda text: f"T{text}x")


@given(
    st.lists(st.tuples(WORDS, st.floats(1, 90), st.floats(-180, 180), st.tuples(WORDS, WORDS))), st.sampled_from(",;\t")
)
def test_csv_writer_output_round_trips(tmp_path, photos, delimiter):
    cells = [(*photo[:3], "|".join(photo[3])) for photo in photos]
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("owner", "lat", "lon", "tags"), *cells])
    assert list_references(import_text(tmp_path, text.getvalue())) == photos


@given(st.text('a1.,;"|\n\r\0 -°'))
def test_arbitrary_text_is_parsed_or_rejected(tmp_path, text):
    try:
        result = import_text(tmp_path, f"owner,lat,lon,tags\n{text}")
    except GeotaggerError:
        return
    assert all(abs(reference.lat) <= 90 and abs(reference.lon) <= 180 for reference in result.references)


def format_yfcc_line(lat="45.5", lon="12.25", accuracy="16", video="0", wide=False):
    cells = [""] * 23
    cells[0], cells[1], cells[2], cells[8] = "123", "77@N00", "Ann+B%C3%A9", "san+marco,caf%C3%A9,a%2Cb"
    cells[10:16] = lon, lat, accuracy, "http://example.org/123/", "http://example.org/123.jpg", "Attribution License"
    cells[22] = video
    return "\t".join(["9", cells[0], "hash", *cells[1:]] if wide else cells) + "\n"


@pytest.mark.parametrize("wide", [False, True])
def test_yfcc_layouts_of_23_and_25_columns_are_imported(tmp_path, wide):
    skipped = (
        format_yfcc_line("", "", "", wide=wide)
        + format_yfcc_line(video="1", wide=wide)
        + format_yfcc_line(accuracy="3", wide=wide)
    )
    path = tmp_path / "yfcc100m_dataset-0.bz2"
    path.write_bytes(bz2.compress((skipped + format_yfcc_line(wide=wide) + "cut\tshort\n").encode()))
    result = import_yfcc(path, ImportFilter(), null_progress)
    assert is_yfcc(path)
    assert list_references(result) == [("77@N00", 45.5, 12.25, ("san marco", "café", "a,b"))]
    assert result.references[0].credit == "Ann Bé; Attribution License; http://example.org/123/"
    assert [failure.cause for failure in result.failures] == ["line 5: it has 2 columns, not 23 or 25"]


def test_import_filter_applies_area_and_limit(tmp_path):
    (path := tmp_path / "yfcc").write_text("".join(format_yfcc_line(lat=str(lat)) for lat in range(10, 20)))
    result = import_yfcc(path, ImportFilter(Bounds(14.5, 0, 30, 30), 2), null_progress)
    assert [reference.lat for reference in result.references] == [15, 16]


def test_equipment_date_and_machine_tags_are_noise():
    noise = (
        "Canon|Nikon D750|canoneos5dmarkiii|iPhone 12 Pro|SONY ILCE-7M3|ef24105mmf4lisusm|50mm|2016|1950s|summer2012"
    )
    noise += "|2016-05-03|geo:lat=51.05|uploaded:by=instagram|geotagged|Fujifilm X-T4|GoPro HERO9|DJI Mavic|ISO 100|!!"
    assert [tag for tag in noise.split("|") if not is_noise(tag)] == []


def test_names_that_only_resemble_noise_are_kept():
    valid_tags = (
        "Canonbury|Canongate|Cañon City|Mount Fuji|Fujisan|Olympic Park|Nikko|Route 66|K2|Times Square|Sony Center|東京"
    )
    assert [tag for tag in valid_tags.split("|") if is_noise(tag)] == []


def test_tag_spellings_merge_under_most_frequent_one():
    table = TagTable.from_tag_lists([["sanmarco", "San Marco", "canon"], ["San Marco"]])
    assert (list(table.names), table.row_tags.lengths.tolist()) == (["San Marco"], [1, 1])
