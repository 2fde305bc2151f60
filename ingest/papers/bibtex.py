"""The cited entries of a LaTeX bibliography: `.bib`, or `.bbl` from BibTeX or Biber."""

import logging
import re
from collections.abc import Callable

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names

from citeaudit.core.papers.document import one_line, reference
from citeaudit.core.papers.records import Reference
from citeaudit.ingest.papers.tex_source import Cursor

ToText = Callable[[str], str]

_BLOCK = re.compile(r"^[ \t]*@[ \t]*(\w+)\s*[{(]\s*([^\s,=]*)", re.MULTILINE)
_BIBER_NAME = re.compile(r"family=(?=\{)")

logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # a broken entry is counted as missing


def read_bib(text: str, keys: set[str], to_text: ToText) -> dict[str, Reference]:
    """Only cited entries are parsed: authors ship the whole ACL Anthology as one `.bib`."""
    starts = list(_BLOCK.finditer(text))
    ends = [*(start.start() for start in starts[1:]), len(text)]
    strings, blocks = [], dict[str, str]()
    for start, end in zip(starts, ends, strict=False):
        if start[1].lower() == "string":
            strings.append(text[start.start() : end])
        else:
            blocks.setdefault(start[2].lower(), text[start.start() : end])
    library = parse_string("".join(strings), parse_stack=[])
    abbreviations = {string.key.lower(): string.value for string in library.strings}

    def value_of(written: str) -> str:
        value = abbreviations.get(written.lower(), written)
        return value[1:-1] if value.startswith(("{", '"')) else value

    def fields(key: str) -> dict[str, str]:
        parsed = parse_string(blocks.get(key.lower(), ""), parse_stack=[])
        # An entry that repeats a field counts as failed, though BibTeX accepts it.
        entries = [*parsed.entries, *(block.ignore_error_block for block in parsed.failed_blocks)]
        found = [field for entry in entries for field in getattr(entry, "fields", [])]
        return {field.key.lower(): value_of(field.value) for field in reversed(found)}

    works = {}
    for key in sorted(keys):
        if entry := fields(key):
            parent = fields(entry["crossref"]) if "crossref" in entry else {}
            works[key] = _reference(parent | entry, to_text)
    return works


def read_bbl(text: str, keys: set[str], to_text: ToText) -> dict[str, Reference]:
    works = {}
    for item in re.split(r"\\(?:bibitem|entry)\b", text)[1:]:
        cursor = Cursor(item.partition("\\end{thebibliography}")[0])
        cursor.take(r"\s*")
        cursor.option()
        if (key := cursor.argument().strip()) in keys:
            read = _biber_entry if "\\endentry" in item else _printed_entry
            works[key] = read(cursor.text[cursor.position :], to_text)
    return works


def _reference(fields: dict[str, str], to_text: ToText) -> Reference:
    def field(*names: str) -> str:
        return next((to_text(fields[name]) for name in names if fields.get(name)), "")

    people = split_multiple_persons_names(one_line(fields.get("author", "")))
    # "Family, Given" and "Family, Jr., Given" become "Given Family".
    names = [to_text(name).split(",") for name in people if name != "others"]
    return reference(
        title=field("title"),
        authors=(f"{parts[-1]} {parts[0]}" if parts[1:] else parts[0] for parts in names),
        date=field("year", "date"),
        venue=field("journal", "journaltitle", "booktitle", "school", "institution"),
        doi=f"{fields.get('doi', '')} {fields.get('url', '')}".replace("\\", ""),
        raw=" ".join(map(field, ("author", "howpublished", "booktitle", "note", "year"))),
    )


def _biber_entry(item: str, to_text: ToText) -> Reference:
    fields = {
        found[1]: Cursor(item, found.end()).argument()
        for found in re.finditer(r"\\field\{(\w+)\}", item)
    }
    if doi := re.search(r"\\verb\{doi\}\s*\\verb (\S+)", item):
        fields["doi"] = doi[1]
    authors = item.partition("\\name{author}")[2].partition("\\name{")[0]
    authors = re.sub(r"\\bibnamedelim\w\s*", " ", authors)
    fields["author"] = " and ".join(
        f"{Cursor(person).argument()}, {Cursor(person.partition('given=')[2]).argument()}"
        for person in _BIBER_NAME.split(authors)[1:]
    )
    return _reference(fields, to_text)


def _printed_entry(item: str, to_text: ToText) -> Reference:
    """Most styles print authors, title and venue as blocks; the others quote the title."""
    item = re.sub(r"\\bib(?:info|field)\s*\{\w+\}|\\natexlab\{\w\}", "", item)
    blocks = [one_line(to_text(block)) for block in item.split("\\newblock")]
    raw = " ".join(blocks)
    if len(blocks) == 1 and (quoted := re.fullmatch("(.*?)“(.+?)”(.*)", raw)):
        blocks = list(quoted.groups())
    byline, title, venue = [*blocks, "", ""][:3]
    years = re.findall(r"(?<![\d./:–-])(?:1[5-9]|20)\d\d(?![\d–-]|\.\d)", f"{venue} {byline}")
    return reference(
        title=title,
        authors=_printed_names(byline) if title else (),
        date=years[-1] if years else raw,
        venue=re.sub(r"^In:? |(?:,|\.$).*", "", venue),
        doi=item.replace("\\_", "_"),
        raw=raw,
    )


def _printed_names(byline: str) -> list[str]:
    names: list[str] = []
    byline = re.sub(r"\(?\d{4}.*| et al\b.*", "", byline)
    for part in filter(None, (p.strip() for p in re.split(r"[,;]| and | & ", byline))):
        if names and re.fullmatch(r"(?:[^\W\d]\.[ -]?)+:?", part):  # "Smith, J. A."
            names[-1] = f"{part} {names[-1]}"
        else:
            names.append(part.removesuffix("."))
    return names
