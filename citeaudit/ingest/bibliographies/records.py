"""References whose fields have names: CSL-JSON, other JSON, and the rows of a table."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from citeaudit.core.loose_json import at, parsed
from citeaudit.core.papers.bylines import given_first, split_authors
from citeaudit.core.papers.document import UnreadablePaperError
from citeaudit.core.papers.printed import read_printed
from citeaudit.core.user_files import json_records
from citeaudit.core.user_tables import iter_table
from citeaudit.ingest.bibliographies.entry import Entry, entry_of, from_fields, linked
from citeaudit.ingest.papers.s2orc import read_s2orc

# As CSL, Zotero, Scopus, Web of Science, PubMed and OpenAlex name them. The first that is filled
# counts.
_NAMES = {
    "key": "citation_key key id",
    "title": "title article_title paper_title document_title display_name ti",
    "authors": "author_full_names authors author author(s) creators af au",
    "date": "year publication_year issued date publication_date published py",
    "venue": "venue journal container_title source_title publication_title journal/book booktitle "
    "conference so",
    "doi": "doi di doi_link url link",
    "printed": "reference citation unstructured",
}
_REQUIRED = "title or doi or reference"
_ALIASES = {
    alias: ours
    for ours, field in (("title", "title"), ("doi", "doi"), ("reference", "printed"))
    for alias in _NAMES[field].split()[1:]
}
_WRAPPERS = ("items", "references", "results", "papers", "works", "articles", "recommendations")
_NAME_PARTS = "given firstName dropping-particle non-dropping-particle family lastName"


def read_table(path: Path) -> Iterator[Entry]:
    for number, row in enumerate(iter_table(path, [_REQUIRED], _ALIASES), start=1):
        yield read_record(f"row {number}", row)


def read_json(path: Path) -> Iterator[Entry]:
    number = 0
    for record in json_records(path):
        if paper := _paper(record):
            yield from paper
            continue
        for item in items_of(record):
            number += 1
            fields = item if isinstance(item, dict) else {"reference": item}
            yield read_record(f"item {number}", fields)


def items_of(record: dict[str, Any]) -> list[Any]:
    """The references that an object wraps, or else the object itself."""
    inner = (value for name, value in record.items() if name.lower() in _WRAPPERS)
    lists = [each for each in inner if isinstance(each, list) and "title" not in record]
    return max(lists, key=len, default=[record])


def read_record(place: str, record: Mapping[str, Any]) -> Entry:
    """`place` is the key of a record that has none."""
    named = {re.sub(r"[\s-]+", "_", name.strip().lower()): v for name, v in record.items() if v}

    def values(field: str) -> list[Any]:
        return [named[name] for name in _NAMES[field].split() if name in named] or [""]

    key, title = _text(values("key")[0]) or place, _text(values("title")[0])
    links = " ".join(map(_text, values("doi")))
    for name in ("pmid", "arxiv", "arxiv_id"):
        links += f" {name.removesuffix('_id')}:{_text(named[name])}" if name in named else ""
    if not title and (printed := _text(values("printed")[0])):
        return entry_of(key, linked(read_printed(printed), links), f"{printed} {links}")
    return from_fields(
        key,
        " ".join(map(_text, named.values())),
        title=title,
        authors=_authors(values("authors")[0]),
        date=str(values("date")[0]),
        venue=_text(values("venue")[0]),
        doi=links,
    )


def _paper(record: dict[str, Any]) -> list[Entry]:
    try:
        document = read_s2orc(record)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise UnreadablePaperError("it is damaged, or in an unknown layout of S2ORC") from error
    return [entry_of(*pair) for pair in document.bibliography.items()] if document else []


def _text(value: Any) -> str:
    """Crossref puts a title in a list."""
    value = value[0] if isinstance(value, list) and value else value
    return str(value) if isinstance(value, str | int) else ""


def _authors(written: Any) -> list[str]:
    if isinstance(written, str):
        if not isinstance(listed := parsed(written), list):
            return split_authors(re.sub(r" \(\d+\)", "", written).replace("|", ";"))  # Scopus's ids
        written = listed
    return [_name(person) for person in (written if isinstance(written, list) else [written])]


def _name(person: Any) -> str:
    if isinstance(person, str):
        return given_first(person)
    parts = " ".join(_text(at(person, part)) for part in _NAME_PARTS.split()).strip()
    return parts or _text(at(person, "literal") or at(person, "name"))
