"""An XMP packet that is edited in place, so that untouched properties keep their serialization."""

import codecs
import copy
from collections.abc import Callable, Iterable, Iterator, KeysView
from typing import Literal, Self

from lxml import etree

from geotagger_desktop.metadata.xml_parsing import parse_xml
from geotagger_desktop.metadata.xmp.names import PREFIXES, RDF
from geotagger_desktop.model.errors import FileFormatError
from geotagger_desktop.model.metadata import Metadata
from geotagger_desktop.model.xml_text import strip_invalid_xml_characters

type Element = etree._Element

_RDF_DESCRIPTION, _RDF_ABOUT, _RDF_ITEM, _RDF_VALUE = (RDF + name for name in ("Description", "about", "li", "value"))
_ARRAY_TAGS = (RDF + "Bag", RDF + "Seq", RDF + "Alt")
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"

TOOLKIT_NAME = "Geotagger Desktop"
_EMPTY_PACKET = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="{TOOLKIT_NAME}">
 <rdf:RDF xmlns:rdf="{RDF[1:-1]}">
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()


class XmpDocument:
    """Top-level properties by qualified name. Each may be an attribute or an element of any `rdf:Description`."""

    def __init__(self, root: Element) -> None:
        rdf = next(root.iter(RDF + "RDF"), None)
        if rdf is None:
            if root.tag != "{adobe:ns:meta/}xmpmeta":
                raise FileFormatError("XMP", "the XML document has no rdf:RDF element")
            rdf = etree.SubElement(root, RDF + "RDF", nsmap={"rdf": RDF[1:-1]})
        self._root, self._rdf = root, rdf
        self._parsed_descriptions = list(rdf.iterchildren(_RDF_DESCRIPTION))
        self._descriptions: dict[str, Element] = {}
        # Maps each property name to its elements, or to the descriptions that have it as an attribute.
        self._nodes_by_name: dict[str, list[Element]] = {}
        for description in rdf.iterchildren(etree.Element):
            for name in description.attrib:
                self._nodes_by_name.setdefault(name, []).append(description)
            for element in description.iterchildren(etree.Element):
                self._nodes_by_name.setdefault(str(element.tag), []).append(element)
        self._nodes_by_name.pop(_RDF_ABOUT, None)
        self._items_cache: dict[str, tuple[str, ...]] = {}
        self.metadata_cache: dict[tuple[Metadata, bool], Metadata] = {}
        """The results of `read_stored_metadata` by its arguments. Every modification clears it."""

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """Parse `content`, ignoring padding.

        Empty content gives an empty document. Raise GeotaggerError if malformed.
        """
        if not content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"<\0", b"\0<")):
            content = content.strip(b"\0 \t\r\n")
        return cls(parse_xml(content or _EMPTY_PACKET))

    @classmethod
    def create_empty(cls) -> Self:
        return cls.parse(_EMPTY_PACKET)

    def clone(self) -> Self:
        """Return an independent copy of the properties."""
        return type(self)(copy.deepcopy(self._root))

    def to_bytes(self) -> bytes:
        """Serialize the document as UTF-8, the only encoding that every reader supports."""
        nodes = [*reversed(list(self._root.itersiblings(preceding=True))), self._root, *self._root.itersiblings()]
        return b"".join(etree.tostring(node, encoding="UTF-8", xml_declaration=False) + b"\n" for node in nodes)

    @property
    def property_names(self) -> KeysView[str]:
        return self._nodes_by_name.keys()

    @property
    def toolkit(self) -> str:
        """The `x:xmptk` value, which identifies the library that last serialized the packet."""
        return self._root.get("{adobe:ns:meta/}xmptk", "")

    def __contains__(self, name: str) -> bool:
        return name in self._nodes_by_name

    def get_text(self, name: str) -> str | None:
        """Return a simple value, the default language's value or an array's first item. None if absent or blank."""
        if name not in self._nodes_by_name:
            return None
        node = self._nodes_by_name[name][0]
        if node.tag != name:
            return node.get(name, "").strip() or None
        if not len(node):
            return _read_value(node) or None
        items = _list_items(node)
        if len(items) > 1:
            items.sort(key=lambda item: item.get(_XML_LANG) != "x-default")
        return next(filter(None, map(_read_value, items or [node])), None)

    def get_items(self, name: str) -> list[str]:
        """Return the non-blank items of an array. A simple value is treated as an array of one item."""
        if name not in self._nodes_by_name:
            return []
        if name not in self._items_cache:
            values: list[str] = []
            for node in self._nodes_by_name[name]:
                values += (
                    map(_read_value, _list_items(node) or [node]) if node.tag == name else [node.get(name, "").strip()]
                )
            self._items_cache[name] = tuple(filter(None, values))
        return list(self._items_cache[name])

    def get_structure(self, name: str) -> dict[str, str]:
        """Return the simple fields of a structure, or of the first structure in an array, by qualified name."""
        node = self._nodes_by_name[name][0] if name in self._nodes_by_name else None
        if node is None or node.tag != name:
            return {}
        return dict(_iterate_leaves(next(iter(_list_items(node)), node)))

    def get_canonical_value(self, name: str) -> str:
        """Return a text for the value of property `name` that is the same for each RDF serialization of it."""
        node = self._nodes_by_name[name][0]
        if node.tag != name:
            return node.get(name, "").strip()
        if not len(node) and not node.attrib:
            return (node.text or "").strip()
        return "\n".join(sorted(value for _, value in _iterate_leaves(node)))

    def set_text(self, name: str, value: str | None) -> None:
        """Set the simple property `name`, or remove it if `value` is None."""
        if nodes := self._nodes_by_name.get(name):
            self._invalidate_caches(name)
            if value is not None and len(nodes) == 1 and nodes[0].tag != name:
                nodes[0].set(name, strip_invalid_xml_characters(value))
                return
            if value is not None and len(nodes) == 1 and not len(nodes[0]) and not nodes[0].attrib:
                nodes[0].text = strip_invalid_xml_characters(value)
                return
            self.remove_properties(name)
        if value is not None:
            self._add_property(name).text = strip_invalid_xml_characters(value)

    def set_default_language(self, name: str, value: str) -> None:
        """Set the `x-default` item of a language alternative, and each translation that equaled the old value."""
        old_value = self.get_text(name)
        array = self._ensure_array(name, "Alt", keep_simple=False)
        items = list(array.iterchildren(_RDF_ITEM))
        for item in items:
            if item.get(_XML_LANG, "x-default") == "x-default" or _read_value(item) == old_value:
                item.text = strip_invalid_xml_characters(value)
        if not any(item.get(_XML_LANG, "x-default") == "x-default" for item in items):
            default_item = _append_element(array, _RDF_ITEM, 4)
            default_item.set(_XML_LANG, "x-default")
            default_item.text = strip_invalid_xml_characters(value)
            array.insert(0, default_item)
        self._invalidate_caches(name)

    def add_items(self, name: str, array_type: Literal["Bag", "Seq"], values: Iterable[str]) -> None:
        """Append `values` to the array `name`. An absent array is created even if `values` is empty."""
        array = self._ensure_array(name, array_type, keep_simple=True)
        for item in list(array.iterchildren(_RDF_ITEM)):  # Immich writes an empty list as one blank item.
            if not len(item) and not item.attrib and not _read_value(item):
                _detach_element(item)
        for value in values:
            _append_element(array, _RDF_ITEM, 4).text = strip_invalid_xml_characters(value)
        self._invalidate_caches(name)

    def remove_items(self, name: str, predicate: Callable[[str], bool]) -> None:
        """Remove the items of the array `name` for which `predicate` is true."""
        if any(map(predicate, self.get_items(name))):
            array = self._ensure_array(name, "Bag", keep_simple=True)
            for item in list(array.iterchildren(_RDF_ITEM)):
                if predicate(_read_value(item)):
                    _detach_element(item)
            self._invalidate_caches(name)

    def remove_properties(self, *names: str) -> None:
        for name in names:
            for node in self._nodes_by_name.pop(name, ()):
                self._invalidate_caches(name)
                if node.tag == name:
                    _detach_element(node)
                else:
                    del node.attrib[name]

    def copy_properties(self, other: XmpDocument, names: Iterable[str]) -> None:
        """Replace the properties `names` with those of `other`. A property that `other` lacks is removed."""
        for name in names:
            self.remove_properties(name)
            for node in other._nodes_by_name.get(name, ())[:1]:
                prefix = next((prefix for prefix, uri in node.nsmap.items() if name.startswith(f"{{{uri}}}")), None)
                element = self._add_property(name, prefix)
                if node.tag == name:
                    element.text = node.text
                    element.attrib.update(node.attrib)
                    element.extend(map(copy.deepcopy, node))
                else:
                    element.text = node.get(name)

    def _invalidate_caches(self, name: str) -> None:
        self._items_cache.pop(name, None)
        self.metadata_cache.clear()

    def _ensure_array(self, name: str, array_type: str, *, keep_simple: bool) -> Element:
        """Return the array element of `name`, converting any other serialization to a single array."""
        nodes = self._nodes_by_name.get(name, ())
        if len(nodes) == 1 and nodes[0].tag == name:
            for array in nodes[0].iterchildren(*_ARRAY_TAGS):
                return array
        values = self.get_items(name) if keep_simple else []
        self.remove_properties(name)
        array = _append_element(self._add_property(name), RDF + array_type, 3)
        for value in values:
            _append_element(array, _RDF_ITEM, 4).text = value
        return array

    def _add_property(self, name: str, prefix: str | None = None) -> Element:
        namespace = name[: name.index("}") + 1]
        if namespace not in self._descriptions:
            self._descriptions[namespace] = self._ensure_description(namespace[1:-1], PREFIXES.get(namespace, prefix))
        element = _append_element(self._descriptions[namespace], name, 2)
        self._nodes_by_name[name] = [element]
        self._invalidate_caches(name)
        return element

    def _ensure_description(self, uri: str, prefix: str | None) -> Element:
        about = ""
        for description in self._parsed_descriptions:  # Each added one is in `_descriptions` under its namespace.
            if uri in description.nsmap.values():
                return description
            about = about or description.get(_RDF_ABOUT, "")  # Adobe's parser requires equal `rdf:about` values.
        description = _append_element(self._rdf, _RDF_DESCRIPTION, 1, {prefix: uri})
        description.set(_RDF_ABOUT, about)
        return description


def _list_items(element: Element) -> list[Element]:
    return [item for array in element if array.tag in _ARRAY_TAGS for item in array if item.tag == _RDF_ITEM]


def _iterate_leaves(element: Element) -> Iterator[tuple[str, str]]:
    """Yield the name and text of each non-empty attribute and element within `element`, without RDF's syntax."""
    for node in element.iter(etree.Element):
        fields = [(str(name), str(value)) for name, value in node.items() if not str(name).startswith((RDF, _XML_LANG))]
        for name, value in (*fields, (str(node.tag), node.text or "")):
            if text := value.strip():
                yield name, text


def _read_value(element: Element) -> str:
    if not len(element):
        return (element.text or element.get(_RDF_VALUE) or "").strip()
    qualified = next(element.iter(_RDF_VALUE), None)
    if qualified is not None:
        return _read_value(qualified)
    return "".join([element.text or "", *(child.tail or "" for child in element)]).strip()


def _append_element(parent: Element, tag: str, depth: int, namespaces: dict[str | None, str] | None = None) -> Element:
    """Append a child element on its own line. `depth` is the indentation of `parent` in spaces."""
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    indent = "\n" + " " * depth
    if (previous := child.getprevious()) is None:
        parent.text, child.tail = indent + " ", indent
    else:
        child.tail, previous.tail = previous.tail, parent.text
    return child


def _detach_element(element: Element) -> None:
    if (previous := element.getprevious()) is not None:
        previous.tail = element.tail
    if (parent := element.getparent()) is not None:
        parent.remove(element)
        if not len(parent):
            parent.text = None  # ExifTool reads the indentation in an empty array as an item.
