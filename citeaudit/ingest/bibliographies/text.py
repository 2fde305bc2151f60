"""The references in a text of any form: a file that is checked, or a model's answer."""

import json
import re
from collections.abc import Iterator
from typing import Any

from citeaudit.core.loose_json import parsed
from citeaudit.ingest.bibliographies.entry import Entry, identified, identifiers_in, unread
from citeaudit.ingest.bibliographies.pasted import read_one, read_pasted
from citeaudit.ingest.bibliographies.records import items_of, read_record
from citeaudit.ingest.bibliographies.ris import is_ris, read_ris

_BIBTEX = re.compile(r"^[ \t]*@[ \t]*[a-zA-Z]+\s*[{(]", re.MULTILINE)
_TYPESET = re.compile(r"\\(?:bibitem|harvarditem|entry|bib)\s*[\[{]")
# An object, or a list of objects or strings, that opens a line. `["A title"](…)` is a link.
_JSON = re.compile(
    r'^[ \t]*(?:```\w* +)?(\{\s*"|\[\s*\{\s*"|\[\s*"(?![^\n\]]{0,999}\]\())', re.MULTILINE
)
_FENCED = re.compile(r"^[ \t]*```.*\n((?s:.*?))(?:^[ \t]*```|\Z)", re.MULTILINE)
_END_OF_BLOCK = re.compile(r"^[ \t]*(?:```|$)|\Z", re.MULTILINE)
_BEFORE_A_VALUE = re.compile(r"[\s,]*(?=[\[{])")
_MAX_JSON_BLOCKS = 1000  # any more are read as prose


def read_text(text: str, *, is_latex: bool = False) -> list[Entry]:
    if is_ris(text):
        return list(read_ris(text))
    if is_latex or _BIBTEX.search(text) or _TYPESET.search(text):
        from citeaudit.ingest.bibliographies import latex

        entries = list(latex.read_bib(text) if _BIBTEX.search(text) else latex.read_bbl(text))
        prose = _FENCED.sub(lambda block: "\n" * block[0].count("\n"), text)
        if prose == text or _BIBTEX.search(prose) or _TYPESET.search(prose):
            return entries
    else:
        entries, prose = _json_and_prose(text)
    written = list(read_pasted(prose))
    if any(not entry.problem for entry in entries):  # most of what stands around them is talk
        written = [each for each in written if each.identifiers or each.reference.authors]
    entries += written
    return entries + list(_cited_in_passing(prose, entries))


def _json_and_prose(text: str) -> tuple[list[Entry], str]:
    """The entries of all JSON, fenced or not, and the text with those lines left empty."""
    entries: list[Entry] = []
    prose, position = [], 0
    for _ in range(_MAX_JSON_BLOCKS):
        if not (opening := _JSON.search(text, position)):
            break
        start = end = opening.start(1)
        while found := _value_at(text, end):  # JSON Lines hold several
            value, end = found
            for item in _items(value):
                key = f"item {len(entries) + 1}"
                is_printed = isinstance(item, str)
                entries += read_one(key, item) if is_printed else [read_record(key, item)]
        if end == start:
            end = next(_END_OF_BLOCK.finditer(text, start + 1)).start()
            key = f"item {len(entries) + 1}"
            entries.append(unread(key, text[start:end], "its JSON has a syntax error"))
        prose += [text[position : opening.start()], "\n" * text.count("\n", start, end)]
        position = end
    return entries, "".join([*prose, text[position:]])


def _value_at(text: str, position: int) -> tuple[Any, int] | None:
    """The object or list that comes next, and where it ends."""
    if not (gap := _BEFORE_A_VALUE.match(text, position)):
        return None
    try:
        _, end = json.JSONDecoder().raw_decode(text, gap.end())
    except (ValueError, RecursionError):
        return None
    value = parsed(text[gap.end() : end])  # which mends what no store could hold
    return None if value is None else (value, end)


def _items(value: Any) -> list[Any]:
    items = items_of(value) if isinstance(value, dict) else value
    return [each for each in items if isinstance(each, dict | str) and each]


def _cited_in_passing(text: str, entries: list[Entry]) -> Iterator[Entry]:
    """The works that a sentence or a remark links to, and that no entry has."""
    known = {identifier for entry in entries for identifier in entry.identifiers}
    known |= {entry.reference.doi for entry in entries if entry.reference.doi}
    for number, line in enumerate(text.split("\n"), start=1):
        for identifier in identifiers_in(line):
            if identifier not in known:
                known.add(identifier)
                yield identified(f"line {number}", identifier)
