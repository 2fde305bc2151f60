"""One entry of a bibliography, whatever the file's format."""

import re
from dataclasses import dataclass

from citeaudit.core.citations import index_ids_in, reference_to
from citeaudit.core.comparing.titles import is_distinctive
from citeaudit.core.papers.document import one_line, printable, reference
from citeaudit.core.papers.printed import dois_in
from citeaudit.core.papers.records import Reference
from citeaudit.core.titles import clean_text

_MAX_QUOTED = 500  # characters of an entry that cannot be read


@dataclass(frozen=True)
class Entry:
    key: str  # the file's own, or else where the entry stands
    reference: Reference  # where it has `raw`, its other fields are guesses from that
    problem: str | None = None  # why it could not be read
    identifiers: tuple[str, ...] = ()  # all that stand with it, even if `reference` uses none


def identifiers_in(text: str) -> list[str]:
    """DOIs, arXiv's numbers as DOIs, and then the ids of PubMed and OpenAlex."""
    text = re.sub(r"[,;](?=10\.\d{4}|https?:)", " ", text.replace("\\_", "_"))
    return [*dois_in(text), *index_ids_in(text)]


def identified(key: str, identifier: str) -> Entry:
    return Entry(key, reference_to(identifier), identifiers=(identifier,))


def read_link(key: str, url: str, title: str | None) -> Entry:
    """A page that a tool cites. Its title is often cut short, so an identifier goes first."""
    if identifiers := identifiers_in(url):
        return identified(key, identifiers[0])
    name = re.sub(r"^\[PDF\] | (?:\||[-–]) [^|–-]{1,40}$", "", clean_text(title or ""))
    if not is_distinctive(name):
        return unread(key, url, "its address holds no identifier")
    return Entry(key, reference(title=name))


def unread(key: str, text: str, problem: str) -> Entry:
    return Entry(key, Reference(raw=one_line(printable(text))[:_MAX_QUOTED] or None), problem)


def entry_of(key: str, work: Reference, text: str = "") -> Entry:
    if work.title or work.doi or work.raw:
        return Entry(key, work, identifiers=tuple(identifiers_in(text)))
    return unread(key, text, "it has neither a title nor a DOI")


def from_fields(
    key: str, text: str, *, title: str, authors: list[str], date: str, venue: str, doi: str
) -> Entry:
    """From a reference manager's fields. `doi` may hold links too, and `text` is all of it."""
    work = reference(title=clean_text(title), authors=authors, date=date, venue=clean_text(venue))
    return entry_of(key, linked(work, doi), text)


def linked(work: Reference, links: str) -> Reference:
    """A title and authors find the published version, so they go before any link but a DOI."""
    is_named = bool(work.title and work.authors)
    if dois := dois_in(links, with_arxiv=False) or dois_in(links, with_arxiv=not is_named):
        return work.model_copy(update={"doi": dois[0]})
    if is_named or work.doi or not (ids := index_ids_in(links)):
        return work
    return work.model_copy(update={"raw": reference_to(ids[0]).raw, "authors": ()})
