"""References in plain text or Markdown: a pasted list, a chat's answer, or a list of DOIs.

All that is passed over in silence is headings, the text above a list of references, remarks
below an entry, and undated prose. The identifiers in those are left to `text.py`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from citeaudit.core.citations import index_ids_in
from citeaudit.core.comparing.titles import is_distinctive
from citeaudit.core.papers.bylines import leading_byline
from citeaudit.core.papers.printed import (
    EMPHASIS,
    END_EMPHASIS,
    MAX_CHARACTERS,
    before_remark,
    dois_in,
    holds_only_addresses,
    is_remark,
    read_printed,
)
from citeaudit.core.papers.records import Reference
from citeaudit.ingest.bibliographies.entry import (
    Entry,
    entry_of,
    identified,
    identifiers_in,
    linked,
    unread,
)
from citeaudit.ingest.bibliographies.records import read_record

_MARKER = re.compile(
    r"(?P<indent>\s*)(?:#+ +|[-*•] +(?=\[\d))?(?P<bold>\*\*)?"
    r"(?:\\?\[\^?(?P<label>\d{1,4}|[A-Za-z+]{1,6}\d{2,4}[a-z]?)\\?\](?!\():?\s*"
    r"|\(?(?P<number>\d{1,3})\\?(?:[.)](?:\s+|\*\*\s*|(?=[A-Z]))|\t)|[-*+•●▪◦–]\s+)"
)
_HEADING = re.compile(r"#+ .*|[-=*_ ]{3,}|```.*|\*\*[^*\d,]{1,40}\*\*|.*:[*_]*")
_LIST_HEADING = re.compile(
    r"(?i)[<#*_\s\d.]*(?:references?(?: list| cited)?|bibliography|works cited|literature cited"
    r"|sources|citations)[>*_:\s]*"
)
_LABELLED = re.compile(
    r"(?i)(title|author(?:s|\(s\))?|year|date|published|journal|venue|conference|doi|url|link"
    r"|citation|reference|publication (?:year|date)) ?: *(.*)"
)
_MARKED_LABEL = re.compile(r"[^\w*]*[*_]{1,3}[^*_:]{1,40}(?::[*_]|[*_]{1,3}:)")
_PLAIN_LABEL = re.compile(r"\W*[A-Z][\w'’]*(?: [\w'’]+){0,4}: ")
_NEXT_FIELD = re.compile(r" [|·] |(?<![:*]) (?=\*\*[A-Z][^*:]{0,30}(?::\*\*|\*\*:))")
_FINISHED = re.compile(r"(?:[.)*_\d]|https?://\S+)$")
_OF_REMARKS = re.compile(r"(?i)\b(?:why|reasons?|relevance|findings?|notes?|summary|citations)\b")
_COLUMN = re.compile(r"(?i)title|authors?|year|journal|venue|doi|link|url|reference|citation")
_WORK_COLUMN = re.compile(r"(?i)\W*(?:paper|work|article|study|source)s?\W*")
_WRAPPED_WIDTHS = range(45, 135)  # of text copied from a page or an email
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\]){1,1000})\]\(((?:[^\s()]|\([^\s()]*\))+)\)")
_EMPHASISED = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2})(?=[^\s*_])(.{1,1000}?)(?<=\S)\1(?![\w*])")
_DATED = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|\b10\.\d{4,9}/|arXiv:|PMID|\(n\.d\.\)")
_TALK = re.compile(
    r"(?i)(?=.*\b(?:here|i|me|you|your|these|this|please|note|sure|certainly)\b).*[.!?:][*_]*"
    r"|.{200,}[.!?]"
)
# As in "Varga and Okafor (2019) showed that", where no title follows.
_NARRATIVE = re.compile(r"(?:(?!\b[A-Z]\b)[^\d()]){2,80}\(\d{4}[a-z]?\),? (?:[–—-] )?[a-z]{2,} ")
_SET_OFF = re.compile(r"[\[*_\"“‘]")
_NO_TITLE = re.compile(r"\[|.{250}")
_MAX_REFERENCE = 600  # characters, unless a long byline opens it
_UNCLEAR = "no author, year or DOI stands with it, so it may not be a reference"
_PROSE = "it is running text; put each reference on a line of its own"


@dataclass
class _Item:
    key: str
    text: str
    is_listed: bool
    indent: int = 0
    notes: list[str] = field(default_factory=list)  # the points that stand below it

    def extend(self, line: str) -> None:
        if self.notes:
            self.notes[-1] += f" {line}"
        else:
            self.text += f" {line}"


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


def read_one(key: str, text: str) -> Iterator[Entry]:
    """A text that is known to be one reference, even if it is only a title."""
    return _entries(_Item(key, " ".join(text.split()), is_listed=True), is_list_of_titles=True)


def _items(lines: list[tuple[int, str]]) -> list[_Item]:
    items: list[_Item] = []
    width = max((len(line) for _, line in lines if _DATED.search(line)), default=0)
    previous = ""  # the line before, if the last item may go on after it
    for is_table, run in groupby(lines, key=lambda each: each[1].lstrip().startswith("|")):
        if is_table:
            items += _rows(run)
            continue
        for number, written in run:
            item, last = _item(number, written), items[-1] if items else None
            is_wrapped = width in _WRAPPED_WIDTHS and _is_full(previous, item.text, width)
            if not item.text or _is_heading(item):
                written = ""
            elif last and _belongs_below(last, item, is_adjacent=bool(previous)):
                last.notes.append(item.text)
            elif last and _comments_on(last, item, is_adjacent=bool(previous)):
                if last.is_listed or _fields(last):
                    last.notes.append(item.text)
                else:  # it may be a title on its own
                    items.append(item)
            elif last and previous and not item.is_listed and _goes_on(last, item, is_wrapped):
                last.extend(item.text)
            else:
                items.append(item)
            previous = written
    return items


def _item(number: int, written: str) -> _Item:
    written = written.removeprefix("> ")
    place, indent = f"line {number}", len(written) - len(written.lstrip())
    if not (marker := _MARKER.match(written)):
        return _Item(place, written.strip(), False, indent)
    opening = "**" if marker[0].count("**") == 1 else ""
    text = opening + written[marker.end() :].strip()
    return _Item(marker["label"] or marker["number"] or place, text, True, indent)


def _rows(lines: Iterable[tuple[int, str]]) -> Iterator[_Item]:
    """A table's row becomes an item with a labelled note for each cell."""
    rows = [(n, line.strip().strip("|").split("|")) for n, line in lines if line.strip("|:- \t")]
    columns = _columns(rows[0][1]) if rows else []
    header = rows[0][1] if any(columns) else []
    remarks = {place for place, cell in enumerate(header) if _OF_REMARKS.search(cell)}
    for number, cells in rows[any(columns) :]:
        notes = [f"{name}: {cell}" for name, cell in zip(columns, cells, strict=False) if name]
        kept = (cell.strip() for place, cell in enumerate(cells) if place not in remarks)
        yield _Item(f"line {number}", ". ".join(kept), True, notes=notes)


def _columns(header: list[str]) -> list[str]:
    """A column such as "Paper" holds whole references, unless the authors have their own."""
    header = ["" if _OF_REMARKS.search(cell) else cell for cell in header]
    names = [found[0].lower() if (found := _COLUMN.search(cell)) else "" for cell in header]
    works = [place for place, cell in enumerate(header) if _WORK_COLUMN.fullmatch(cell)]
    if works and not {"title", "reference", "citation"} & set(names):
        names[works[0]] = "title" if {"author", "authors"} & set(names) else "reference"
    return names


def _is_heading(item: _Item) -> bool:
    is_marked = not item.is_listed and _HEADING.fullmatch(item.text)
    is_wrapped = item.text[0].islower() or _DATED.search(item.text) or _has_byline(item.text)
    return bool(is_marked and not is_wrapped)


def _belongs_below(last: _Item, item: _Item, *, is_adjacent: bool) -> bool:
    """Whether this is a field of the last item or a remark on it. A numbered line never is."""
    if item.key.isdigit() or holds_only_addresses(last.text):
        return False
    is_indented = item.indent > last.indent
    if label := _LABELLED.match(_unmarked(item.text)):
        name = label[1].lower()
        is_new = name in ("title", "reference", *_fields(last)) or (
            name == "doi" and dois_in(last.text, with_arxiv=False)
        )
        return not is_new and (is_adjacent or is_indented or item.is_listed)
    is_bare = not _DATED.search(last.text) and not last.notes
    if is_bare and last.is_listed and not item.is_listed:
        return bool(_EMPHASISED.fullmatch(last.text))  # a title, with its byline below
    if is_bare and _DATED.search(item.text) and read_printed(_typeset(item.text)).title:
        return False  # a reference under its topic
    is_under = is_indented or (item.is_listed and last.key.isdigit() and is_adjacent)
    is_own = _has_byline(item.text) and _DATED.search(item.text) and not is_bare
    return last.is_listed and is_under and (item.is_listed or not is_adjacent) and not is_own


def _comments_on(last: _Item, item: _Item, *, is_adjacent: bool) -> bool:
    """Whether a line is a remark, or has a label that we do not know. Either ends a field."""
    line, before = item.text, (last.notes or [last.text])[-1]
    if item.is_listed or _LABELLED.match(_unmarked(line)):
        return False
    is_in_fields = bool(_LABELLED.match(_unmarked(before)))
    if label := _MARKED_LABEL.match(line) or (is_in_fields and _PLAIN_LABEL.match(line)):
        rest = line[label.end() :].lstrip("*_ ")
        is_reference = _has_byline(rest) or dois_in(rest) or not is_adjacent
        return (is_in_fields and is_adjacent) or not is_reference
    is_new = not line[0].islower() and not before.endswith(",") and not _has_byline(line)
    is_comment = is_adjacent and is_new and is_remark(line) and not dois_in(line)
    return is_comment and (is_in_fields or _is_whole(last))


def _is_whole(item: _Item) -> bool:
    """Whether it is a dated reference, and not one that breaks off in its title."""
    work = read_printed(_typeset(item.text))
    is_finished = item.notes or work.venue or _FINISHED.search(item.text)
    return bool(work.title and is_finished and _DATED.search(" ".join([item.text, *item.notes])))


def _is_full(line: str, following: str, width: int) -> bool:
    return len(line) + len(following.partition(" ")[0]) >= 0.85 * width


def _goes_on(last: _Item, item: _Item, is_wrapped: bool) -> bool:
    """Whether a line is the rest of the last reference."""
    line = item.text
    if holds_only_addresses(last.text) or _LABELLED.match(line):
        return False
    if holds_only_addresses(line) and _DATED.search(line):
        return not dois_in(last.text, with_arxiv=False)
    is_unfinished = re.search(r"(?:[,&:;-]| and| [Ii]n)$", last.text)
    if last.is_listed or item.indent > last.indent or line[0].islower() or is_unfinished:
        return True
    ends_in_a_year = all(re.search(r"\d{4}\)?\.?$", text) for text in (last.text, line))
    return is_wrapped and not ends_in_a_year and not _has_byline(line)


def _has_byline(line: str) -> bool:
    authors, _ = leading_byline(line.lstrip("*_"))
    has_initials = any(re.search(r"\b[A-Z]{1,3}\b", name) for name in authors)
    is_dated = re.match(r"[^\d()]{2,100}(?:\(|\. )\d{4}[a-z]?\)?\. \S", line)
    is_in_full = authors and re.match(r"[^\d.]++\. \D{10}", line) and _DATED.search(line)
    return bool(has_initials or is_dated or is_in_full)


def _entries(item: _Item, is_list_of_titles: bool) -> Iterator[Entry]:
    text, fields = item.text, _fields(item)
    labelled = " ".join([text, *(n for n in item.notes if _LABELLED.match(_unmarked(n)))])
    if holds_only_addresses(re.sub(r"(?i)\bPMID\b", "", text)) and not fields:
        yield from _identified(item, "it is neither a DOI nor an address at arXiv or PubMed")
        return
    work = read_printed(_typeset(text))
    if fields.keys() - {"doi", "url", "link"}:
        title = None if fields.keys() & {"citation", "reference"} else work.title
        guessed = {"title": title, "creators": list(work.authors), "py": work.year}
        is_plain = not (_DATED.search(text) or _SET_OFF.match(text) or _LABELLED.match(text))
        if title and is_plain and any(name.startswith("author") for name in fields):
            guessed["title"] = _unmarked(text)  # all of it, even if it opens like a list of names
        yield from _without_label(read_record(item.key, guessed | fields | {"link": labelled}))
        return
    if item.notes and not work.authors and _DATED.search(item.notes[0]):  # the byline, below
        below = read_printed(f"{EMPHASIS}{work.title}{END_EMPHASIS} {_typeset(item.notes[0])}")
        work = below if below.authors or below.doi or not is_remark(item.notes[0]) else work
    work = work if work.doi or index_ids_in(text) else linked(work, " ".join(fields.values()))
    is_dated = bool(_DATED.search(text) or work.year or work.doi)
    is_talk = not item.is_listed and not work.authors and _TALK.fullmatch(text)
    # A title that we misread would make a sound DOI look wrong.
    is_muddled = _NO_TITLE.search(work.title or "[") or len(dois_in(text)) > 1
    has_names = work.authors and (work.title or _has_byline(text))
    if is_talk or (is_muddled and identifiers_in(text) and not has_names):
        yield from _identified(item, _PROSE) if is_dated else ()
    elif _is_prose(item, work):
        yield from _identified(item, _PROSE)
    elif is_dated or _has_byline(text) or (is_list_of_titles and work.title):
        entries = _without_label(entry_of(item.key, work, labelled))
        others = dois_in(text, with_arxiv=False)[1:]  # two references may have run together
        yield from entries
        yield from (identified(item.key, doi) for doi in others if not entries[1:])
    else:
        yield unread(item.key, text, _UNCLEAR)


def _identified(item: _Item, problem: str) -> Iterator[Entry]:
    """An entry for each identifier in the item."""
    entries = [identified(item.key, each) for each in identifiers_in(item.text)]
    yield from entries or [unread(item.key, item.text, problem)]


def _is_prose(item: _Item, work: Reference) -> bool:
    """Whether it is a sentence about works, whose words would be taken for a title."""
    text = item.text
    if _NARRATIVE.match(_unmarked(text)) or (len(text) > _MAX_REFERENCE and not _has_byline(text)):
        return True
    if work.authors or _SET_OFF.match(text):
        return False
    is_cited_within = re.search(r"\]\(\S+\)\W* [a-z]", text)
    is_sentence = not item.is_listed or text.endswith(".")
    is_year_within = is_sentence and not work.year and _DATED.search(work.title or "")
    ends_in_a_link = not item.is_listed and re.search(r"\]\(\S+\)\W*\.$", text)
    return bool(is_cited_within or is_year_within or ends_in_a_link)


def _without_label(entry: Entry) -> list[Entry]:
    """A few words by a link, such as a method's name or "full text", are no claim of a title."""
    work = entry.reference
    is_titled = is_distinctive(work.title or "") and not _NO_TITLE.search(work.title or "")
    if is_titled or work.authors or not entry.identifiers:
        return [entry]
    return [identified(entry.key, each) for each in entry.identifiers]


def _fields(item: _Item) -> dict[str, str]:
    """From lines such as "Authors: …"."""
    parts = (part for line in (item.text, *item.notes) for part in _NEXT_FIELD.split(line))
    found = (_LABELLED.match(_unmarked(part)) for part in parts)
    fields = {label[1].lower(): label[2].strip(' "“”') for label in found if label}
    for name in fields.keys() & {"journal", "venue", "conference"}:
        fields[name] = before_remark(fields[name], opens_with_venue=True).rstrip(" .,;")
    return fields


def _typeset(markdown: str) -> str:
    """A link's address goes to the end, and its words count as emphasised if they open the line."""
    markdown = markdown[:MAX_CHARACTERS]
    addresses = [address for _, address in _LINK.findall(markdown)]
    text = _LINK.sub(lambda link: link[1] if link.start() else f"*{link[1].strip('*')}*", markdown)
    text = _EMPHASISED.sub(lambda found: EMPHASIS + found[2].strip("*_") + END_EMPHASIS, text)
    return " ".join([re.sub(r"\\(?=[^\w\s])|\\(?=_)|\*\*", "", text), *addresses])


def _unmarked(markdown: str) -> str:
    markdown = markdown[:MAX_CHARACTERS]
    text = _LINK.sub(lambda link: link[2] if holds_only_addresses(link[1]) else link[1], markdown)
    links = " ".join(address for _, address in _LINK.findall(markdown))
    is_address = re.match(r"(?i)\W*(?:doi|url|link)", markdown)
    return _EMPHASISED.sub(r"\2", f"{text} {links}" if is_address else text).replace("**", "")
