"""The cited entries of a LaTeX bibliography: `.bib`, or `.bbl` from BibTeX or Biber."""

import logging
import re
from collections.abc import Callable

import regex
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry

from citeaudit.core.papers.document import one_line, reference
from citeaudit.core.papers.records import Reference
from citeaudit.ingest.papers.tex_source import Cursor

ToText = Callable[[str], str]

_BLOCK = re.compile(r"^[ \t]*@[ \t]*(\w+)\s*[{(]\s*([^\s,=]*)", re.MULTILINE)
_BIBER_NAME = re.compile(r"family=(?=\{)")
# Pieces in braces, in quotes or bare, joined by "#", and perhaps a comment after them.
_VALUE = regex.compile(
    r"""
    (?: (?<piece> (?<group> \{ (?: \\[{}] | [^{}] | (?&group) )*+ \} )
                | " (?: \\[{}"] | [^"{] | (?&group) )*+ "
                | [^"\#%{}=]++ )
        \s*+ (?: \# \s*+ | (?: %.*+ \s*+ )*+ \Z ) )*+
    """,
    regex.VERBOSE,
)
_STRAY_FIELD = re.compile(r"[\s,]*\w+\s*=")

logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # we count broken entries ourselves


class _BrokenEntryError(Exception):
    pass


def read_bib(text: str, keys: set[str], to_text: ToText) -> tuple[dict[str, Reference], set[str]]:
    """The cited works, and the keys of those whose entries are broken.

    Only cited entries are parsed: authors ship the whole ACL Anthology as one `.bib`.
    """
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
        expanded = (abbreviations.get(piece.lower(), piece) for piece in _pieces(written))
        pieces = (piece for value in expanded for piece in _pieces(value))
        return "".join(piece[1:-1] if piece.startswith(("{", '"')) else piece for piece in pieces)

    def fields(key: str) -> dict[str, str]:
        written = _fields(blocks[key.lower()]) if key.lower() in blocks else {}
        return {name: value_of(value) for name, value in written.items()}

    works, broken = {}, set()
    for key in sorted(keys):
        try:
            if entry := fields(key):
                parent = fields(entry["crossref"]) if "crossref" in entry else {}
                works[key] = _reference(parent | entry, to_text)
        except _BrokenEntryError:
            broken.add(key)
    return works, broken


def _fields(block: str) -> dict[str, str]:
    first, *rest = parse_string(re.sub(r"(?m)^[ \t]*%.*", "", block), parse_stack=[]).blocks
    # An entry that repeats a field counts as failed, though BibTeX accepts it.
    entry = getattr(first, "ignore_error_block", first)
    closed_early = rest and _STRAY_FIELD.match(rest[0].raw or "")
    if not isinstance(entry, Entry) or closed_early:
        raise _BrokenEntryError
    # A comment at the end of a line becomes part of the next field's name.
    return {f.key.rpartition("\n")[2].strip().lower(): f.value for f in reversed(entry.fields)}


def _pieces(value: str) -> list[str]:
    """After a missing comma, the parser takes the next field for part of the value."""
    if not (found := _VALUE.fullmatch(value)):
        raise _BrokenEntryError
    return [piece.strip() for piece in found.captures("piece")]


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
