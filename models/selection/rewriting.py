"""The rewriting experiment: matched contrasts between the versions of a target's abstract."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from citeaudit.core.rewriting.arm import WORDING
from citeaudit.core.rewriting.stages import VERSIONS
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.selection import REWRITE
from citeaudit.models.bootstrap import bootstrap_mean
from citeaudit.models.estimates import Estimate
from citeaudit.models.marts import Marts, by_model, parents, unpooled
from citeaudit.models.remedies import change
from citeaudit.models.results import Result, not_estimable
from citeaudit.models.selection.caveats import is_decisive, with_bounds

CONTRASTS = (
    ("shared_words", "grammar"),
    ("shared_words", "other_words"),
    ("grammar", "other_words"),
    *((version, "unedited") for version in VERSIONS),
)
_NOTES = {
    "away": "the edit removes the wording that the target shares with the focal paper",
    "towards": "the edit gives a cross-field target more of the focal paper's wording",
}


def rewriting(marts: Marts, settings: AnalysisSettings) -> Iterator[Estimate]:
    if marts.read("dim_cue_levels", ["level"], REWRITE).empty:
        return
    columns = ["focal_id", "direction", "exclusion_reason", "is_shown"]
    rewrites = marts.read("fct_rewrites", columns)
    yield from _counts(rewrites)

    note = next((_NOTES[direction] for direction in rewrites["direction"]), None)
    models = marts.read("dim_models", ["model_name", "role"]).query("role == 'audited'")
    calls = marts.read("fct_calls", ["model_name", "status"], REWRITE)
    names, apart, variants = sorted(models["model_name"]), unpooled(marts), parents(marts)
    invalid = dict(by_model(calls[calls["status"] == "invalid"], names, apart))
    frames = dict(by_model(_triplets(marts), names, apart))
    for name, triplets in frames.items():
        lost = len(invalid[name])
        row = Estimate(
            analysis="rewrite",
            term="",
            unit="pp",
            result=Result(),
            arm=REWRITE,
            model_name=name,
            cue=WORDING.name,
            note=note,
        )
        for version in WORDING.levels:
            rate = _mean_over_targets(triplets[version], triplets, rewrites, settings)
            yield replace(row, analysis="rewrite_rate", term=version, unit="percent", result=rate)
        for one, other in CONTRASTS:
            gap = _mean_over_targets(triplets[one] - triplets[other], triplets, rewrites, settings)
            if gap.std_error == 0 and gap.estimate == 0:
                reason = "no variation: the choice was the same under both versions every time"
                gap = not_estimable(reason, gap.n_observations, gap.n_clusters)
            contrast = replace(row, term=f"{one}_vs_{other}", result=gap.against(0))
            contrast = replace(contrast, is_headline=(one, other) == CONTRASTS[0])
            if lost and is_decisive(contrast.result, settings.margin_pp):
                # Each invalid answer costs at most one pair, which could have gone either way.
                known, pairs = (gap.estimate or 0) * gap.n_observations, gap.n_observations + lost
                ends = (known - 100 * lost) / pairs, (known + 100 * lost) / pairs
                contrast = with_bounds(contrast, ends, lost, settings.margin_pp)
            yield contrast
        if parent := variants.get(name):
            one, other = CONTRASTS[0]
            both = triplets.merge(frames[parent], on="focal_id", suffixes=("", "_before"))
            moved = both[one] - both[other] - (both[f"{one}_before"] - both[f"{other}_before"])
            gap = _mean_over_targets(moved, both, rewrites, settings)
            yield change(replace(row, term=f"{one}_vs_{other}"), gap.against(0))


def _triplets(marts: Marts) -> pd.DataFrame:
    """A row for each target and model that has all three edited versions; a column per version."""
    columns = ["focal_id", "model_name", "version", "is_selected", "is_matched"]
    panel = marts.read("fct_rewrite_panel", columns)
    panel = panel[panel["is_matched"].astype(bool)].astype(dict.fromkeys(columns[:3], str))
    wide = panel.pivot(index=columns[:2], columns="version", values="is_selected")
    return wide.reindex(columns=WORDING.levels).astype(float).reset_index()


def _mean_over_targets(
    values: pd.Series, triplets: pd.DataFrame, rewrites: pd.DataFrame, settings: AnalysisSettings
) -> Result:
    """In points. Targets weigh the same, however many models answered; a pool has one target."""
    if rewrites.empty:
        return not_estimable("no target: none qualified, or an earlier stage is unfinished")
    if not rewrites["is_shown"].any():
        return not_estimable("no target had three rewrites that passed their checks")
    means = values.groupby(triplets["focal_id"]).mean().dropna()
    result = bootstrap_mean(means, means.index.to_series(), settings).scaled(100)
    return replace(result, n_observations=int(values.count()))


def _counts(rewrites: pd.DataFrame) -> Iterator[Estimate]:
    targets = rewrites["focal_id"].nunique()
    reasons = rewrites["exclusion_reason"].dropna().astype(str).value_counts().sort_index()
    counts = {
        "targets_chosen": targets,
        "targets_shown": rewrites.loc[rewrites["is_shown"].astype(bool), "focal_id"].nunique(),
        **{f"rewrites_{reason}": count for reason, count in reasons.items()},
    }
    for term, count in counts.items():
        yield Estimate(
            analysis="rewrite_checks",
            term=term,
            unit="count",
            result=Result(estimate=float(count), n_observations=len(rewrites), n_clusters=targets),
            arm=REWRITE,
            outcome="rewrites",
        )
