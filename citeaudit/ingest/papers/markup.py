"""XML without its dangers, and the text of its elements."""

import html.entities
import zlib
from collections.abc import Callable
from typing import TypeAlias

from lxml import etree

from citeaudit.core.papers.document import UnreadablePaperError, one_line, printable

MAX_BYTES = 100_000_000

Element: TypeAlias = etree._Element
Rule = Callable[[Element], str | None]  # an element's replacement, or None to read into it


def parse_xml(data: bytes) -> Element:
    """The root, with bare lower-case tags. No DTD or entity is loaded; libxml2 limits nesting."""
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(unpacked(data).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadablePaperError(f"not well-formed XML: {error.msg}") from error
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def unpacked(data: bytes) -> bytes:
    """OpenAlex sends its XML gzipped, and its own download tool saves it so."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    return zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES)


def text_of(element: Element, rule: Rule = lambda _: None) -> str:
    parts = [printable(element.text or "")]
    for child in element:
        if child.tag is etree.Entity:  # the DTDs that we do not load define HTML's entities
            parts.append(html.entities.html5.get(f"{child.name};", ""))
        else:
            replacement = rule(child)
            parts.append(text_of(child, rule) if replacement is None else replacement)
        parts.append(printable(child.tail or ""))
    return "".join(parts)


def first(element: Element, *paths: str) -> str:
    """The first text that these XPaths find, tried in order."""
    for path in paths:
        for found in element.xpath(path):
            if text := one_line(found if isinstance(found, str) else text_of(found)):
                return text
    return ""


def spaced_text(element: Element) -> str:
    """The text of fields that stand side by side with nothing between them."""
    return one_line(text_of(element, lambda child: f" {spaced_text(child)} "))
