"""The shared XML parser. It loads no external resource, expands no entity, and limits size and depth."""

import threading

from lxml import etree

from geotagger_desktop.metadata.errors import (
    MalformedXmlError,
    check_byte_count,
)
from geotagger_desktop.model.errors import FileFormatError, LimitExceededError

MAX_XMP_BYTES = 32_000_000
MAX_XMP_NODES = 1_000_000
MAX_XML_DEPTH = 256  # libxml2's own limit.
_ENTITY_PROBLEM = "it declares or references entities, which are never expanded"


class _ThreadState(threading.local):
    """One parser per thread: creating one is slow, and a shared one would serialize the threads."""

    def __init__(self) -> None:
        self.parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, collect_ids=False)


_THREAD_STATE = _ThreadState()


def parse_xml(content: bytes, max_bytes: int = MAX_XMP_BYTES, max_nodes: int = MAX_XMP_NODES) -> etree._Element:
    """Return the root element of `content`.

    Raise GeotaggerError if it is malformed, uses entities or exceeds a limit.
    """
    check_byte_count("the XML document", len(content), max_bytes)
    if len(content) > max_nodes and content.count(b"<") + content.count(b"=") > max_nodes:
        raise LimitExceededError("the XML document", max_nodes, "tags and attributes")
    try:
        root = etree.fromstring(content, _THREAD_STATE.parser)
    except etree.XMLSyntaxError as error:
        # libxml2 reports both resource limits under one error code, so only the message distinguishes them.
        if "Excessive depth" in error.msg:
            raise LimitExceededError("the XML nesting depth", MAX_XML_DEPTH, "levels") from error
        if "entity amplification" in error.msg:
            raise FileFormatError("XML", _ENTITY_PROBLEM) from error
        raise MalformedXmlError(error.msg) from error
    internal_dtd = root.getroottree().docinfo.internalDTD
    if internal_dtd is not None and (internal_dtd.entities() or next(root.iter(etree.Entity), None) is not None):
        raise FileFormatError("XML", _ENTITY_PROBLEM)
    return root
