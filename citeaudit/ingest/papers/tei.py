"""TEI as GROBID writes it, and as OpenAlex serves it.

OpenAlex's has been through an HTML parser, which lowers names and drops `body` and `head` tags.
"""

from collections import Counter

from citeaudit.core.papers.document import Document, Paragraph, link, one_line, printable, reference
from citeaudit.core.papers.records import FORMULA, Reference
from citeaudit.core.papers.sections import Outline
from citeaudit.ingest.papers.markup import Element, first, spaced_text, text_of

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_BODY = "(text/body/* | text/*[not(self::front or self::body or self::back)])"
_ANNEX = "text/back/div[@type='annex']/*"
_READ = f"({_BODY} | {_ANNEX})/descendant-or-self::"
_ASIDE = "ancestor::figure or ancestor::note"


def read_tei(root: Element) -> Document:
    return Document(
        format="tei",
        front=_front(root),
        abstract=" ".join(text_of(p, _inline) for p in root.xpath("teiheader//abstract//p")),
        paragraphs=_paragraphs(root, _BODY) + _paragraphs(root, _ANNEX),
        bibliography={
            entry.get(_XML_ID, ""): _reference(entry)
            for entry in root.xpath("text//listbibl/biblstruct")
        },
        skipped=Counter(
            marker_in_table_or_figure=_markers(root, f"{_READ}figure"),
            marker_in_footnote=_markers(root, f"{_READ}note[not({_ASIDE})]"),
            marker_in_back_matter=_markers(root, "text/back/div[not(@type='annex')]"),
        ),
    )


def _markers(root: Element, path: str) -> int:
    return len(root.xpath(f"{path}//ref[@type='bibr']"))


def _paragraphs(root: Element, part: str) -> list[Paragraph]:
    outline, paragraphs = Outline(), []
    blocks = "*[self::div or self::head or self::p or self::formula or self::item]"
    inside = f"{_ASIDE} or ancestor::p or ancestor::item"
    for block in root.xpath(f"{part}/descendant-or-self::{blocks}[not({inside})]"):
        if block.tag == "div":
            outline.enter_numbered(one_line(printable(block.text or "")), "")
        elif block.tag == "head":
            outline.enter_numbered(one_line(text_of(block, _inline)), block.get("n", ""))
        else:
            text = FORMULA if block.tag == "formula" else text_of(block, _inline)
            paragraphs.append(Paragraph(outline.headings, text))
    return paragraphs


def _inline(element: Element) -> str | None:
    if element.tag == "ref" and element.get("type") == "bibr":
        return link(element.get("target", "").replace("#", "").split(), text_of(element))
    if element.tag in ("figure", "note") or element.get("type") == "foot":
        return ""
    if element.tag == "formula":
        return f" {FORMULA} "
    if element.tag in ("s", "item"):
        return f"{text_of(element, _inline)} "
    return None


def _front(root: Element) -> Reference:
    described = "teiheader//sourcedesc/biblstruct"
    return reference(
        title=first(root, "teiheader//titlestmt/title", f"{described}/analytic/title"),
        authors=map(_name, root.xpath(f"{described}/analytic/author/persname")),
        date=first(root, f"{described}//imprint/date/@when", "teiheader//publicationstmt/date"),
        venue=first(root, f"{described}/monogr/title"),
        doi=first(root, f"{described}//idno[@type='DOI']"),
    )


def _reference(entry: Element) -> Reference:
    title = first(entry, "analytic/title")
    return reference(
        title=title or first(entry, "monogr/title[not(@level='j')]"),
        authors=map(_name, entry.xpath("*/author/persname")),
        date=first(entry, ".//date/@when", ".//date"),
        venue=first(entry, "monogr/title" if title else "monogr/title[@level='j']"),
        doi=first(entry, ".//idno[@type='DOI']", ".//ptr/@target[contains(., 'doi.org')]"),
        raw=first(entry, "note[@type='raw_reference']") or spaced_text(entry),
    )


def _name(person: Element) -> str:
    return " ".join(map(text_of, [*person.findall("forename"), *person.findall("surname")]))
