"""The cap that every paid audit has, and keeps from one run to the next."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Literal

from citeaudit.core.prices import IN_TOKENS, may_cost_money, price_of
from citeaudit.core.records import Record
from citeaudit.core.study.file import Study
from citeaudit.experiments.kind import Workload
from citeaudit.warehouse.audits import Audit

_HEADROOM = 2  # times the highest cost that the plan foresees
_STOPPED_AT = re.compile(r"budget of \$([\d,.]+\d) is used")


class Cap(Record):
    source: Literal["--budget", "budget_usd", "default"]
    usd: float | None  # None if no model with a known price costs money
    study_usd: float | None = None  # the study's `budget_usd` at the time
    tokens: dict[str, float] = {}  # for each hosted model with no known price

    def __str__(self) -> str:
        caps = [f"${self.usd:,.2f}"] if self.usd is not None else []
        caps += [f"{tokens:,.0f} tokens for {name}" for name, tokens in self.tokens.items()]
        why = f"from {self.source}"
        if self.source == "default":
            why = "twice the most that `plan` foresees. --budget or budget_usd sets another"
        return f"The audit is capped at {' and '.join(caps)}, {why}." if caps else ""


def stated_cap(study: Study, audit: Audit, given_usd: float | None = None) -> Cap | None:
    """A --budget holds for its audit until another is given, or `budget_usd` is changed."""
    if given_usd is not None:
        return Cap(source="--budget", usd=given_usd, study_usd=study.budget_usd)
    last = recorded_cap(audit)
    if last and last.source == "--budget" and study.budget_usd in (None, last.study_usd):
        return last
    if study.budget_usd is not None:
        return Cap(source="budget_usd", usd=study.budget_usd, study_usd=study.budget_usd)
    return None


def default_cap(workloads: Iterable[Workload], named: Collection[str]) -> Cap:
    """A model that a watch brings raises the cap only if the study names no paid one."""
    dollars: defaultdict[str, float] = defaultdict(float)
    tokens: defaultdict[str, float] = defaultdict(float)
    for load in (each for each in workloads if may_cost_money(each.model)):
        price = price_of(load.model)
        foreseen = load.cost_usd(price or IN_TOKENS, at_the_caps=True)
        (dollars if price else tokens)[load.model.name] += _HEADROOM * foreseen
    usd = sum(dollars[name] for name in named) or sum(dollars.values()) or None
    return Cap(source="default", usd=usd, tokens=dict(tokens))


def recorded_cap(audit: Audit) -> Cap | None:
    if caps := list(audit.records("caps", Cap)):
        return caps[-1]
    # Format 1 recorded a --budget only in the message of the stop that it caused.
    stops = audit.last_event().stops if audit.exists else ()
    for found in filter(None, (_STOPPED_AT.search(stop.message) for stop in stops)):
        usd, study_usd = (
            float(found[1].replace(",", "")),
            list(audit.rows("studies"))[-1]["budget_usd"],
        )
        if study_usd is None or not math.isclose(usd, study_usd, abs_tol=1e-4):
            return Cap(source="--budget", usd=usd, study_usd=study_usd)
    return None
