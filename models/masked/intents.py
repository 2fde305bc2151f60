"""How authors and models treat the works that they cite."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.models.columns import Codes
from citeaudit.models.estimates import Estimate
from citeaudit.models.masked.agreement import AGREEMENT, CrossTable, K
from citeaudit.models.masked.judges import Validation
from citeaudit.models.masked.means import Mean
from citeaudit.models.masked.sentences import NO_JUDGE, Group, Sentences, is_level, unavailable

_NEED_A_JUDGE = (
    *("intent_share", "intent_gap", "intent_transition", "intent_agreement"),
    *("self_report_gap", "judge_validation"),
)


def intents(
    data: Sentences, validations: Mapping[str, Validation], settings: AnalysisSettings
) -> Iterator[Estimate]:
    if not data.intents:
        yield from (unavailable(analysis, NO_JUDGE) for analysis in _NEED_A_JUDGE)
    for group in data.all_groups():
        if group.source != HUMAN:
            yield from _self_reports(data, group)
        for judge in data.intents:
            yield from _shares_and_gaps(data, group, judge, validations[judge])
            if group.source != HUMAN:
                yield from _transitions(data, group, judge, settings)


def shares(group: Group, labels: Codes) -> list[Mean]:
    return [group.mean(is_level(labels, level)) for level in range(K)]


def gaps(group: Group, labels: Codes, others: Codes) -> list[Mean]:
    """Differences in shares, on the rows that have both labels."""
    return [group.mean(is_level(labels, level) - is_level(others, level)) for level in range(K)]


def _shares_and_gaps(
    data: Sentences, whole: Group, judge: str, validation: Validation
) -> Iterator[Estimate]:
    labels = data.intents[judge]
    samples = {("main", "all"): whole}
    if whole.is_subset:
        samples["unweighted", "all"] = replace(whole, weight=np.ones(len(whole.rows)))
    for code, section in enumerate(data.sections):
        samples["main", section] = whole.where(data.section[whole.rows] == code)
    for (specification, subgroup), group in samples.items():
        own = labels[group.rows]
        means = {("intent_share", "share"): shares(group, own)}
        if group.source != HUMAN:
            means["intent_gap", "pp"] = gaps(group, own, labels[data.author[group.rows]])
        for (analysis, unit), judged in means.items():
            versions = {specification: [each.result() for each in judged]}
            if group is whole:
                versions["corrected"] = validation.corrected(judged)
            for version, results in versions.items():
                for term, result in zip(INTENTS, results, strict=True):
                    yield group.estimate(
                        analysis=analysis,
                        judge_name=judge,
                        specification=version,
                        outcome="intent",
                        subgroup=subgroup,
                        term=term,
                        unit=unit,
                        result=result.against(0).scaled(100) if unit == "pp" else result,
                    )


def _transitions(
    data: Sentences, group: Group, judge: str, settings: AnalysisSettings
) -> Iterator[Estimate]:
    labels = data.intents[judge]
    own, authors = labels[group.rows], labels[data.author[group.rows]]
    row = partial(group.estimate, judge_name=judge, outcome="intent")
    for level, subgroup in enumerate(INTENTS):
        stratum = group.where(authors == level)
        for term, share in zip(INTENTS, shares(stratum, labels[stratum.rows]), strict=True):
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
    for term, share in zip(INTENTS, shares(group, reported), strict=True):
        yield row(analysis="self_reported_share", term=term, unit="share", result=share.result())
    for judge, labels in data.intents.items():
        for term, gap in zip(INTENTS, gaps(group, reported, labels[group.rows]), strict=True):
            result = gap.difference("pp")
            yield row(
                analysis="self_report_gap", judge_name=judge, term=term, unit="pp", result=result
            )
