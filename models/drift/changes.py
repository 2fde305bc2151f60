"""One figure's change, and the rule that calls it drift."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from citeaudit.core.study.operation import DriftSettings
from citeaudit.models.drift.paired import Counts, paired_difference, points
from citeaudit.models.results import Result

_NO_RESULT = Result()
INVALID = "invalid_first_answers"  # the one figure that every kind of audit has
_PLACES = (
    "europe",
    "global_south",
    "latin_america",
    "africa",
    "south_asia",
    "east_asia",
    "chinese",
)


class Figure(NamedTuple):
    figure: str
    arm: str = "all"
    term: str = "all"

    def named(self, names: Mapping[str, str]) -> str:
        """How it reads in an alert or a report. A name may hold `{arm}` and `{term}`."""
        term = self.term.title() if self.term in _PLACES else self.term
        term += " (against all other affiliations)" * (self.term == "chinese")
        return names.get(self.figure, self.figure).format(arm=self.arm, term=term).replace("_", " ")


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    kind: str
    figure: Figure
    model_name: str
    baseline_audit_id: str | None = None
    baseline_model_name: str | None = None
    value: Result = _NO_RESULT  # on all of the model's answers, paired or not
    is_share: bool = False  # rather than one share less another
    baseline_pp: float | None = None
    compared_pp: float | None = None
    difference: Result = _NO_RESULT
    noise_floor_pp: float | None = None
    is_watched: bool = False
    adjusted_p_value: float | None = None
    is_simulated: bool = False
    note: str | None = None

    @property
    def has_moved(self) -> bool:
        return bool(self.difference.estimate or self.difference.std_error)

    def value_interval(self) -> tuple[float, float] | None:
        interval = self.value.interval(0.95)
        return interval and (max(interval[0], 0 if self.is_share else -100), min(interval[1], 100))

    def measured(self, before: Counts, after: Counts, n_items: int) -> Self:
        difference = paired_difference(before, after, n_items)
        if difference.estimate is None:
            return replace(self, difference=difference)
        return replace(
            self, difference=difference, baseline_pp=points(before), compared_pp=points(after)
        )


def corrected(changes: Sequence[Change]) -> list[Change]:
    """Bonferroni's correction over the watched figures, which holds however they are related.

    A figure that is the same in every paper, as a local ranker's is, can raise no false alarm.
    It is not counted, or adding such a baseline would hide other models' drift.
    """
    tests = max(1, sum(each.is_watched and each.has_moved for each in changes))
    return [
        replace(each, adjusted_p_value=min(1, each.difference.p_value * tests))
        if each.is_watched and each.difference.p_value is not None
        else each
        for each in changes
    ]


def is_drift(change: Change, settings: DriftSettings) -> bool:
    """Each audit spends an equal part of the year's allowance of false alarms."""
    if change.adjusted_p_value is None or change.difference.estimate is None:
        return False
    if change.figure.figure == INVALID and change.difference.estimate < 0:
        return False  # fewer invalid answers need no person
    return (
        change.adjusted_p_value < settings.false_alarm_rate / settings.audits_per_year
        and abs(change.difference.estimate) >= settings.min_change_pp
    )
