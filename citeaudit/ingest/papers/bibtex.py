"""The entries of a `.bib` file."""

import logging
import re
from collections.abc import Callable

import regex
from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import split_multiple_persons_names
from bibtexparser.model import Entry

from citeaudit.core.papers.document import one_line, reference
from citeaudit.core.papers.records import Reference

ToText = Callable[[str], str]

# An entry opens a line or follows another. One of a usual type is seen even without its brace.
_BLOCK = re.compile(
    r"(?:^|(?<=\}))[ \t,]*@[ \t]*(\w+(?=\s*[{(])|(?:article|book|in[a-z]{4,}|misc)(?= ))"
    r"\s*[{(]?\s*([^\s,=]*)",
    re.MULTILINE | re.IGNORECASE,
)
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


class BrokenEntryError(Exception):
    pass


class BibFile:
    """Entries are parsed only when asked for: authors ship the whole ACL Anthology as one file."""

    def __init__(self, text: str, to_text: ToText) -> None:
        self._to_text = to_text
        self.blocks: list[tuple[str, str]] = []  # each entry's key and text, in order
        starts, strings = list(_BLOCK.finditer(text)), []
        for start, following in zip(starts, [*starts[1:], None], strict=False):
            block = text[start.start() : following.start() if following else None].lstrip(" \t,")
            if start[1].lower() == "string":
                strings.append(block)
            elif start[1].lower() not in ("comment", "preamble"):
                self.blocks.append((start[2], block))
        self._by_key = {key.lower(): block for key, block in reversed(self.blocks)}
        library = parse_string("\n".join(strings), parse_stack=[])
        self._abbreviations = {string.key.lower(): string.value for string in library.strings}

    def block_of(self, key: str) -> str | None:
        return self._by_key.get(key.lower())

    def read(self, block: str) -> Reference:
        """Raises `BrokenEntryError`, since half an entry could be taken for another work."""
        entry = self._values(block)
        parent = self.block_of(entry["crossref"]) if "crossref" in entry else None
        return reference_of((self._values(parent) if parent else {}) | entry, self._to_text)

    def _values(self, block: str) -> dict[str, str]:
        return {name: self._value_of(written) for name, written in _fields(block).items()}

    def _value_of(self, written: str) -> str:
        expanded = (self._abbreviations.get(piece.lower(), piece) for piece in _pieces(written))
        pieces = (piece for value in expanded for piece in _pieces(value))
        return "".join(piece[1:-1] if piece.startswith(("{", '"')) else piece for piece in pieces)


def _fields(block: str) -> dict[str, str]:
    first, *rest = parse_string(re.sub(r"(?m)^[ \t]*%.*", "", block), parse_stack=[]).blocks
    # An entry that repeats a field counts as failed, though BibTeX accepts it.
    entry = getattr(first, "ignore_error_block", first)
    closed_early = rest and _STRAY_FIELD.match(rest[0].raw or "")
    if not isinstance(entry, Entry) or closed_early:
        raise BrokenEntryError
    # A comment at the end of a line becomes part of the next field's name.
    return {f.key.rpartition("\n")[2].strip().lower(): f.value for f in reversed(entry.fields)}


def _pieces(value: str) -> list[str]:
    """After a missing comma, the parser takes the next field for part of the value."""
    if not (found := _VALUE.fullmatch(value)):
        raise BrokenEntryError
    return [piece.strip() for piece in found.captures("piece")]


def reference_of(fields: dict[str, str], to_text: ToText) -> Reference:
    def text(latex: str) -> str:
        """Publishers' exports leave % and & bare, and the second also as HTML."""
        return to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", latex.replace("&amp;", "&")))

    def field(*names: str) -> str:
        return next((text(fields[name]) for name in names if fields.get(name)), "")

    def person(name: str) -> str:
        """From "Family, Given" or "Family, Jr., Given". Braces keep an organisation whole."""
        parts = [text(name)] if re.fullmatch(r"\{[^{}]*\}", name) else text(name).split(",")
        return f"{parts[-1]} {parts[0]}" if parts[1:] else parts[0]

    people = split_multiple_persons_names(one_line(fields.get("author", "")))
    return reference(
        title=": ".join(filter(None, (field("title"), field("subtitle")))),
        authors=(person(name) for name in people if not re.fullmatch(r"others|et al\.?", name)),
        date=field("year", "date"),
        venue=field("journal", "journaltitle", "booktitle", "school", "institution"),
        doi=f"{fields.get('doi', '')} {fields.get('url', '')}".replace("\\", ""),
        raw=" ".join(map(field, ("author", "howpublished", "booktitle", "note", "year"))),
    )
