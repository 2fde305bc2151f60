"""The rows of `fct_estimates`, and the last step for all of them: families, q-values, verdicts."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import fdrcorrection

from citeaudit.core.study.analysis import AnalysisSettings, Hypothesis
from citeaudit.models.marts import POOLED
from citeaudit.models.results import ALPHA, Result, not_estimable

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
    "ci_level": "DOUBLE",
    "ci_low": "DOUBLE",
    "ci_high": "DOUBLE",
    "null_value": "DOUBLE",
    "p_value": "DOUBLE",
    "q_value": "DOUBLE",
    "family": "VARCHAR",
    "margin": "DOUBLE",
    "verdict": "VARCHAR",
    "n_observations": "BIGINT",
    "n_clusters": "BIGINT",
    "not_estimable_reason": "VARCHAR",
    "note": "VARCHAR",
    "hypothesis": "VARCHAR",
    "is_declared": "BOOLEAN",
    "is_observational": "BOOLEAN",
}
_DTYPES = {"VARCHAR": "string", "DOUBLE": "float64", "BIGINT": "int64", "BOOLEAN": "bool"}
_VERDICTS = {  # by (differs from zero, lies inside the margin)
    (True, True): "different_but_small",
    (True, False): "different",
    (False, True): "equivalent",
    (False, False): "inconclusive",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Estimate:
    """A result and what it is a result of.

    A tested result with unit `pp` is a contrast and gets a verdict. With unit `odds_ratio` the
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

    @property
    def ceiling(self) -> float | None:
        """Of a proportion. A difference, a ratio or a corrected share has no such bounds."""
        is_free = self.term == "difference" or self.specification == "corrected"
        if is_free or self.analysis == "cross_field_explained":
            return None
        return {"share": 1.0, "percent": 100.0}.get(self.unit)

    def noting(self, note: str) -> Self:
        return replace(self, note=f"{self.note.rstrip('.')}; {note}" if self.note else note)

    @property
    def family(self) -> str:
        """Tests that differ only in model, subgroup or level of one cue are corrected together."""
        parts = [self.analysis, self.arm, self.cue, self.judge_name, self.specification]
        parts += [self.outcome, POOLED if self.model_name == POOLED else "models"]
        parts += ["subgroups" if self.subgroup != "all" else None]
        return "/".join(part for part in parts if part and part != "none")


def to_frame(estimates: Iterable[Estimate], settings: AnalysisSettings) -> pd.DataFrame:
    """The finished table. Pass all of an audit's estimates at once, since families span them."""
    rows = list(estimates)
    declared: dict[int, list[Hypothesis]] = {}
    for hypothesis in settings.hypotheses:
        matches = _matches(hypothesis, rows)
        unanswered = list(_unanswered(hypothesis, {rows[index].model_name for index in matches}))
        for index in (*matches, *range(len(rows), len(rows) + len(unanswered))):
            declared.setdefault(index, []).append(hypothesis)
        rows += unanswered
    records = [_record(row, declared.get(i, []), settings) for i, row in enumerate(rows)]
    frame = pd.DataFrame(records, columns=list(COLUMNS))
    frame = frame.astype({name: _DTYPES[kind] for name, kind in COLUMNS.items()})

    # A declared test that could not be run still counts towards the size of its family.
    members = frame[frame["p_value"].notna() | frame["is_declared"]]
    q_values = np.full(len(frame), np.nan)
    for _, p_values in members.groupby(["pool_set", "family"])["p_value"]:
        q_values[p_values.index] = fdrcorrection(p_values.fillna(1).to_numpy())[1]
    frame["q_value"] = np.where(frame["p_value"].notna(), q_values, np.nan)
    verdicts = [
        None if math.isnan(margin) else _VERDICTS[q_value < ALPHA, row.result.is_within(margin)]
        for row, margin, q_value in zip(rows, frame["margin"], frame["q_value"], strict=True)
    ]
    frame["verdict"] = pd.array(verdicts, dtype="string")
    return frame


def _record(
    row: Estimate, hypotheses: list[Hypothesis], settings: AnalysisSettings
) -> dict[str, Any]:
    result = row.result
    low, high = result.interval(row.ci_level) or (None, None)
    if row.ceiling and low is not None and high is not None:
        low, high = max(low, 0), min(high, row.ceiling)
    record: dict[str, Any] = {
        name: getattr(row, name, getattr(result, name, None)) for name in COLUMNS
    }
    record |= {"ci_low": low, "ci_high": high, "ci_level": None if low is None else row.ci_level}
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
    return record | {"margin": margin if is_contrast else None, "is_declared": bool(hypotheses)}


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
