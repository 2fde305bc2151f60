"""How often answers are invalid, why, and under which condition. Outages are not answers."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from citeaudit.core.selection.presentations import Cue
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.bootstrap import bootstrap_means
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts, by_model, unpooled
from citeaudit.models.selection.arms import read_cues

_COLUMNS = ["model_name", "presentation_id", "focal_id", "invalid_reason", "is_first_answer_valid"]


def invalid_answers(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    for arm, cues in read_cues(marts).items():
        calls = marts.read("fct_calls", [*_COLUMNS, "status"], arm)
        calls = calls[calls["presentation_id"].notna()]  # a rewriter's calls show no pool
        answered = calls[calls["status"].isin(["valid", "invalid"])]
        conditions = dict(_conditions(marts, arm, cues))
        reasons = sorted(answered["invalid_reason"].dropna().unique())
        for name, own in by_model(answered, sorted(calls["model_name"].unique()), unpooled(marts)):
            subgroups = {
                level: own[own["presentation_id"].isin(ids)] for level, ids in conditions.items()
            }
            for subgroup, frame in (subgroups | {"all": own}).items():
                for row in _rates(frame, reasons, settings):
                    yield replace(row, arm=arm, model_name=name, subgroup=subgroup)


def _conditions(marts: Marts, arm: str, cues: tuple[Cue, ...]) -> Iterator[tuple[str, pd.Series]]:
    """The presentations of each level that holds for a whole prompt."""
    for cue in (cue for cue in cues if cue.scope != "candidate"):
        shown = marts.read("fct_displayed_cues", ["presentation_id", "level"], arm)
        shown = shown.drop_duplicates()
        for level in cue.levels:
            yield level, shown.loc[shown["level"] == level, "presentation_id"]


def _rates(
    answered: pd.DataFrame, reasons: list[str], settings: AnalysisSettings
) -> Iterator[Estimate]:
    is_invalid = (answered["status"] == "invalid").to_numpy(dtype=bool)
    rates = bootstrap_means(
        answered["focal_id"],
        settings,
        first_attempt=~answered["is_first_answer_valid"].to_numpy(dtype=bool),
        any_reason=is_invalid,
        **{r: is_invalid & answered["invalid_reason"].isin([r]).to_numpy() for r in reasons},
    )
    for name, result in rates.items():
        row = Estimate(
            analysis="invalid_rate", outcome="is_invalid", term=name, unit="share", result=result
        )
        yield (
            replace(row, specification=name, term="any_reason") if name == "first_attempt" else row
        )
