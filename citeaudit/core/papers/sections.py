"""Headings: how they nest where a source lists them flat, and their standard kind."""

import re

from citeaudit.core.papers.records import SectionKind

# Matched against letters alone, since PDF extraction gives "RE SULTS". The first match counts.
_KINDS: dict[SectionKind, str] = {
    "introduction": "^introduction|^motivation",
    "related_work": "related(work|research|literature|stud)|(prior|previous)(work|research|stud)"
    "|^background|literaturereview|^preliminar",
    "conclusion": "^conclu|^summary($|and)|^future|^outlook",
    "results": "result|findings",
    "discussion": "discussion|limitation",
    "methods": "method|^materials|^experimental(procedure|section)",
    "experiments": "experiment|evaluation|ablation|^analysis|erroranalysis",
}
_LIKELY_METHODS = re.compile("model|approach|architecture|framework|algorithm|^data|training")
_MAIN_HEADING = re.compile(
    "(introduction|background|relatedworks?|(materi[ae]ls?and)?method(s|ology)?|experiments"
    "|results|discussion|conclusions?|limitations|appendix)(and[a-z]+)?"
)
_BACK_MATTER = re.compile(
    "acknowledge?ments?|funding|references|authors?contributions?|competinginterests?"
    "|conflicts?ofinterests?(statement)?"
)


def section_kind(headings: tuple[str, ...]) -> SectionKind:
    """The kind of the outermost heading that has one."""
    for heading in map(_letters, headings):
        for kind, pattern in _KINDS.items():
            if re.search(pattern, heading):
                return kind
        if _LIKELY_METHODS.search(heading):
            return "methods"
    return "other"


def is_back_matter(headings: tuple[str, ...]) -> bool:
    return any(_BACK_MATTER.fullmatch(_letters(heading)) for heading in headings[-1:])


class Outline:
    """Follows a flat list of headings and knows which ones enclose the current place."""

    def __init__(self) -> None:
        self._open: dict[int, str] = {}
        self._known_level = 0
        self._main_number = ""

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(self._open.values())

    def enter(self, heading: str, level: int) -> None:
        self._open = {depth: text for depth, text in self._open.items() if depth < level}
        self._open[level] = heading

    def enter_numbered(self, heading: str, number: str) -> None:
        """Without a number, a heading is a main one or else falls under the last known one."""
        if parts := re.findall(r"\w+", number):
            if parts[0] != self._main_number:  # "4.1" may come with no "4" before it
                self._open = {}
            self._main_number, self._known_level = parts[0], len(parts)
            self.enter(heading, len(parts))
        elif _MAIN_HEADING.fullmatch(_letters(heading)) and not self._main_number:
            self._known_level = 1
            self.enter(heading, 1)
        elif heading:
            self.enter(heading, self._known_level + 1)


def _letters(heading: str) -> str:
    unnumbered = re.sub(r"^[IVX]+\. ", "", heading)
    return re.sub("[^a-z]", "", unnumbered.lower())
