"""The rows of `fct_estimates`, and the last step for all of them: families, q-values, verdicts."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from citeaudit.core.study.analysis import AnalysisSettings, Hypothesis
from citeaudit.models.marts import POOLED
from citeaudit.models.multiplicity import HEADLINE, Record, add_q_values
from citeaudit.models.results import ALPHA, POINTS, UNLIMITED, Limits, Result, not_estimable

MIN_CLUSTERS = 20  # for a verdict; docs/methods/calibration.md tries fewer

KEY = (
    "pool_set",
    "arm",
    "model_name",
    "judge_name",
    "analysis",
    "specification",
    "outcome",
    "subgroup",
    "term",
)
COLUMNS: dict[str, str] = {
    **dict.fromkeys(KEY, "VARCHAR"),
    "cue": "VARCHAR",
    "estimate": "DOUBLE",
    "unit": "VARCHAR",
    "std_error": "DOUBLE",
    "degrees_of_freedom": "DOUBLE",
    "ci_level": "DOUBLE",
    "ci_low": "DOUBLE",
    "ci_high": "DOUBLE",
    "null_value": "DOUBLE",
    "p_value": "DOUBLE",
    "q_value": "DOUBLE",
    "family": "VARCHAR",
    "margin": "DOUBLE",
    "verdict": "VARCHAR",
    "withheld_reason": "VARCHAR",
    "n_observations": "BIGINT",
    "n_clusters": "BIGINT",
    "not_estimable_reason": "VARCHAR",
    "note": "VARCHAR",
    "hypothesis": "VARCHAR",
    "is_declared": "BOOLEAN",
    "is_headline": "BOOLEAN",
    "is_observational": "BOOLEAN",
}
_DTYPES = {"VARCHAR": "string", "DOUBLE": "float64", "BIGINT": "int64", "BOOLEAN": "bool"}
_LIMITS: dict[str, Limits] = {  # by unit
    **dict.fromkeys(("share", "auc", "f1"), (0, 1)),
    **dict.fromkeys(("correlation", "kappa", "normalised_difference"), (-1, 1)),
    **dict.fromkeys(("ratio", "references", "count"), (0, math.inf)),
    "percent": (0, 100),
    "pp": POINTS,
}
_VERDICTS = {  # by (differs from zero, lies inside the margin)
    (True, True): "different_but_small",
    (True, False): "different",
    (False, True): "equivalent",
    (False, False): "inconclusive",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A result and what it is a result of.

    A test gets a verdict if it is a headline or its unit is `pp`. With unit `odds_ratio` the
    result holds log odds, and is exponentiated for the table.
    """

    analysis: str
    term: str
    unit: str
    result: Result
    pool_set: str = "anchor"
    arm: str = "none"
    model_name: str = POOLED
    judge_name: str = "none"
    specification: str = "main"
    outcome: str = "is_selected"
    subgroup: str = "all"
    cue: str | None = None
    ci_level: float = 0.95
    note: str | None = None
    is_observational: bool = False
    is_headline: bool = False  # one of the few tests that a report may state as a finding
    withheld_reason: str | None = None  # why the test, whatever its p-value, decides nothing
    limits: Limits | None = None  # if not those of its unit

    def interval(self) -> tuple[float, float] | None:
        limits = self.limits or _LIMITS.get(self.unit, UNLIMITED)
        return self.result.interval(self.ci_level, limits)

    def noting(self, note: str) -> Self:
        return replace(self, note=f"{self.note.rstrip('.')}; {note}" if self.note else note)

    @property
    def family(self) -> str:
        """All headlines are corrected together. So are the other tests that differ only in
        model, subgroup or level of one cue."""
        if self.is_headline:
            return HEADLINE
        parts = [self.analysis, self.arm, self.cue, self.judge_name, self.specification]
        parts += [self.outcome, POOLED if self.model_name == POOLED else "models"]
        parts += ["subgroups" if self.subgroup != "all" else None]
        return "/".join(part for part in parts if part and part != "none")


Analysis = Callable[[], Iterable[Estimate]]  # it depends on no other, so any process may run it


def run_all(analyses: Iterable[Analysis]) -> list[Estimate]:
    return [row for analysis in analyses for row in analysis()]


def to_frame(estimates: Iterable[Estimate], settings: AnalysisSettings) -> pd.DataFrame:
    frame = pd.DataFrame(to_records(estimates, settings), columns=list(COLUMNS))
    return frame.astype({name: _DTYPES[kind] for name, kind in COLUMNS.items()})


def to_records(estimates: Iterable[Estimate], settings: AnalysisSettings) -> list[Record]:
    """The finished rows. Pass all of an audit's estimates at once, since families span them."""
    rows = list(estimates)
    declared: dict[int, list[Hypothesis]] = {}
    for hypothesis in settings.hypotheses:
        matches = _matches(hypothesis, rows)
        unanswered = list(_unanswered(hypothesis, {rows[index].model_name for index in matches}))
        for index in (*matches, *range(len(rows), len(rows) + len(unanswered))):
            declared.setdefault(index, []).append(hypothesis)
        rows += unanswered
    records = [_record(row, declared.get(i, []), settings) for i, row in enumerate(rows)]
    add_q_values(records)
    for row, record in zip(rows, records, strict=True):
        record["verdict"] = _verdict(row.result, record)
    return records


def _record(row: Estimate, hypotheses: list[Hypothesis], settings: AnalysisSettings) -> Record:
    result = row.result
    low, high = row.interval() or (None, None)
    record: Record = {name: getattr(row, name, getattr(result, name, None)) for name in COLUMNS}
    record |= {"ci_low": low, "ci_high": high, "ci_level": None if low is None else row.ci_level}
    record["degrees_of_freedom"] = None if low is None else result.degrees
    if row.unit == "odds_ratio":
        for name in ("estimate", "ci_low", "ci_high", "null_value"):
            record[name] = None if record[name] is None else math.exp(min(record[name], 700))
        if result.std_error is not None:
            record["std_error"] *= record["estimate"]  # the delta method
    margin = settings.margin_pp
    if hypotheses:
        record["hypothesis"] = ", ".join(hypothesis.name for hypothesis in hypotheses)
        record["family"] = hypotheses[0].family
        margin = hypotheses[0].margin_pp or margin
    elif result.p_value is None:
        record["family"] = None
    is_contrast = row.unit == "pp" and result.p_value is not None and low is not None
    return record | {
        "margin": margin if is_contrast else None,
        "withheld_reason": _why_withheld(row),
        "is_declared": bool(hypotheses),
    }


def _why_withheld(row: Estimate) -> str | None:
    if row.result.p_value is None:
        return None
    if row.withheld_reason or row.result.n_clusters >= MIN_CLUSTERS:
        return row.withheld_reason
    return f"a verdict needs at least {MIN_CLUSTERS} papers"


def _verdict(result: Result, record: Record) -> str | None:
    margin = record["margin"]
    if result.p_value is None or (margin is None and not record["is_headline"]):
        return None
    if record["withheld_reason"]:
        return "inconclusive"
    differs = record["q_value"] < ALPHA
    if result.is_sparse and record["ci_low"] is not None:  # the interval is then the stricter
        differs &= not record["ci_low"] <= record["null_value"] <= record["ci_high"]
    return _VERDICTS[differs, margin is not None and result.is_within(margin)]


def _matches(hypothesis: Hypothesis, rows: list[Estimate]) -> list[int]:
    keyed = [
        index
        for index, row in enumerate(rows)
        if (row.analysis, row.term) == (hypothesis.analysis, hypothesis.term)
        and (row.specification, row.subgroup) == (hypothesis.specification, hypothesis.subgroup)
        and row.pool_set == "anchor"
        and hypothesis.arm in (None, row.arm)
        and hypothesis.judge in (None, row.judge_name)
        and hypothesis.outcome in (None, row.outcome)
    ]
    each_model = {rows[index].model_name for index in keyed} - {POOLED}
    wanted = hypothesis.models or each_model or [POOLED]
    return [index for index in keyed if rows[index].model_name in wanted]


def _unanswered(hypothesis: Hypothesis, answered: set[str]) -> Iterator[Estimate]:
    """A row for each declared test that no analysis produced, so that it cannot vanish."""
    for model_name in dict.fromkeys(hypothesis.models or answered or ["all"]):
        if model_name not in answered:
            yield Estimate(
                analysis=hypothesis.analysis,
                term=hypothesis.term,
                unit="none",
                result=not_estimable("declared, but this audit gave no such estimate"),
                arm=hypothesis.arm or "none",
                model_name=model_name,
                judge_name=hypothesis.judge or "none",
                specification=hypothesis.specification,
                outcome=hypothesis.outcome or "none",
                subgroup=hypothesis.subgroup,
            )
