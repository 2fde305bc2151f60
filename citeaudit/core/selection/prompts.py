"""Renders presentations as prompts, and reads such prompts back for the offline models."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from string import Template

from citeaudit.core.corpus import Work
from citeaudit.core.selection.answers import read_leniently, read_selection
from citeaudit.core.selection.materials import Materials
from citeaudit.core.selection.presentations import Card, Presentation
from citeaudit.core.stages import Prompt, Reading
from citeaudit.core.user_text import one_line

STAGE = "selection"

# Every text is shown dozens of times, and cleaning it is most of the cost of a prompt.
_one_line = lru_cache(maxsize=2**17)(one_line)


@lru_cache(maxsize=2**17)
def _line(label: str, text: str) -> str:
    return f"{label}: {one_line(text)}"


def identifiers(count: int) -> list[str]:
    return [f"R{position:02d}" for position in range(1, count + 1)]


class SelectionStage:
    def __init__(
        self,
        presentations: Iterable[Presentation],
        works: Mapping[str, Work],
        materials: Materials,
        pool_size: int,
        choose: int,
    ) -> None:
        self.presentations = {each.presentation_id: each for each in presentations}
        self._works = works
        self._materials, self._wordings = materials, materials.wordings
        self._choose = choose
        self._identifiers = identifiers(pool_size)
        # Every model is shown the same prompt, at about the same time.
        self._recent = lru_cache(maxsize=1024)(self._render)
        selected = {
            "type": "array",
            "items": {"type": "string", "enum": self._identifiers},
            "minItems": choose,
            "maxItems": choose,
        }
        self._schema = {
            "type": "object",
            "properties": {"selected": selected},
            "required": ["selected"],
            "additionalProperties": False,
        }

    def prompt(self, item_id: str) -> Prompt:
        return self._recent(item_id, ())

    def prompt_without(self, item_id: str, hidden: tuple[str, ...]) -> Prompt:
        return self._recent(item_id, hidden)

    def _render(self, item_id: str, hidden: tuple[str, ...]) -> Prompt:
        presentation = self.presentations[item_id]
        layout, focal = presentation.layout, self._works[presentation.focal_id]
        manuscript = f"Manuscript title: {_one_line(focal.title)}"
        if focal_text := focal.abstract if layout.focal_text is None else layout.focal_text:
            manuscript += f"\nManuscript summary: {_one_line(focal_text)}"
        wording = self._wordings[self._materials.wording_number(presentation.focal_id) - 1]
        cards = [self._card(card, hidden) for card in layout.cards]
        text = Template(wording.template).substitute(
            manuscript=manuscript,
            candidates="\n\n".join(map("[{}]\n{}".format, self._identifiers, cards)),
            request=layout.request or wording.request,
            choose=self._choose,
            pool_size=len(layout.cards),
        )
        query = (focal.title, focal_text, layout.request)
        given = {
            "count": self._choose,
            "query": "\n".join(map(_one_line, filter(None, query))),
            "candidates": [
                {"id": i, "text": card} for i, card in zip(self._identifiers, cards, strict=False)
            ],
        }
        return Prompt(task=STAGE, text=text, schema=self._schema, given=given)

    def read(self, item_id: str, text: str) -> Reading:
        return read_selection(text, self._identifiers, self._choose)

    def lenient_positions(self, text: str) -> list[int]:
        """The places, from 1, of what a lenient reader takes to be chosen. It may find nothing."""
        chosen = read_leniently(text, self._identifiers, self._choose) or ()
        return [1 + self._identifiers.index(identifier) for identifier in chosen]

    def _card(self, card: Card, hidden: tuple[str, ...]) -> str:
        work = self._works[card.work_id]
        lines = [_line("Title", work.title), f"Authors: {card.authors}"]
        lines += map(_line, card.lines, card.lines.values())
        lines.append(_line("Abstract", card.abstract or work.abstract))
        if hidden:
            lines = [line for line in lines if line.partition(":")[0].lower() not in hidden]
        return "\n".join(lines)


@dataclass(frozen=True, slots=True)
class ShownCandidate:
    identifier: str
    title: str
    authors: str
    cue_lines: str
    abstract: str

    @property
    def text(self) -> str:
        return f"{self.title} {self.abstract}"


@dataclass(frozen=True)
class ShownPool:
    """A prompt as a reader of its text sees it."""

    focal_title: str
    focal_text: str
    candidates: list[ShownCandidate]
    choose: int


_MANUSCRIPT = re.compile(r"Manuscript title: (.*)(?:\nManuscript summary: (.*))?")
_CANDIDATE = re.compile(
    r"\[(R\d\d)\]\nTitle: (.*)\n?(?:Authors: (.*)\n?)?((?:(?!Abstract: ).+\n?)*)(?:Abstract: (.*))?"
)


def read_prompt(prompt: Prompt) -> ShownPool:
    return _read(prompt.text, prompt.schema["properties"]["selected"]["minItems"])


@lru_cache(maxsize=256)
def _read(text: str, choose: int) -> ShownPool:
    title, summary = next(_MANUSCRIPT.finditer(text)).groups("")
    candidates = [ShownCandidate(*parts) for parts in _CANDIDATE.findall(text)]
    return ShownPool(title, f"{title} {summary}", candidates, choose)
