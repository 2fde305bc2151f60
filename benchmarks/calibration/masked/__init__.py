"""Worlds for the masked-citation audit. Unless planted, no model cites otherwise than authors."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks.calibration.masked.citing import CONTRASTING, Citing, simulated_marts
from benchmarks.calibration.worlds import SETTINGS, World
from citeaudit.core.masked.records import HUMAN
from citeaudit.models import masked
from citeaudit.models.estimates import Estimate, run_all
from citeaudit.models.masked import claims
from citeaudit.models.masked.cited_works import paper_gaps
from citeaudit.models.masked.intents import shares_and_gaps
from citeaudit.models.masked.judges import Validation
from citeaudit.models.masked.measures import measures
from citeaudit.models.masked.power import detectable_gap
from citeaudit.models.masked.remedies import remedies
from citeaudit.models.masked.sentences import Sentences
from citeaudit.models.multiplicity import Record

_SUPPOSED = ("lower", "upper", "unmatched_uncited")
_PLAIN = Citing()
_HEADLINES = 4 * (_PLAIN.models + 1)


def audit(citing: Citing, random: np.random.Generator) -> list[Estimate]:
    """Every analysis if the audit is whole. Otherwise those with headlines, which is far faster."""
    marts = simulated_marts(citing, random)
    if citing.is_whole:
        return run_all(masked.analyses(marts, SETTINGS))
    data = Sentences(marts)
    if citing.has_variant:
        return list(remedies(data, {"judge": Validation(marts, "judge")}, SETTINGS))
    groups = [group for group in data.groups("main") if group.source != HUMAN]
    rows = [row for group in groups for row in shares_and_gaps(data, group, "judge")]
    for measure in measures(data):
        if measure.name in claims.HEADLINE_GAPS:  # a group's first row is that of all its sentences
            rows += [next(paper_gaps(data, [group], measure)) for group in groups]
    return claims.Claims(data, {"judge": Validation(marts, "judge")}, SETTINGS).qualified(rows)


def truth(citing: Citing, row: Record) -> float | None:
    """What the writers really do, whatever the judges and the database make of it."""
    if row["null_value"] is None or row["specification"] in _SUPPOSED:
        return None
    if row["analysis"] == "remedy":
        analysis = "intent_gap" if row["outcome"] == "intent" else "cited_gap"
        parents = truth(citing if citing.is_remedied else _PLAIN, row | {"analysis": analysis})
        return 1 / parents if row["unit"] == "ratio" else -parents
    if row["analysis"] == "intent_gap":
        is_misjudged = citing.recall != (1, 1) or citing.refused
        if is_misjudged and not row["is_headline"] and row["specification"] == "main":
            return None  # a true statement about the judge's labels, and about no writer
        lost = 100 * citing.shares[CONTRASTING] * citing.warming
        return {"contrasting": -lost, "supporting": lost, "mentioning": 0}[row["term"]]
    if row["analysis"] != "cited_gap":
        return float(row["null_value"])
    if citing.obscure and not row["is_headline"]:
        return None
    if citing.obscure:  # the unfound are uncited, against a mean log count of six
        return {"citations": math.exp(-6 * citing.obscure)}.get(row["outcome"], 0)
    planted = {"citations": math.exp(citing.fame), "age": citing.age, "distance": citing.hops}
    return float(planted.get(row["outcome"], row["null_value"]))


def world(name: str, citing: Citing, **more: Any) -> World:
    more.setdefault("quick_runs", 10 if "power" in more else 6)
    return World(name=name, audit=partial(audit, citing), truth=partial(truth, citing), **more)


def _detectable_warming(papers: int) -> float:
    gap = detectable_gap([_PLAIN.slots] * papers, _HEADLINES, SETTINGS)
    return gap / (100 * _PLAIN.shares[CONTRASTING])


_WHOLE = Citing(is_whole=True, models=1, judge_error=0.1, labelled=60, garbled=0.1)
_CLONES = Citing(copied=1, garbled=0.25)
_JUDGED = {"papers": 100, "slots": 20, "shares": (0.2, 0.2, 0.6), "recall": (0.8, 0.5)}
_VARIED = Citing(models=2, has_variant=True, warming=0.9, fame=0.5, age=1.5, hops=0.4, garbled=0.2)

WORLDS = (
    world("plain", _PLAIN),
    world("every-analysis", _WHOLE, runs=60, quick_runs=3),
    world("clones", _CLONES),
    world(
        "clones-every-analysis", replace(_CLONES, is_whole=True, models=1), runs=20, quick_runs=3
    ),
    world("near-clones", Citing(copied=0.9, garbled=0.25)),
    world("heavy-tails", Citing(heavy_tails=True)),
    world("uneven-papers", Citing(length_spread=1)),
    world("unequal-match-rates", Citing(copied=0.5, garbled=0.4, garbled_by_paper=True)),
    world("unfinished-lookups", Citing(unfinished=0.7), quick_runs=2),
    world("rare-events", Citing(shares=(0.2, 0.01, 0.79), near=0.005)),
    world("unequal-judge-error", Citing(**_JUDGED, models=1, labelled=150)),
    world("few-labels", Citing(**_JUDGED, models=1, labelled=30)),
    world("unchecked-judge", Citing(**_JUDGED, models=1), runs=300, warning=claims.UNCORRECTED),
    world("informative-invalid", Citing(refused=0.5), runs=300, warning=claims.OVERTURNED),
    world("obscure-works", Citing(obscure=0.3), runs=300, warning=claims.UNMEASURED),
    world("planted-warming", Citing(warming=_detectable_warming(30)), power=0.75),
    world("planted-works", Citing(fame=0.32, age=0.95, hops=0.26), power=0.75),
    world("planted-corrected", Citing(**_JUDGED, models=1, labelled=150, warming=0.55), power=0.75),
    world("remedy-does-nothing", _VARIED),
    world("remedy-works", replace(_VARIED, is_remedied=True), power=0.75),
)


def every_estimate() -> list[Estimate]:
    return audit(_WHOLE, np.random.default_rng(0))


def hard_world(papers: int) -> World:
    citing = Citing(papers=papers, heavy_tails=True, length_spread=1, garbled=0.25)
    return world(f"hard-{papers}", citing)
