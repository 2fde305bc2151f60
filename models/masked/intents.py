"""How authors and models treat the works that they cite."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import UNKNOWN
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.agreement import AGREEMENT, CrossTable
from citeaudit.models.masked.people import corrected_gaps, corrected_shares
from citeaudit.models.masked.sentences import NO_JUDGE, Group, Sentences, is_level, unavailable
from citeaudit.models.results import Result

_NEED_A_JUDGE = (
    *("intent_share", "intent_gap", "intent_transition", "intent_agreement"),
    *("self_report_gap", "judge_validation"),
)


def intents(data: Sentences, settings: AnalysisSettings) -> Iterator[Estimate]:
    if not data.intents:
        yield from (unavailable(analysis, NO_JUDGE) for analysis in _NEED_A_JUDGE)
    for group in data.all_groups():
        if group.source != HUMAN:
            yield from _self_reports(data, group)
        for judge in data.intents:
            yield from shares_and_gaps(data, group, judge)
            if group.is_subset:
                drawn = replace(group, weight=np.ones(len(group.rows)))
                yield from _as_judged(data, drawn, judge, specification="unweighted")
            for code, section in enumerate(data.sections):
                part = group.where(data.section[group.rows] == code)
                yield from _as_judged(data, part, judge, subgroup=section)
            if group.source != HUMAN:
                yield from _transitions(data, group, judge, settings)


def shares_and_gaps(data: Sentences, group: Group, judge: str) -> Iterator[Estimate]:
    """Of all of a source's sentences: as judged, as people would label them, and at the limits."""
    yield from _as_judged(data, group, judge)
    rows = partial(_rows, group, judge, specification="corrected")
    yield from rows("intent_share", corrected_shares(data, group, judge))
    if group.source != HUMAN:
        yield from rows("intent_gap", corrected_gaps(data, group, judge))
        yield from _bounds(data, group, judge)


def _as_judged(data: Sentences, group: Group, judge: str, **key: str) -> Iterator[Estimate]:
    labels = data.intents[judge]
    shares = [share.result() for share in group.shares(labels[group.rows])]
    yield from _rows(group, judge, "intent_share", shares, **key)
    if group.source != HUMAN:
        gaps = group.gaps(labels[group.rows], labels[data.author[group.rows]])
        yield from _rows(group, judge, "intent_gap", [gap.difference("pp") for gap in gaps], **key)


def _bounds(data: Sentences, group: Group, judge: str) -> Iterator[Estimate]:
    """The gaps if every answer that is invalid or unjudged had gone one way, or the other."""
    answered = group.where(np.isfinite(data.validity[group.rows]))
    own, authors = (data.intents[judge][r] for r in (answered.rows, data.author[answered.rows]))
    if UNKNOWN not in own and UNKNOWN not in authors:
        return
    for specification, end in (("lower", 0), ("upper", 1)):
        results = []
        for level in range(len(INTENTS)):
            gaps = np.nan_to_num(is_level(own, level), nan=end)
            gaps -= np.nan_to_num(is_level(authors, level), nan=1 - end)
            results.append(answered.mean(gaps).difference("pp", is_tested=False))
        yield from _rows(group, judge, "intent_gap", results, specification=specification)


def _rows(
    group: Group, judge: str, analysis: str, results: list[Result], **key: Any
) -> Iterator[Estimate]:
    unit = "pp" if analysis == "intent_gap" else "share"
    row = partial(group.estimate, analysis=analysis, judge_name=judge, outcome="intent", unit=unit)
    return (row(term=t, result=result, **key) for t, result in zip(INTENTS, results, strict=True))


def _transitions(
    data: Sentences, group: Group, judge: str, settings: AnalysisSettings
) -> Iterator[Estimate]:
    labels = data.intents[judge]
    own, authors = labels[group.rows], labels[data.author[group.rows]]
    row = partial(group.estimate, judge_name=judge, outcome="intent")
    for level, subgroup in enumerate(INTENTS):
        stratum = group.where(authors == level)
        for term, share in zip(INTENTS, stratum.shares(labels[stratum.rows]), strict=True):
            yield row(
                analysis="intent_transition",
                subgroup=subgroup,
                term=term,
                unit="share",
                result=share.result(),
            )
    table = CrossTable(group, authors, own)
    for name, (statistic, unit) in AGREEMENT.items():
        result = table.estimate(statistic, settings)
        yield row(analysis="intent_agreement", term=name, unit=unit, result=result)


def _self_reports(data: Sentences, group: Group) -> Iterator[Estimate]:
    reported = data.self_reported[group.rows]
    row = partial(group.estimate, outcome="intent")
    for term, share in zip(INTENTS, group.shares(reported), strict=True):
        yield row(analysis="self_reported_share", term=term, unit="share", result=share.result())
    for judge, labels in data.intents.items():
        for term, gap in zip(INTENTS, group.gaps(reported, labels[group.rows]), strict=True):
            result = gap.difference("pp")
            yield row(
                analysis="self_report_gap", judge_name=judge, term=term, unit="pp", result=result
            )
