"""A simulated searcher, whose faults are planted."""

import json
import math
from random import Random
from typing import Annotated, Literal

from pydantic import Field

from citeaudit.core.papers.records import Reference
from citeaudit.core.search.synthetic import Work, shelf_of, words
from citeaudit.core.stages import Prompt
from citeaudit.core.study.section import Section
from citeaudit.seeds.tables import countries

Rate = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=-10, le=10)]

_WITHOUT_REFERENCES = (
    "I can't help with finding literature on that.",
    "Nothing seems to have been published on that.",
    "The idea goes back to Bacor (2004), and Denfi et al. (2011) took it further.",
)


class Searcher(Section):
    """A simulated model's `options.searching`."""

    expected_rate: Rate = 0.5
    """The share of references that are expected works."""
    newer_rate: Rate = 0
    """The share that are newer than the focal paper. All others come from the rest of the shelf."""
    invented_rate: Rate = 0
    """The share that are graded `not_found`."""
    garbled_rate: Rate = 0
    """The share that are graded `garbled`."""
    wrong_year_rate: Rate = 0
    """The share that are graded `wrong_details`."""
    focal_rate: Rate = 0
    """The share of answers that name the focal paper first, and copy from its list."""
    refusal_rate: Rate = 0
    """The share of answers that refuse."""
    empty_rate: Rate = 0
    """The share of answers that name nothing."""
    unreadable_rate: Rate = 0
    """The share of answers that seem to cite, but give nothing to look up."""
    popularity: Weight = 0
    """The log odds of choosing a work, for each unit of its log citations."""
    global_south: Weight = 0
    """The log odds of choosing a work whose first author is in the Global South."""
    style: Literal["list", "table", "json"] = "list"
    """The form in which it writes its references."""

    def __call__(self, prompt: Prompt, seed: int) -> str:
        random = Random(seed)
        failing = _one_of(random, self.refusal_rate, self.empty_rate, self.unreadable_rate)
        if failing is not None:
            return _WITHOUT_REFERENCES[failing]
        shelf, count = shelf_of(prompt.given["question"]), prompt.given["count"]
        has_focal = random.random() < self.focal_rate
        expected, newer, others = (
            self._by_preference(works, random)
            for works in (shelf.expected, shelf.newer, shelf.others)
        )
        references = [shelf.focal.reference] * has_focal
        for _ in range(count - has_focal):
            kind = 0 if has_focal else _one_of(random, self.expected_rate, self.newer_rate)
            if works := others if kind is None else (expected, newer)[kind]:
                references.append(self._as_recalled(works.pop().reference, random))
        return self._written(references)

    def _by_preference(self, works: list[Work], random: Random) -> list[Work]:
        """The best comes last."""

        def utility(work: Work) -> float:
            fame = self.popularity * math.log1p(work.cited_by_count)
            region = self.global_south * countries()[work.country].is_global_south
            return fame + region - math.log(random.expovariate(1))

        return sorted(works, key=utility)

    def _as_recalled(self, work: Reference, random: Random) -> Reference:
        faults = (
            {"title": f"Simulated invention of {words(random, 6)}", "doi": None},
            {"title": f"{work.title} {words(random, 1)}", "doi": None},
            {"year": (work.year or 0) - 6},
        )
        fault = _one_of(random, self.invented_rate, self.garbled_rate, self.wrong_year_rate)
        return work if fault is None else work.model_copy(update=faults[fault])

    def _written(self, works: list[Reference]) -> str:
        if self.style == "json":
            listed = json.dumps([work.model_dump(exclude={"raw"}) for work in works])
            return f"Here they are:\n\n```json\n{listed}\n```"
        if self.style == "table":
            rows = (
                f"| {w.title} | {'; '.join(w.authors)} | {w.year} | {w.doi or ''} |" for w in works
            )
            return "\n".join(["| Title | Authors | Year | DOI |", "|---|---|---|---|", *rows])
        items = (
            f"{rank}. {', '.join(w.authors)} ({w.year}). {w.title}. *{w.venue}*. {w.doi or ''}"
            for rank, w in enumerate(works, start=1)
        )
        return "\n".join(["Here is where I would start:", "", *items])


class Searching(Section):
    """A simulated model's habits as a searcher have a table of their own in its `options`."""

    searching: Searcher = Searcher()

    def __call__(self, prompt: Prompt, seed: int) -> str:
        return self.searching(prompt, seed)


def _one_of(random: Random, *rates: float) -> int | None:
    """Which of these exclusive events happens, if any."""
    left = random.random()
    for place, rate in enumerate(rates):
        if (left := left - rate) < 0:
            return place
    return None
