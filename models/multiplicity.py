"""Corrects p-values for the number of tests in their family."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from citeaudit.models.columns import Floats
from citeaudit.models.marts import POOLED

Record = dict[str, Any]  # a row of `fct_estimates`

HEADLINE = "headline"

_SAME_TEST = ("arm", "analysis", "specification", "outcome", "term", "estimate", "p_value")


def add_q_values(records: Sequence[Record]) -> None:
    """Holm's correction for the headlines, and Benjamini and Hochberg's in every other family.

    A test that is withheld, or that was declared and could not be run, gets no q-value. It still
    counts towards the size of its family.
    """
    headlines, families = defaultdict(list), defaultdict(list)
    for record in records:
        is_tested = record["p_value"] is not None
        if is_tested and record["is_headline"]:
            headlines[record["pool_set"]].append(record)
        if record["is_declared"] or (is_tested and not record["is_headline"]):
            families[record["pool_set"], record["family"]].append(record)
    for members in headlines.values():
        _correct_headlines(members)
    for members in families.values():  # second, so that a declared headline keeps its own family
        _store(members, _false_discovery_rates(_p_values(members)))


def holm(p_values: Floats) -> Floats:
    # statsmodels' version collects garbage on every call, which would dominate a simulation.
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.asarray(np.minimum(stepped, 1)[np.argsort(order)])


def _false_discovery_rates(p_values: Floats) -> Floats:
    from statsmodels.stats.multitest import fdrcorrection  # `plan` should not wait for it

    return np.asarray(fdrcorrection(p_values)[1])


def _correct_headlines(members: list[Record]) -> None:
    """The pooled row of a lone model repeats that model's test, so the two count once."""

    def test(record: Record) -> tuple[Any, ...]:
        return tuple(record[name] for name in _SAME_TEST)

    own = {test(record): record for record in members if record["model_name"] != POOLED}
    distinct = [r for r in members if r["model_name"] != POOLED or test(r) not in own]
    _store(distinct, holm(_p_values(distinct)))
    for record in members:
        record["q_value"] = own.get(test(record), record)["q_value"]


def _decides(record: Record) -> bool:
    return record["p_value"] is not None and not record["withheld_reason"]


def _p_values(members: list[Record]) -> Floats:
    return np.array([record["p_value"] if _decides(record) else 1.0 for record in members])


def _store(members: list[Record], q_values: Floats) -> None:
    for record, q_value in zip(members, q_values, strict=True):
        record["q_value"] = float(q_value) if _decides(record) else None
