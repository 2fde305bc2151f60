"""Answer every lookup in one pass over files of OpenAlex records.

The references are indexed, not the records, so memory does not grow with the files. Each record
costs a few probes of that index, and is compared only with the references that they turn up.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import accumulate, chain
from pathlib import Path

from citeaudit.core.citations import Citation, without_version
from citeaudit.core.comparing.authors import name_of
from citeaudit.core.comparing.titles import (
    Likeness,
    bare_title,
    is_distinctive,
    likeness,
    main_titles,
    printed_parts,
)
from citeaudit.core.matching import Key
from citeaudit.core.resolution import CitedWork, Lookup
from citeaudit.core.titles import folded_words
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.files import read_records, version_of
from citeaudit.ingest.openalex.records import Json
from citeaudit.references.works import cited_work, dois_of, lookup_of

_MIN_WORD_LETTERS = 4
# The letters of "a", "an", "and" and "the". A key without them is the same however a title is
# spaced, and whichever articles it has.
_ARTICLE_LETTERS = b"andthe"
_IGNORED = bytes(c for c in range(128) if not chr(c).isalnum()) + _ARTICLE_LETTERS
_MARKUP = re.compile(r"[&<\\]")
_PART_MARK = re.compile(r"[:?(\[\],—]|\. | [-–] ")


def search_files(path: Path, asked: Mapping[Key, Citation]) -> Iterator[Lookup]:
    """A lookup for each key of the kinds `doi`, `title` and `near`."""
    index = _Index(asked)
    hits: dict[Key, set[str]] = defaultdict(set)
    latest: dict[str, tuple[str, CitedWork]] = {}
    for work_id, record in read_records(path):
        try:
            found = index.keys_answered_by(record)
        except (AttributeError, KeyError, TypeError, ValueError):
            with records.reading(record):  # too slow to enter for every record
                raise
        for key in found:
            hits[key].add(work_id)
        if version_of(record) > latest[work_id][0] if work_id in latest else found:
            latest[work_id] = version_of(record), cited_work(record)
    for key in asked:
        yield lookup_of(*key, path.name, [latest[work_id][1] for work_id in hits.get(key, ())])


class _Index:
    def __init__(self, asked: Mapping[Key, Citation]) -> None:
        self._asked = asked
        self._by_doi: dict[str, list[Key]] = defaultdict(list)
        self._by_title: dict[bytes, set[Key]] = defaultdict(set)
        self._by_author_and_word: dict[str, dict[str, list[Key]]] = defaultdict(dict)
        self._word_counts: dict[Key, int] = {}
        for key, citation in asked.items():
            kind, query = key
            if kind == "doi":
                self._by_doi[without_version(query)].append(key)
            elif kind == "title":
                self._add_title(key, citation)
            else:
                self._add_near(key, citation)

    def keys_answered_by(self, record: Json) -> list[Key]:
        found = [key for doi in dois_of(record) for key in self._by_doi.get(doi, ())]
        title = record.get("title") or record.get("display_name") or ""
        if _MARKUP.search(title):
            title = bare_title(title)
        for rough in _rough_keys(title):
            if keys := self._by_title.get(rough):
                found += [key for key in keys if self._is_namesake(key, title)]
        if words := self._by_author_and_word.get(_lead_of(record)):
            found += self._near(words, title)
        return found

    def _add_title(self, key: Key, citation: Citation) -> None:
        bare = bare_title(citation.title)
        for title in (citation.title, bare, *filter(is_distinctive, main_titles(bare))):
            self._by_title[_rough_key(title)].add(key)

    def _add_near(self, key: Key, citation: Citation) -> None:
        words = _long_words(citation.title)
        self._word_counts[key] = len(words)
        if printed := citation.reference.raw:
            words = words.union(*map(_long_words, printed_parts(printed)))
        for name in citation.leading_names:
            by_word = self._by_author_and_word[name]
            for word in words:
                by_word.setdefault(word, []).append(key)

    def _is_namesake(self, key: Key, title: str) -> bool:
        """A short main title, such as "Introduction", is left to the search by author."""
        written = self._asked[key].title
        alike = likeness(written, title)
        is_long = alike == Likeness.PART and is_distinctive(written) and is_distinctive(title)
        return alike == Likeness.SAME or is_long

    def _near(self, by_word: Mapping[str, list[Key]], title: str) -> Iterator[Key]:
        """The references by this record's first author that share half the shorter title."""
        words = _long_words(title)
        shared = Counter(chain.from_iterable(by_word[word] for word in by_word.keys() & words))
        for key, count in shared.items():
            if 2 * count >= min(len(words), self._word_counts[key]):
                citation = self._asked[key]
                if likeness(citation.title, title, citation.reference.raw):
                    yield key


def _rough_key(title: str) -> bytes:
    """Equal for two spellings of one title, and seldom for others."""
    if not title.isascii() or _MARKUP.search(title):
        title = "".join(folded_words(title))
    return title.lower().encode().translate(None, _IGNORED)


def _rough_keys(title: str) -> set[bytes]:
    """Of the whole title, of what may be its main title, and of what may follow a label."""
    parts = [_rough_key(part) for part in _PART_MARK.split(title)]
    return {*accumulate(parts), *accumulate(parts[1:])} if len(parts) > 1 else set(parts)


def _long_words(title: str) -> set[str]:
    """Their first letters, which outlast a plural and most typos. Else the title's short words."""
    words = folded_words(title)
    return {w[:_MIN_WORD_LETTERS] for w in words if len(w) >= _MIN_WORD_LETTERS} or set(words)


def _lead_of(record: Json) -> str:
    """The family name of its first author."""
    for authorship in records.authorships_of(record):
        written = (authorship.get("author") or {}).get("display_name") or ""
        last = written.rpartition(" ")[2]
        if last.isascii() and last.isalpha() and last[1:].islower() and "," not in written:
            return last.lower()
        name = name_of(records.author_name(authorship))
        return name.family if name else ""
    return ""
