"""From a paragraph's links to the works that each run of markers cites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from citeaudit.core.papers import markers
from citeaudit.core.papers.document import LINK, Document
from citeaudit.core.papers.names import hide_names_before_markers
from citeaudit.core.papers.records import Reference

MAX_RANGE = 200

_DASH = "(?:--?|[–—−‐])"
_NUMBERS = re.compile(rf"[\s(\[]*\d{{1,3}}(?:\s*(?:[,;]|{_DASH})\s*\d{{1,3}})*[\s)\],;.–-]*")
_RANGE = re.compile(rf"({markers.TOKEN})(?=\]? ?{_DASH} ?\[?({markers.TOKEN}))")


@dataclass
class Citation:
    """One marker, or several together."""

    works: list[Reference] = field(default_factory=list)
    linked: int = 0
    unlinked: int = 0

    def add(self, other: "Citation") -> None:
        self.works += other.works
        self.linked += other.linked
        self.unlinked += other.unlinked


@dataclass
class _Marker(Citation):
    numbers: list[int] = field(default_factory=list)  # as printed
    position: int | None = None  # of its last work in the bibliography


class CitationFinder:
    def __init__(self, document: Document) -> None:
        self._entries = [
            list(document.parts.get(key, {key: work}).values())
            for key, work in document.bibliography.items()
        ]
        self._positions = {key: position for position, key in enumerate(document.bibliography)}
        self._parts = {
            key: work
            for parts in document.parts.values()
            for key, work in parts.items()
            if key not in self._positions
        }
        printed = [text for p in document.paragraphs for _, text in LINK.findall(p.text)]
        # In an author-year paper, [1, 5] is an interval.
        self._is_numbered = 2 * sum(bool(_numbers(text)) for text in printed) > len(printed)

    def find(self, text: str) -> tuple[str, list[Citation]]:
        """The text with placeholders, and what each of them cites."""
        found: dict[str, _Marker] = {}

        def token(marker: _Marker) -> str:
            character = chr(markers.FIRST_TOKEN + len(found))
            found[character] = marker
            return character

        def replace(link: re.Match[str]) -> str:
            keys, printed = link[1].split(), link[2]
            if not keys and printed and not re.search(r"\d|et al", printed):
                return printed  # taken for a marker by mistake
            if not keys and not self._is_numbered and _numbers(printed):
                return printed if "[" in printed else ""  # an interval, or a footnote's number
            before, after = _surroundings(printed)
            return before + token(self._marker(keys, printed)) + after

        text = LINK.sub(replace, text)
        for first, last in _RANGE.findall(text):
            self._fill_range(found[first], found[last])
        text = markers.mark(text, lambda: token(_Marker(unlinked=1)), numbered=self._is_numbered)
        if works := [work for marker in found.values() for work in marker.works]:
            text = hide_names_before_markers(text, works)
        text = markers.without_stray_brackets(markers.join_runs(text), beside_tokens=True)
        return markers.with_placeholders(text), list(_runs(text, found))

    def _marker(self, keys: list[str], printed: str) -> _Marker:
        positions = [self._positions[key] for key in keys if key in self._positions]
        parts = [self._parts[key] for key in keys if key in self._parts]
        marker = _Marker(linked=len(positions) + len(parts), numbers=_numbers(printed))
        if len(positions) == 1 and len(marker.numbers) > 1:  # "3–7", linked to its first work
            positions = [positions[0] + number - marker.numbers[0] for number in marker.numbers]
        positions = [position for position in positions if 0 <= position < len(self._entries)]
        marker.works = [work for position in positions for work in self._entries[position]] + parts
        marker.position = positions[-1] if positions else None
        marker.unlinked = max(len(keys), len(marker.numbers), 1) - len(positions) - len(parts)
        return marker

    def _fill_range(self, first: _Marker, last: _Marker) -> None:
        """Add the works that "[3]–[7]" implies, if the bibliography is numbered as printed."""
        if not first.numbers or not last.numbers:
            return
        steps = last.numbers[-1] - first.numbers[-1]
        if not 1 < steps <= MAX_RANGE:
            return
        if first.position is not None and last.position == first.position + steps:
            for works in self._entries[first.position + 1 : last.position]:
                first.works += works
        else:
            first.unlinked += steps - 1


def _runs(text: str, found: dict[str, _Marker]) -> Iterator[Citation]:
    for run in markers.RUN.findall(text):
        citation = Citation()
        for token in run.replace(markers.MENTION, ""):
            citation.add(found[token])
        yield citation


def _numbers(printed: str) -> list[int]:
    if not _NUMBERS.fullmatch(printed):
        return []
    numbers: list[int] = []
    for first, last in re.findall(rf"(\d+)(?:\s*{_DASH}\s*(\d+))?", printed):
        numbers += range(int(first), max(int(first), int(last or 0)) + 1)
    return numbers[:MAX_RANGE]


def _surroundings(printed: str) -> tuple[str, str]:
    """What a link swallowed of the sentence: half a pair of brackets, a separator, a word."""
    swallowed = re.match(r"([^\d(\[]{1,80})\((?=[^\W\d])", printed)
    unpaired = re.sub(r"[(\[][^()\[\]]*[)\]]", "", printed)
    opening = "".join(re.findall(r"[(\[]", unpaired))
    closing = "".join(re.findall(r"[)\]]", unpaired))
    separator = re.search(r"(?:[,;–-]|(?<=[\d)\]])\.)?\s?$", printed)
    lead = swallowed[1] if swallowed else " " * printed.startswith(" ")
    return lead + opening, closing + (separator[0] if separator else "")
