"""Every class that is stored by field name declares its stored names, so that a rename cannot change the format."""

import ast
import importlib
import inspect
from pathlib import Path
from typing import TypeAliasType, get_args, get_type_hints

import msgspec
import pytest

import geotagger_desktop
from geotagger_desktop.model.keywords import KeywordEntry, TagFeedback
from geotagger_desktop.model.query import Query
from geotagger_desktop.model.write_reports import MetadataSnapshot
from geotagger_desktop.userdata.pending_edits import EDIT_TYPES_BY_TAG

STORED_SECTIONS = {
    "added tracks",
    "clock_corrections",
    "corrected_readings",
    "culling",
    "keywords",
    "large_encoder",
    "library roots",
    "map download",
    "pack services",
    "place corrections",
    "private zones",
    "sidecars",
    "streets",
    "trips",
    "window",
}


def find_settings_sections():
    package_directory = Path(geotagger_desktop.__file__).parent
    for path in sorted(package_directory.rglob("*.py")):
        if "SECTION: ClassVar[str] =" in (source := path.read_text(encoding="utf-8")):
            module = importlib.import_module(".".join(path.relative_to(package_directory.parent).with_suffix("").parts))
            classes = (getattr(module, node.name) for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
            yield from (cls for cls in classes if hasattr(cls, "SECTION"))


def find_named_field_classes(annotation, ancestors=()):
    """Yield the classes in `annotation`, recursively, that msgspec encodes as JSON objects."""
    if annotation in ancestors:
        return
    children = [annotation.__value__] if isinstance(annotation, TypeAliasType) else list(get_args(annotation))
    if hasattr(annotation, "__struct_fields__") or hasattr(annotation, "__dataclass_fields__"):
        yield annotation
        children = get_type_hints(annotation).values()
    elif hasattr(annotation, "_fields"):
        children = get_type_hints(annotation).values()
    for child in children:
        yield from find_named_field_classes(child, (*ancestors, annotation))


def find_unpinned_fields(cls):
    """Return the fields of the Struct `cls` that are not declared with a literal `field(name=...)`."""
    pinned_names = {
        node.target.id
        for node in ast.parse(inspect.getsource(cls)).body[0].body
        if isinstance(node, ast.AnnAssign) and isinstance(node.value, ast.Call)
        if any(keyword.arg == "name" and isinstance(keyword.value, ast.Constant) for keyword in node.value.keywords)
    }
    return [name for name in cls.__struct_fields__ if name not in pinned_names]


class PartlyPinned(msgspec.Struct):
    unpinned: int
    pinned: int = msgspec.field(name="pinned")


SECTIONS = list(find_settings_sections())
ROOT_TYPES = (*SECTIONS, *EDIT_TYPES_BY_TAG.values(), MetadataSnapshot, Query, KeywordEntry, TagFeedback)
STORED_CLASSES = list(dict.fromkeys(cls for root in ROOT_TYPES for cls in find_named_field_classes(root)))


def test_unpinned_field_is_detected():
    assert find_unpinned_fields(PartlyPinned) == ["unpinned"]


def test_section_keys_are_unchanged_and_unique():
    assert sorted(section.SECTION for section in SECTIONS) == sorted(STORED_SECTIONS)


@pytest.mark.parametrize("cls", STORED_CLASSES, ids=lambda cls: cls.__name__)
def test_every_stored_field_has_literal_name(cls):
    assert issubclass(cls, msgspec.Struct)
    assert find_unpinned_fields(cls) == []
