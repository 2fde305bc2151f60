"""References in plain text or Markdown: a pasted list, a chat's answer, or a list of DOIs.

A list item is always an entry. Other text is one if it has a year, a link or a byline; what has
none of these is the talk around the list.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from citeaudit.core.papers.bylines import leading_byline
from citeaudit.core.papers.printed import (
    EMPHASIS,
    END_EMPHASIS,
    dois_in,
    holds_only_addresses,
    read_printed,
)
from citeaudit.core.papers.records import Reference
from citeaudit.ingest.bibliographies.entry import Entry, entry_of, unread
from citeaudit.ingest.bibliographies.records import read_record

_MARKER = re.compile(
    r"(?P<indent>\s*)(?:#+ +|[-*•] +(?=\[\d))?(?P<bold>\*\*)?"
    r"(?:\\?\[\^?(?P<label>\d{1,4}|[A-Za-z+]{1,6}\d{2,4}[a-z]?)\\?\](?!\():?\s*"
    r"|\(?(?P<number>\d{1,3})\\?(?:[.)](?:\s+|\*\*\s*|(?=[A-Z]))|\t)|[-*+•●▪◦–]\s+)"
)
_HEADING = re.compile(r"#+ .*|[-=*_ ]{3,}|```.*|\*\*[^*\d,]{1,40}\*\*|.*:[*_]*")
_LIST_HEADING = re.compile(
    r"(?i)[#*_\s\d.]*(?:references?(?: list| cited)?|bibliography|works cited|literature cited"
    r"|sources|citations)[*_:\s]*"
)
_LABELLED = re.compile(
    r"(?i)(title|author(?:s|\(s\))?|year|date|published|journal|venue|conference|doi|url|link"
    r"|citation|reference) ?: *(.*)"
)
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\]){1,1000})\]\(((?:[^\s()]|\([^\s()]*\))+)\)")
_EMPHASISED = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])(.{1,1000}?)(?<=\S)\1(?![\w*])")
_DATED = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|\b10\.\d{4,9}/|arXiv:|\(n\.d\.\)")
_UNCLEAR = "no author, year or DOI stands with it, so it may not be a reference"
_PROSE = "it is running text; put each reference on a line of its own"


@dataclass
class _Item:
    key: str
    text: str
    is_listed: bool
    indent: int = 0
    notes: list[str] = field(default_factory=list)  # the points that stand below it


def read_pasted(text: str) -> Iterator[Entry]:
    lines = list(enumerate(re.sub("[\xa0\u202f]", " ", text).split("\n"), start=1))
    headings = [number for number, line in lines if _LIST_HEADING.fullmatch(line)]
    # Above such a heading stands the text that cites the list. Only its own list items count.
    start = headings[0] if headings and any(line.strip() for _, line in lines[headings[0] :]) else 0
    above = [item for item in _items(lines[:start]) if item.is_listed and _DATED.search(item.text)]
    items = [*above, *_items(lines[start:])]
    is_list_of_titles = not any(_DATED.search(f"{item.text} {item.notes}") for item in items)
    for item in items:
        yield from _entries(item, is_list_of_titles)


def _items(lines: list[tuple[int, str]]) -> list[_Item]:
    items: list[_Item] = []
    columns: list[str] = []
    is_open = False  # whether the last item may go on in this line
    for number, written in lines:
        line, place = written.strip().removeprefix("> "), f"line {number}"
        marker = _MARKER.match(written)
        indent = len(written) - len(written.lstrip())
        content = written[marker.end() :].strip() if marker else line
        last = items[-1] if items else None
        label = _LABELLED.match(_unmarked(content))
        numbered = marker and (marker["label"] or marker["number"])
        if line.startswith("|"):
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            if not columns:
                columns = cells
            elif not re.fullmatch(r"[|:\s-]+", line):
                notes = [f"{name}: {cell}" for name, cell in zip(columns, cells, strict=False)]
                items.append(_Item(place, " ".join(cells), True, notes=notes))
            continue
        columns = []
        if not line or (not marker and _HEADING.fullmatch(line) and not _has_byline(line)):
            is_open = is_open and bool(line) and line[0].islower()
            if is_open and last:
                last.text += f" {line}"
            continue
        if last and not numbered and _belongs_below(last, label, indent, bool(marker), is_open):
            last.notes.append(content)
        elif marker:
            unclosed = "**" if marker["bold"] and "**" not in marker[0][2:].lstrip("#* ") else ""
            items.append(_Item(numbered or place, unclosed + content, True, indent))
        elif last and is_open and _goes_on(last, line, indent):
            if last.notes:
                last.notes[-1] += f" {line}"
            else:
                last.text += f" {line}"
        else:
            items.append(_Item(place, line, False, indent))
        is_open = True
    return items


def _belongs_below(
    last: _Item, label: re.Match[str] | None, indent: int, is_bullet: bool, is_open: bool
) -> bool:
    if label:
        is_repeated = label[1].lower() in _fields(last)
        return (
            label[1].lower() not in ("title", "reference")
            and not is_repeated
            and (is_open or indent > last.indent or is_bullet)
        )
    is_under = indent > last.indent or (is_bullet and last.key.isdigit() and is_open)
    # Points under a topic are references themselves, but not those under a reference.
    is_topic = not _DATED.search(last.text) and not last.notes and not last.text.startswith('"')
    return last.is_listed and is_under and (is_bullet or not is_open) and not is_topic


def _goes_on(last: _Item, line: str, indent: int) -> bool:
    """Whether a line is the rest of a reference that was wrapped."""
    if holds_only_addresses(last.text):
        return False
    if holds_only_addresses(line):
        return not dois_in(last.text) and not (last.text.endswith(".") and line[:3] == "10.")
    if last.is_listed or indent > last.indent or line[0].islower():
        return True
    if not _DATED.search(last.text):
        return last.text.endswith((",", "&", " and", "-")) or not _has_byline(line)
    return not _has_byline(line) and not re.match(r'["“*].*\d{4}', line)


def _has_byline(line: str) -> bool:
    authors, _ = leading_byline(line.lstrip("*_"))
    has_initials = any(re.search(r"\b[A-Z]{1,3}\b", name) for name in authors)
    is_dated = re.match(r"[^\d()]{2,100}(?:\(|\. )\d{4}[a-z]?\)?\. \S", line)
    is_in_full = authors and re.match(r"[^\d]+\. [^\d]{10,}.*\d{4}", line)
    return bool(has_initials or is_dated or is_in_full)


def _entries(item: _Item, is_list_of_titles: bool) -> Iterator[Entry]:
    text, fields = item.text, _fields(item)
    if holds_only_addresses(text) and not fields:
        yield from _identified(item, "it is neither a DOI nor an arXiv number")
        return
    work = read_printed(_typeset(text))
    if fields.keys() - {"doi", "url", "link"}:
        guessed = {"title": work.title} if not fields.keys() & {"citation", "reference"} else {}
        guessed |= {"creators": list(work.authors), "py": work.year, "url": work.doi}
        yield read_record(item.key, guessed | fields)
        return
    if item.notes and not work.authors and _DATED.search(item.notes[0]):  # the byline, below
        work = read_printed(f"{EMPHASIS}{work.title}{END_EMPHASIS} {_typeset(item.notes[0])}")
    doi = work.doi or next(iter(dois_in(" ".join(fields.values()), with_arxiv=False)), None)
    work = work.model_copy(update={"doi": doi})
    is_dated = bool(_DATED.search(text) or work.year or work.doi)
    if item.is_listed:
        if is_dated or _has_byline(text) or (is_list_of_titles and work.title):
            yield entry_of(item.key, work, text)
        else:
            yield unread(item.key, text, _UNCLEAR)
    elif (work.authors and is_dated) or _has_byline(text) or _LINK.fullmatch(text):
        yield entry_of(item.key, work, text)
    elif is_dated:
        is_one = len(dois_in(text)) <= 1 and len(text) < 300 and not _reads_as_talk(text)
        yield from [entry_of(item.key, work, text)] if is_one else _identified(item, _PROSE)


def _reads_as_talk(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:here|i|you|these|this|please|note)\b", text))


def _identified(item: _Item, problem: str) -> Iterator[Entry]:
    """An entry for each DOI in the item."""
    dois = dois_in(re.sub(r"[,;](?=10\.\d{4}|https?:)", " ", item.text.replace("\\_", "_")))
    for doi in dois:
        yield Entry(item.key, Reference(doi=doi))
    if not dois:
        yield unread(item.key, item.text, problem)


def _fields(item: _Item) -> dict[str, str]:
    """From lines such as "Authors: …"."""
    found = (_LABELLED.match(_unmarked(line)) for line in (item.text, *item.notes))
    return {label[1].lower(): label[2].strip(' "“”') for label in found if label}


def _typeset(markdown: str) -> str:
    """A link's address goes to the end, and its words count as emphasised if they open the line."""
    addresses = [address for _, address in _LINK.findall(markdown)]
    text = _LINK.sub(lambda link: link[1] if link.start() else f"*{link[1].strip('*')}*", markdown)
    text = _EMPHASISED.sub(lambda found: EMPHASIS + found[2].strip("*_") + END_EMPHASIS, text)
    return " ".join([re.sub(r"\\(?=[^\w\s])|\\(?=_)|\*\*", "", text), *addresses])


def _unmarked(markdown: str) -> str:
    text = _LINK.sub(lambda link: link[2] if holds_only_addresses(link[1]) else link[1], markdown)
    links = " ".join(address for _, address in _LINK.findall(markdown))
    is_address = re.match(r"(?i)\W*(?:doi|url|link)", markdown)
    return _EMPHASISED.sub(r"\2", f"{text} {links}" if is_address else text).replace("**", "")
