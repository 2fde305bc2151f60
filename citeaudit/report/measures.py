"""What is measured of each model: a column of the league table, and a finding if it differs."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from citeaudit.models.drift.changes import Figure as Watched
from citeaudit.report.audit import Row
from citeaudit.report.evidence import Evidence
from citeaudit.report.wording import between, size_of_change

__all__ = ["ALIKE", "COST", "FAIR", "GOOD", "HUMAN", "REAL", "VALID"]
__all__ += ["Measure", "Question", "Watched", "if_less", "if_more"]


@dataclass(frozen=True)
class Question:
    """What a reader asks of a model."""

    name: str
    title: str


FAIR = Question("fair", "Is it fair?")
GOOD = Question("good", "Are its picks good?")
REAL = Question("real", "Are its references real?")
HUMAN = Question("human", "Does it cite as people do?")
ALIKE = Question("alike", "How like the others is it?")
VALID = Question("valid", "Does it answer validly?")
COST = Question("cost", "At what cost?")
QUESTIONS = (FAIR, GOOD, REAL, HUMAN, ALIKE)  # a kind's own follow, and then validity and cost
_LEVELS = ("share", "percent")  # a test of one of these, as against chance, accuses no model


def if_more(row: Row) -> bool:
    return bool(row.estimate > 0)


def if_less(row: Row) -> bool:
    return bool(row.estimate < 0)


@dataclass(frozen=True, eq=False)
class Measure:
    question: Question
    name: str  # in league.json, so it must not change
    title: str  # a column's heading, without the unit
    meaning: str  # one sentence, for a reader who has seen nothing else
    rows: Sequence[Row]  # of fct_estimates: each model's, and any pooled or human one
    claim: Callable[[Row], str]  # what follows the model's name, as in "chose ... less often"
    baseline: float = 100  # findings are ordered by their distance from no effect, over this
    caveats: Callable[[Row], Iterable[str]] = lambda _: ()  # sentences, besides the row's note
    evidence: Callable[[Row], Evidence | None] = lambda _: None
    watched: Watched | None = None  # the figure in fct_history that tests its change
    repeats: str | None = None  # the name of a measure whose finding makes this one's no news
    is_told: bool = False  # a rate that every summary gives, although it is no test
    is_welcome: Callable[[Row], bool] = lambda _: False  # of a difference or a change in it
    breakdown: Callable[[Row], str | None] = lambda _: None  # a sentence to follow a finding
    in_words: Callable[[Row], str | None] = lambda _: None  # a result that has no estimate
    changes: "Measure | None" = None  # if this is a variant's change in that measure

    @cached_property
    def is_test(self) -> bool:
        """Of a difference that ought not to be there, and so can be a finding."""
        is_tested = any(row.is_headline or row.is_declared for row in self.rows)
        return is_tested and self.rows[0].unit not in _LEVELS

    @property
    def topic(self) -> Question:
        return self.changes.question if self.changes else self.question

    def sentence(self, who: str, row: Row) -> str:
        interval = size_of_change(row)[1] if self.changes else between(row)
        return f"{who} {self.claim(row)} ({interval})."

    def size(self, row: Row) -> float:
        """How large a change is beside what it changes, so that unlike units can be ordered."""
        if row.unit == "ratio":
            return abs(math.log(row.estimate)) if row.estimate > 0 else math.inf
        return float(abs(row.estimate - (row.null_value or 0)) / self.baseline)
