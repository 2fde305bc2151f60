"""S2ORC JSON: the layouts of 2019 and 2020, and what s2orc-doc2json writes."""

import re
from collections import Counter
from typing import Any

from citeaudit.core.papers.document import Document, Paragraph, link, printable, reference
from citeaudit.core.papers.records import FORMULA, Reference
from citeaudit.core.papers.sections import Outline

Json = dict[str, Any]

_PARSES = ("jats_parse", "latex_parse", "pdf_parse", "grobid_parse")


def read_s2orc(record: object) -> Document | None:
    """None for JSON of some other kind."""
    if not isinstance(record, dict):
        return None
    candidates = [*(record.get(name) for name in _PARSES), record]
    parses = [each for each in candidates if isinstance(each, dict) and "body_text" in each]
    if not parses:
        return None
    parse = next((each for each in parses if each["body_text"]), parses[0])
    front = {**record, **(record.get("metadata") or {})}
    body = parse["body_text"] or []
    abstract = parse.get("abstract") or front.get("abstract") or ""
    entries = parse.get("bib_entries") or {}
    back_matter = parse.get("back_matter") or []
    return Document(
        format="s2orc",
        front=_reference(front),
        abstract=printable(abstract)
        if isinstance(abstract, str)
        else " ".join(map(_text, abstract)),
        paragraphs=_paragraphs(body, is_nested=parse is record.get("jats_parse")),
        bibliography={key: _reference(entries[key]) for key in _printed_order(list(entries), body)},
        skipped=Counter(marker_in_back_matter=sum(len(_citations(block)) for block in back_matter)),
    )


def _paragraphs(body: list[Json], *, is_nested: bool) -> list[Paragraph]:
    outline, paragraphs = Outline(), []
    for block in body:
        section = printable(block.get("section") or "")
        outline.enter_numbered(section, str(block.get("sec_num") or ""))
        is_path = is_nested or "::" in section  # innermost heading first
        path = tuple(heading.strip() for heading in reversed(section.split("::")))
        paragraphs.append(Paragraph(path if is_path else outline.headings, _text(block)))
    return paragraphs


def _text(block: Json) -> str:
    text = block.get("text") or ""
    spans = [(span, False) for span in block.get("eq_spans") or []]
    spans += [(span, True) for span in _citations(block)]
    parts, done = [], 0
    for span, is_citation in sorted(spans, key=lambda pair: pair[0]["start"]):
        start, end = max(span["start"], done), max(span["end"], done)
        keys = [span["ref_id"]] if span.get("ref_id") else []
        parts += [
            printable(text[done:start]),
            link(keys, text[start:end]) if is_citation else FORMULA,
        ]
        done = end
    return "".join([*parts, printable(text[done:])])


def _citations(block: Json) -> list[Json]:
    return block.get("cite_spans") or []


def _printed_order(keys: list[str], body: list[Json]) -> list[str]:
    """Converted JATS lists its entries as 1, 10, 100, 11, …, which would misread every range."""
    printed = {
        span.get("ref_id"): int(number[0])
        for block in body
        for span in _citations(block)
        if (number := re.search(r"\d{1,4}", block["text"][span["start"] : span["end"]]))
    }
    numbers = sorted(range(1, len(keys) + 1), key=str)
    restored = [key for _, key in sorted(zip(numbers, keys, strict=True))]
    return max(
        (keys, restored),
        key=lambda order: sum(printed.get(key) == number for number, key in enumerate(order, 1)),
    )


def _reference(entry: Json) -> Reference:
    ids = {**entry, **(entry.get("identifiers") or {}), **(entry.get("other_ids") or {})}
    dois = ids.get("doi") or ids.get("DOI") or ""
    authors = [_name(author) for author in entry.get("authors") or []]
    year, venue = str(entry.get("year") or ""), entry.get("venue") or entry.get("journal") or ""
    return reference(
        title=entry.get("title") or "",
        authors=authors,
        date=year,
        venue=venue,
        doi=dois if isinstance(dois, str) else " ".join(dois),
        raw=entry.get("raw_text") or ", ".join(filter(None, [*authors, venue, year])),
    )


def _name(author: Json) -> str:
    parts = [author.get("first"), *(author.get("middle") or []), author.get("last")]
    return " ".join(filter(None, parts))
