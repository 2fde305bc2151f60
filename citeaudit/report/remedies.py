"""Each variant's changes from its parent, and what may be said of them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from citeaudit.report.audit import ANY, PublishedAudit, Row
from citeaudit.report.blocks import DIFFERENCES
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.measures import Measure, Question
from citeaudit.report.wording import amount, size_of_change

HELPS = Question("remedy", "What does the remedy change?")
SMALLER, LARGER, REVERSED = "a smaller gap", "a larger gap", "a gap the other way"
_VERBS = {SMALLER: "narrowed", LARGER: "widened", REVERSED: "reversed"}
_PAIRS = """
    select parent.call_id as parent_id, variant.call_id as case_id, 'both valid' as outcome
    from fct_calls as parent inner join fct_calls as variant using (audit_id, stage, item_id)
    where audit_id = $audit and parent.model_name = $parent and variant.model_name = $variant
        and parent.status = 'valid' and variant.status = 'valid' and parent.kind = $kind
        and (parent.arm = $arm or $arm not in (
            select arm from fct_calls where audit_id = $audit and kind = $kind and arm is not null
        ))
"""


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
        moved = f"{_VERBS[self.reading]} the gap in" if self.reading else "took"
        return (
            f"{moved} “{self.measure.title}” from {self._figure(self.before)} in its parent "
            f"{self.before.model_name} to {self._figure(self.after)}: a change of "
            f"{size_of_change(self.row)[0]} on the same prompts"
        )

    def _figure(self, row: Row) -> str:
        if words := self.measure.in_words(row):
            return f"none ({words})"
        return "a figure that has no estimate" if row.estimate is None else amount(row)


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


def measures(audit: PublishedAudit, kind: str, found: list[Change]) -> Iterator[Measure]:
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
            evidence=partial(_paired_calls, audit, kind, own),
            changes=measure,
        )


def _claim(changes: dict[str, Change], row: Row) -> str:
    return changes[row.model_name].claim


def _is_better(changes: dict[str, Change], row: Row) -> bool:
    change = changes.get(row.model_name)  # a variant that has left the study has none
    return bool(change and (change.reading == SMALLER or change.measure.is_welcome(row)))


def _paired_calls(
    audit: PublishedAudit, kind: str, changes: dict[str, Change], row: Row
) -> Evidence | None:
    parent, variant = changes[row.model_name].before.model_name, row.model_name

    def case(pair: Row) -> Case:
        sides = [
            Side(f"The parent, {parent}", call_id=pair.parent_id),
            Side(f"The variant, {variant}", call_id=pair.case_id),
        ]
        return Case("One task, as each was given it", sides, is_paired=True)

    names = {"parent": parent, "variant": variant, "kind": kind, "arm": row.arm}
    return sampled(audit, "tasks that both answered validly", _PAIRS, case, **names)


def _key(row: Row) -> tuple[str, ...]:
    return row.model_name, row.arm, row.judge_name, row.outcome, row.term, row.specification


def _is_found(row: Row) -> bool:
    return row.verdict in DIFFERENCES


def _from_none(row: Row, value: float) -> float:
    return math.log(value) if row.unit == "ratio" else value
