"""The judges: against each other, against people's labels, and what their mistakes do to shares."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from citeaudit.core.masked.records import INTENTS
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.masked import MAIN
from citeaudit.models.columns import Floats, places
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts
from citeaudit.models.masked import agreement
from citeaudit.models.masked.agreement import AGREEMENT, CrossTable, K, Statistic
from citeaudit.models.masked.means import Mean
from citeaudit.models.masked.sentences import Group, Sentences, is_level, unavailable
from citeaudit.models.results import Result, not_estimable

MIN_LABELS_PER_INTENT = 10
MIN_DETERMINANT = 0.05  # of the confusion matrix: one for a perfect judge, zero for a guessing one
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


class Validation:
    """One judge on the labelled sentences, each of which is its own cluster."""

    def __init__(self, marts: Marts, judge_name: str) -> None:
        rows = marts.read("fct_judge_validation", ["judge_name", "label", "intent", "origin"])
        rows = rows[rows["judge_name"].isin([judge_name])]
        self._judge_name = judge_name
        self._label, self._intent = places(rows["label"], INTENTS), places(rows["intent"], INTENTS)
        self._origin = places(rows["origin"], _ORIGINS)
        self._counts = np.bincount(self._label * K + self._intent, minlength=K * K).reshape(K, K)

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

    def corrected(self, judged: Sequence[Mean]) -> list[Result]:
        """The shares, or gaps between shares, that this judge would report as `judged`.

        Their errors hold the sampling of papers and that of the labelled sentences.
        """
        if reason := self._why_uncorrectable():
            return [not_estimable(reason)] * K
        sizes = self._counts.sum(axis=1)
        confusion = self._counts / sizes[:, None]
        undo = np.linalg.inv(confusion.T)
        values = undo @ [each.value for each in judged]
        influences = undo @ np.array([each.influence for each in judged])
        covariance = sum(
            value**2 * _multinomial_covariance(shares, size)
            for value, shares, size in zip(values, confusion, sizes, strict=True)
        )
        variances = np.maximum(np.diag(undo @ covariance @ undo.T), 0)
        return [
            Mean(value, influence, judged[0].n_observations, judged[0].n_papers).result(variance)
            for value, influence, variance in zip(values, influences, variances, strict=True)
        ]

    def _why_uncorrectable(self) -> str | None:
        sizes = self._counts.sum(axis=1)
        if not sizes.any():
            return NO_LABELS
        if sizes.min() < MIN_LABELS_PER_INTENT:
            return f"fewer than {MIN_LABELS_PER_INTENT} labelled sentences of some intent"
        if np.linalg.det(self._counts / sizes[:, None]) < MIN_DETERMINANT:
            return "the judge's labels say too little of people's to be corrected"
        return None


def _multinomial_covariance(shares: Floats, size: int) -> Floats:
    return np.asarray((np.diag(shares) - np.outer(shares, shares)) / (size - 1))
