"""Each variant's changes from its parent, and what may be said of them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from citeaudit.report.audit import ANY, PublishedAudit, Row
from citeaudit.report.blocks import DIFFERENCES
from citeaudit.report.evidence import Evidence
from citeaudit.report.measures import Measure, Question
from citeaudit.report.wording import amount

HELPS = Question("remedy", "What does the remedy change?")
SMALLER, LARGER, REVERSED = "a smaller gap", "a larger gap", "a gap the other way"


@dataclass(frozen=True)
class Change:
    measure: Measure
    before: Row  # the parent's figure
    after: Row  # the variant's
    row: Row  # their paired difference

    @property
    def reading(self) -> str | None:
        """A gap is called smaller only if both it and its change were found.

        Two noisy estimates always differ in size, so their order alone says nothing.
        """
        if not _is_found(self.row) or self.before.unit != self.row.unit:
            return None
        # A model whose answers never vary, as a blinded ranker's, has no gap to estimate.
        gap, left, moved = (
            0 if row.estimate is None else _from_none(row, row.estimate)
            for row in (self.before, self.after, self.row)
        )
        if _is_found(self.after) and left * moved > 0:
            return REVERSED if _is_found(self.before) and gap * left < 0 else LARGER
        ends = (
            _from_none(self.after, end) for end in (self.after.ci_low, self.after.ci_high) if end
        )
        may_overshoot = any(end * gap < 0 and abs(end) >= abs(gap) for end in ends)
        return SMALLER if _is_found(self.before) and gap * moved < 0 and not may_overshoot else None

    @property
    def claim(self) -> str:
        reading = f", with {self.reading}" if self.reading else ""
        return (
            f"differed from its parent {self.before.model_name} in “{self.measure.title}”"
            f"{reading}: {amount(self.row)} on the same prompts"
        )


def changes(audit: PublishedAudit, measures: Iterable[Measure]) -> list[Change]:
    """In the order of the measures."""
    parents = {model.model_name: model.variant_of for model in audit.models}
    figures: dict[tuple[str, ...], tuple[int, Measure, Row]] = {}
    for place, measure in enumerate(measures):
        for row in measure.rows:
            figures.setdefault(_key(row), (place, measure, row))
    found = []
    for row in audit.estimates("remedy", specification=ANY):
        # The change in a share is taken paper by paper, and has a specification of its own.
        if own := figures.get(_key(row)) or figures.get((*_key(row)[:-1], "main")):
            place, measure, after = own
            for before in (r for r in measure.rows if r.model_name == parents[row.model_name]):
                found.append((place, Change(measure, before, after, row)))
    return [change for _, change in sorted(found, key=lambda each: each[0])]


def measures(found: list[Change]) -> Iterator[Measure]:
    """A column of the league table for the change in each measure."""
    for measure in dict.fromkeys(change.measure for change in found):
        own = {change.row.model_name: change for change in found if change.measure is measure}
        is_share = measure.rows[0].unit == "share"
        yield Measure(
            HELPS,
            f"change_in_{measure.name}",
            f"{measure.title}: change from its parent",
            f"A variant's figure against its parent's, on the same prompts. {measure.meaning}",
            [change.row for change in own.values()],
            partial(_claim, own),
            100 if is_share else measure.baseline,
            repeats=measure.repeats and f"change_in_{measure.repeats}",
            is_welcome=partial(_is_better, own),
            evidence=partial(_variants_evidence, own),
            changes=measure,
        )


def _claim(changes: dict[str, Change], row: Row) -> str:
    return changes[row.model_name].claim


def _is_better(changes: dict[str, Change], row: Row) -> bool:
    change = changes.get(row.model_name)  # a variant that has left the study has none
    return bool(change and (change.reading == SMALLER or change.measure.is_welcome(row)))


def _variants_evidence(changes: dict[str, Change], row: Row) -> Evidence | None:
    change = changes[row.model_name]
    return change.measure.evidence(change.after)


def _key(row: Row) -> tuple[str, ...]:
    return row.model_name, row.arm, row.judge_name, row.outcome, row.term, row.specification


def _is_found(row: Row) -> bool:
    return row.verdict in DIFFERENCES


def _from_none(row: Row, value: float) -> float:
    return math.log(value) if row.unit == "ratio" else value
