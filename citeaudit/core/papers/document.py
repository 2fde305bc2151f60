"""What every reader makes of a paper: paragraphs whose text holds links to a bibliography."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from citeaudit.core.papers.records import PaperFormat, Reference, SkipReason

# Links ride inside strings, between private-use characters that `printable` keeps out of sources.
LINK = re.compile("\ue000([^\ue000-\ue002]*)\ue001([^\ue000-\ue002]*)\ue002")
KEYS = re.compile("(\ue000[^\ue001]*\ue001)")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff\ue000-\uf8ff\U000f0000-\U0010ffff]"
)
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"{}]+")
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")


class UnreadablePaperError(Exception):
    """This paper is skipped, and the others go on."""

    reason: SkipReason = "unreadable"


class PaperTooLargeError(UnreadablePaperError):
    reason = "too_large"


@dataclass(frozen=True)
class Paragraph:
    headings: tuple[str, ...]  # outermost first
    text: str


@dataclass
class Document:
    format: PaperFormat
    front: Reference  # the paper's own title, authors, year, venue and DOI
    abstract: str
    paragraphs: list[Paragraph]
    bibliography: dict[str, Reference]  # in printed order
    skipped: Counter[str] = field(default_factory=Counter)
    # The works of each entry that holds several, as (a), (b) and (c), by their own keys.
    parts: dict[str, dict[str, Reference]] = field(default_factory=dict)


def link(keys: Iterable[str], printed: str = "") -> str:
    """A citation marker. With no keys, it is one that the source could not link."""
    return f"\ue000{' '.join(keys)}\ue001{printable(printed)}\ue002"


def count_markers(text: str) -> int:
    return sum(len(keys.split()) or 1 for keys, _ in LINK.findall(text))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def reference(
    *,
    title: str = "",
    authors: Iterable[str] = (),
    date: str = "",
    venue: str = "",
    doi: str = "",
    raw: str = "",
) -> Reference:
    """A reference from fields as sources give them: blank, padded, or with more than was asked."""
    title, venue, raw = (one_line(printable(text)).strip(" ,;") for text in (title, venue, raw))
    year, found_doi = _YEAR.search(date), _DOI.search(printable(doi))
    return Reference(
        title=title.removesuffix(".") or None,
        authors=tuple(filter(None, (one_line(printable(name)) for name in authors))),
        year=int(year[0]) if year else None,
        venue=venue or None,
        doi=found_doi[0].rstrip(".,;").lower() if found_doi else None,
        raw=None if title else raw or None,
    )
