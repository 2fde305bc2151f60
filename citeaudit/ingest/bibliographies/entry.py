"""One entry of a bibliography, whatever the file's format."""

from dataclasses import dataclass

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


def unread(key: str, text: str, problem: str) -> Entry:
    return Entry(key, Reference(raw=one_line(printable(text))[:_MAX_QUOTED] or None), problem)


def entry_of(key: str, work: Reference, text: str = "") -> Entry:
    if work.title or work.doi or work.raw:
        return Entry(key, work)
    return unread(key, text, "it has neither a title nor a DOI")


def from_fields(
    key: str, text: str, *, title: str, authors: list[str], date: str, venue: str, doi: str
) -> Entry:
    """From a reference manager's fields. `doi` may hold links too, and `text` is all of it."""
    work = reference(title=clean_text(title), authors=authors, date=date, venue=clean_text(venue))
    dois = dois_in(doi, with_arxiv=not work.title)
    return entry_of(key, work.model_copy(update={"doi": next(iter(dois), None)}), text)
