"""Answer every lookup in one pass over files of OpenAlex records.

The references are indexed, not the records, so memory does not grow with the files. Each record
costs a few probes of that index, and is compared only with the references that they turn up.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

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
from citeaudit.core.errors import BadInputError
from citeaudit.core.matching import Key
from citeaudit.core.resolution import CitedWork, Lookup
from citeaudit.core.titles import folded_words, plain_title
from citeaudit.core.user_files import JsonBlock
from citeaudit.ingest.openalex import records
from citeaudit.ingest.openalex.files import Place, map_blocks, read_places, records_in, version_of
from citeaudit.ingest.openalex.records import Json
from citeaudit.references.works import cited_work, dois_of, index_ids_of, lookup_of

END_LETTERS = 5  # of a skeleton; a near title must begin or end as the record's does
MIN_SKELETON_SIMILARITY = 70

# A title's skeleton is its letters and digits, less those of "a", "an", "and" and "the". It stays
# the same however the title is spaced or punctuated, and whichever articles it has.
_MARKS, _MARKUP = b":?.,([]", b"&<\\"
_DROPPED = bytes(c for c in range(128) if not (chr(c).isalnum() or c in _MARKS + _MARKUP))
_DROPPED += b"andtheANDTHE"
_FOLDING = bytes.maketrans(_MARKS + _MARKUP, b" " * len(_MARKS) + b"&" * len(_MARKUP)).lower()
_AMPERSAND = ord("&")
_PART_MARK = re.compile(r"[:?.,(\[\]—]| [-–] ")
_UNFOLDED = re.compile(r"[^\W\x00-\x7f]|[–—]")


def search_files(path: Path, asked: Mapping[Key, Citation]) -> Iterator[Lookup]:
    """A lookup for each key of the kinds `doi`, `id`, `title` and `near`."""
    hits: dict[Key, set[str]] = defaultdict(set)
    latest: dict[str, tuple[str, CitedWork | Place]] = {}
    for part, found, ids, versions, lines in map_blocks(path, _Index(asked).search):
        for place in _of_interest(ids, found, latest):
            work_id, version = ids[place], versions[place]
            keys, work = found.get(place, ((), (part, lines[place])))
            for key in keys:
                hits[key].add(work_id)
            if version > latest[work_id][0] if work_id in latest else keys:
                latest[work_id] = version, work
    works = {i: each for i, (_, each) in latest.items() if isinstance(each, CitedWork)}
    # A later version of a work counts, even if it answers no lookup itself.
    retitled = {i: each for i, (_, each) in latest.items() if not isinstance(each, CitedWork)}
    works |= read_places(retitled, cited_work)
    for key in asked:
        yield lookup_of(*key, path.name, [works[work_id] for work_id in hits.get(key, ())])


def _of_interest(ids: list[str], found: Mapping[int, object], earlier: Container[str]) -> list[int]:
    answering = {ids[place] for place in found}
    return [place for place, each in enumerate(ids) if each in earlier or each in answering]


class _Searched(NamedTuple):
    """A block of records. `found` is by a record's place in the lists."""

    part: Path
    found: dict[int, tuple[Sequence[Key], CitedWork]]
    ids: list[str]
    versions: list[str]
    lines: list[int]


class _Index:
    def __init__(self, asked: Mapping[Key, Citation]) -> None:
        self._asked = asked
        self._by_doi: dict[str, list[Key]] = defaultdict(list)
        self._by_id: dict[str, Key] = {}
        self._by_skeleton: dict[bytes, set[Key]] = defaultdict(set)
        self._by_author_and_end: dict[str, dict[bytes, list[tuple[bytes, Key]]]] = defaultdict(dict)
        for key, citation in asked.items():
            kind, query = key
            if kind == "doi":
                self._by_doi[without_version(query)].append(key)
            elif kind == "id":
                self._by_id[query] = key
            elif kind == "title":
                self._add_title(key, citation)
            else:
                self._add_near(key, citation)

    def search(self, block: JsonBlock) -> _Searched:
        searched = _, found, ids, versions, lines = _Searched(block.path, {}, [], [], [])
        for line, work_id, record in records_in(block):
            try:
                keys = self._keys_answered_by(record)
            except (AttributeError, KeyError, TypeError, ValueError):
                with records.reading(record):  # too slow to enter for every record
                    raise
            if keys:
                if record.keys().isdisjoint(["authorships", "publication_year"]):
                    raise BadInputError(
                        f"{block.path}: the record {work_id[:80]} has neither 'authorships' nor "
                        "'publication_year', so nothing could be checked against it. Give records "
                        "in OpenAlex's format."
                    )
                found[len(ids)] = keys, cited_work(record)
            ids.append(work_id)
            versions.append(version_of(record))
            lines.append(line)
        return searched

    def _keys_answered_by(self, record: Json) -> list[Key]:
        found: list[Key] = []
        for doi in dois_of(record):
            found += self._by_doi.get(doi, ())
        if self._by_id:
            found += [self._by_id[each] for each in index_ids_of(record) if each in self._by_id]
        title = record.get("title") or record.get("display_name") or ""
        parts = _skeletons(title)
        whole = b"".join(parts)
        # Without its subtitle, or without a label before it.
        for skeleton in (*accumulate(parts), *accumulate(parts[1:])) if parts[1:] else (whole,):
            if skeleton in self._by_skeleton:
                found += [key for key in self._by_skeleton[skeleton] if self._is_same(key, title)]
        if by_end := self._by_author_and_end.get(_lead_of(record)):
            for end in (parts[0][:END_LETTERS], whole[-END_LETTERS:]):
                for written, key in by_end.get(end, ()):
                    is_alike = ratio(written, whole) >= MIN_SKELETON_SIMILARITY
                    if (is_alike or written in whole or whole in written) and self._is_near(
                        key, title
                    ):
                        found.append(key)
        return found

    def _add_title(self, key: Key, citation: Citation) -> None:
        bare = bare_title(citation.title)
        for title in {citation.title, bare, *filter(is_distinctive, main_titles(bare))}:
            self._by_skeleton[b"".join(_skeletons(title))].add(key)

    def _add_near(self, key: Key, citation: Citation) -> None:
        parts = _skeletons(bare_title(citation.title))
        whole = b"".join(parts)
        ends = {(end, whole) for end in (parts[0][:END_LETTERS], whole[:END_LETTERS])}
        ends.add((whole[-END_LETTERS:], whole))
        for part in printed_parts(citation.reference.raw or ""):
            skeleton = b"".join(_skeletons(part))
            ends.add((skeleton[:END_LETTERS], skeleton))
        for name in citation.leading_names:
            by_end = self._by_author_and_end[name]
            for end, skeleton in ends:
                by_end.setdefault(end, []).append((skeleton, key))

    def _is_same(self, key: Key, title: str) -> bool:
        """A short main title, such as "Introduction", is left to the search by author."""
        written = self._asked[key].title
        alike = likeness(written, title, None)
        is_long = alike == Likeness.PART and is_distinctive(written) and is_distinctive(title)
        return alike == Likeness.SAME or is_long

    def _is_near(self, key: Key, title: str) -> bool:
        """The lookup by title has the same title already, unless too many works bear it."""
        citation = self._asked[key]
        alike = likeness(citation.title, title, citation.reference.raw)
        return not is_distinctive(title) if alike == Likeness.SAME else bool(alike)


def _skeletons(title: str) -> list[bytes]:
    """One for each part of the title. Most titles need none of the slow folding."""
    plain = title if title.isascii() else unicodedata.normalize("NFKD", title.replace("™", ""))
    if plain is title or not _UNFOLDED.search(plain):
        folded = plain.replace(" - ", ":").encode("ascii", "ignore").translate(_FOLDING, _DROPPED)
        if _AMPERSAND not in folded:
            return folded.split(b" ")
    parts = map(folded_words, _PART_MARK.split(plain_title(title)))
    return ["".join(words).encode().translate(None, _DROPPED) for words in parts]


def _lead_of(record: Json) -> str:
    """The family name of its first author."""
    for authorship in record.get("authorships") or ():
        written = (authorship.get("author") or {}).get("display_name") or ""
        last = written.rpartition(" ")[2]
        if last.isascii() and last.isalpha() and last.istitle() and last[1:] and "," not in written:
            return last.lower()
        name = name_of(records.author_name(authorship))
        return name.family if name else ""
    return ""
