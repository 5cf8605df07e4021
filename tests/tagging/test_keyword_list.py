import pytest
from hypothesis import given
from hypothesis import strategies as st

from geotagger_desktop.model.errors import GeotaggerError
from geotagger_desktop.model.keywords import KeywordEntry
from geotagger_desktop.tagging.keyword_list import MAX_DEPTH, format_keyword_list, parse_keyword_list
from tests.support import run_cli

CANONICAL_LIST = "[Animals]\n\tBird\n\t\tÖrn\n\t\t\t{eagle}\n\tFox\nSea\n"
CSV_HEADER = "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,\n"
CSV_LIST = (
    CSV_HEADER + "N,Y,Y,N,Animals\nY,Y,Y,N,\tBird\nY,Y,Y,N,\t\tÖrn\n,,,,\t\t\t{eagle}\nY,Y,Y,N,\tFox\nY,Y,Y,N,Sea\n"
)
LIST_VARIANTS = {
    "windows": "\ufeff" + CANONICAL_LIST.replace("\n", "\r\n"),
    "old mac": CANONICAL_LIST.replace("\n", "\r"),
    "spaces": CANONICAL_LIST.replace("\t", "  "),
    "blank lines": "\n" + CANONICAL_LIST.replace("\n", " \n\t\n"),
    "all indented": "\t" + CANONICAL_LIST.replace("\n", "\n\t"),
    "columns": "[Animals],,,\n,Bird,,\n,,Örn,\n,,,{eagle}\n,Fox,,\n,,,\nSea,,,\n",
    "quoted columns": '"[Animals]";""\n"";"Bird"\n"";"";"Örn"\n"";"";"";"{eagle}"\n"";"Fox"\n"Sea";""\n',
    "a path a row": "[Animals],Bird,Örn,{eagle}\nAnimals,Fox,,\nSea,,,\n",
    "options": CSV_LIST,
    "options with semicolons and a title": "My keywords;;;;\n\n" + CSV_LIST.replace(",", ";"),
    "options with remarks": CSV_LIST.replace("\n", ",remark\n"),
    "options last": "".join(",".join(line.split(",")[::-1]) + "\n" for line in CSV_LIST.splitlines()),
    "options with no header": CSV_LIST.removeprefix(CSV_HEADER),
}


def test_levels_synonyms_and_brackets_are_parsed():
    assert parse_keyword_list(CANONICAL_LIST) == [
        KeywordEntry(("Animals",), is_exported=False),
        KeywordEntry(("Animals", "Bird")),
        KeywordEntry(("Animals", "Bird", "Örn"), ("eagle",)),
        KeywordEntry(("Animals", "Fox")),
        KeywordEntry(("Sea",)),
    ]


@pytest.mark.parametrize("text", LIST_VARIANTS.values(), ids=LIST_VARIANTS)
def test_list_variant_is_exported_in_canonical_form(text, tmp_path):
    (tmp_path / "in.txt").write_bytes(text.encode())
    assert run_cli("keywords", "import", tmp_path / "in.txt").exit_code == 0
    assert run_cli("keywords", "export", tmp_path / "out.txt").exit_code == 0
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == CANONICAL_LIST


def test_commas_and_quotes_inside_keywords_are_preserved():
    paths = [keyword.path for keyword in parse_keyword_list('USA\n\tWashington, D.C.\n"Big" Ben\n')]
    assert paths == [("USA",), ("USA", "Washington, D.C."), ('"Big" Ben',)]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (CANONICAL_LIST.encode("utf-16"), "UTF-8"),
        (CANONICAL_LIST.encode("latin-1"), "UTF-8"),
        (b"\n\n", "no keywords"),
        (b"Include On Export,Keyword\nY,Sea\n", "Export Containing Keywords"),
        (b"{eagle}\n", "line 1"),
        ("".join("\t" * depth + "a\n" for depth in range(MAX_DEPTH + 1)).encode(), "levels"),
    ],
)
def test_invalid_list_is_rejected_without_changing_stored_keywords(content, expected_message, tmp_path):
    (tmp_path / "good.txt").write_text("Sea\n")
    (tmp_path / "bad.txt").write_bytes(content)
    run_cli("keywords", "import", tmp_path / "good.txt")
    result = run_cli("keywords", "import", "--replace", tmp_path / "bad.txt")
    assert result.exit_code == 1
    assert expected_message in result.stderr
    assert run_cli("keywords", "list").stdout == "Sea\n"


def test_export_does_not_overwrite_without_force(tmp_path):
    (target := tmp_path / "list.txt").write_text("existing content")
    assert run_cli("keywords", "export", target).exit_code == 2
    assert target.read_text() == "existing content"


def test_export_with_force_and_vocabulary_overwrites_with_labels(tmp_path):
    (target := tmp_path / "list.txt").write_text("existing content")
    assert run_cli("keywords", "export", target, "--force", "--with-vocabulary").exit_code == 0
    entry_by_path = {keyword.path: keyword for keyword in parse_keyword_list(target.read_text(encoding="utf-8"))}
    assert "ocean" in entry_by_path["Nature", "Water", "sea"].synonyms


NAMES = st.text("abÖ YN'.-", min_size=1, max_size=5).map(lambda name: " ".join(name.split())).filter(bool)


@given(st.dictionaries(st.lists(NAMES, min_size=1, max_size=4).map(tuple), st.tuples(st.sets(NAMES), st.booleans())))
def test_format_and_parse_round_trip(tree):
    keywords = [KeywordEntry(path, tuple(synonyms), exported) for path, (synonyms, exported) in tree.items()]
    assert set(keywords) <= set(parse_keyword_list(format_keyword_list(keywords)))


@given(st.text('aY N,;|"{}[]\t\n'))
def test_arbitrary_text_is_parsed_or_raises_typed_error(text):
    try:
        keywords = parse_keyword_list(text)
    except GeotaggerError:
        return
    assert all(keyword.path and all(keyword.path) for keyword in keywords)
