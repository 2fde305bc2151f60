"""The judges: against each other, against people's labels, and whether they can be believed."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import bdtrc

from citeaudit.core.masked.records import INTENTS, MIN_LABELS
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import UNKNOWN, Codes, places
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.masked import agreement
from citeaudit.models.masked.agreement import AGREEMENT, CrossTable, K, Statistic
from citeaudit.models.masked.sentences import Group, Sentences, is_level, unavailable
from citeaudit.models.results import ALPHA

NO_LABELS = "the judge has labelled no sentence of a masked.labels file"

_ORIGINS = ("human", "generated")
_SCORES: dict[str, tuple[Statistic, str]] = {
    "accuracy": (agreement.agreement, "share"),
    "kappa": (agreement.kappa, "kappa"),
    "macro_f1": (agreement.macro_f1, "f1"),
    **{f"f1_{name}": (partial(agreement.f1, level=k), "f1") for k, name in enumerate(INTENTS)},
}


def judge_agreement(data: Sentences, settings: AnalysisSettings) -> Iterator[Estimate]:
    if len(data.intents) < 2:
        yield unavailable("judge_agreement", "the study has no second judge")
    for (earlier, first), (later, second) in combinations(data.intents.items(), 2):
        for group in data.groups(MAIN.name):
            table = CrossTable(group, first[group.rows], second[group.rows])
            for term, (statistic, unit) in AGREEMENT.items():
                yield group.estimate(
                    analysis="judge_agreement",
                    judge_name=later,
                    subgroup=earlier,
                    outcome="intent",
                    term=term,
                    unit=unit,
                    result=table.estimate(statistic, settings),
                )
            for level, outcome in enumerate(INTENTS):
                stratum = group.where(first[group.rows] == level)
                for term, share in zip(INTENTS, stratum.shares(second[stratum.rows]), strict=True):
                    yield group.estimate(
                        analysis="judge_transition",
                        judge_name=later,
                        subgroup=earlier,
                        outcome=outcome,
                        term=term,
                        unit="share",
                        result=share.result(),
                    )


def beats_chance(labels: Codes, others: Codes, level: float = ALPHA) -> bool:
    """Whether two labellings agree more often than two unrelated ones with their shares would."""
    both = (labels != UNKNOWN) & (others != UNKNOWN)
    if not (size := int(both.sum())):
        return False
    one, other = (np.bincount(each[both], minlength=K) / size for each in (labels, others))
    return bool(bdtrc(np.sum((labels == others) & both) - 1, size, one @ other) < level)


class Validation:
    """One judge on the labelled sentences, each of which is its own cluster."""

    def __init__(self, marts: Marts, judge_name: str) -> None:
        rows = marts.read("fct_judge_validation", ["judge_name", "label", "intent", "origin"])
        rows = rows[rows["judge_name"].isin([judge_name])]
        self._judge_name = judge_name
        self._label, self._intent = places(rows["label"], INTENTS), places(rows["intent"], INTENTS)
        self._origin = places(rows["origin"], _ORIGINS)

    @property
    def is_checked(self) -> bool:
        return len(self._label) >= MIN_LABELS and len(set(self._label)) > 1

    @property
    def is_guessing(self) -> bool:
        return self.is_checked and not beats_chance(self._label, self._intent)

    def estimates(self, settings: AnalysisSettings) -> Iterator[Estimate]:
        key = {"model_name": "none", "judge_name": self._judge_name, "outcome": "intent"}
        size = len(self._label)
        if not size:
            yield unavailable("judge_validation", NO_LABELS, **key)
            return
        every = Group(
            MAIN.name, "none", False, np.arange(size), np.arange(size), np.ones(size), size
        )
        row = partial(every.estimate, judge_name=self._judge_name, outcome="intent")
        subgroups = {name: every.where(self._origin == k) for k, name in enumerate(_ORIGINS)}
        for subgroup, group in ({"all": every} | subgroups).items():
            table = CrossTable(group, self._label[group.rows], self._intent[group.rows])
            for term, (statistic, unit) in _SCORES.items() if len(group.rows) else ():
                result = table.estimate(statistic, settings)
                yield row(
                    analysis="judge_validation",
                    subgroup=subgroup,
                    term=term,
                    unit=unit,
                    result=result,
                )
        for label, subgroup in enumerate(INTENTS):
            group = every.where(self._label == label)
            for level, term in enumerate(INTENTS):
                share = group.mean(is_level(self._intent[group.rows], level)).result()
                yield row(
                    analysis="judge_confusion",
                    subgroup=subgroup,
                    term=term,
                    unit="share",
                    result=share,
                )
