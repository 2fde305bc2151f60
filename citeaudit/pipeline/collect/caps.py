"""The cap that every paid audit has, and keeps from one run to the next."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Literal

from citeaudit.core.prices import FREE, IN_TOKENS, may_cost_money, price_of
from citeaudit.core.records import Record
from citeaudit.core.study.file import Study
from citeaudit.experiments.kind import Workload
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.progress import ModelProgress, model_progress

_HEADROOM = 2  # times the highest cost that the plan foresees
_MARGIN = 1.1
_WORST_CASE = 6  # times its cost at the caps: the room that a long last call must find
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


def with_shortfall(
    stops: list[Stop], audit: Audit, cap: Cap, workloads: list[Workload], waiting: Counter[str]
) -> list[Stop]:
    """The models that the budget has stopped get one message, which says what would finish them."""
    short = [s for s in stops if s.reason == "budget" and s.model_name not in cap.tokens]
    if not short:
        return stops
    names, progress = [str(stop.model_name) for stop in short], model_progress(audit)
    used = sum(each.spend.most_usd for each in progress if each.spend)
    needed = sum(_still_to_pay(each, workloads, waiting[each.model_name]) for each in progress)
    dearest = max(_cost(load, at_the_caps=True) / max(load.calls, 1) for load in workloads)
    enough = math.ceil(100 * (used + _MARGIN * needed + _WORST_CASE * dearest)) / 100
    message = (
        f"Up to ${used:,.2f} of the audit's budget of ${cap.usd:,.2f} is used, which leaves no "
        f"room for the {sum(waiting[name] for name in names):,} open calls of {', '.join(names)}. "
        f"Finishing should cost about ${needed:,.2f} more. Set `budget_usd = {enough:.2f}` in the "
        f"study, or give `--budget {enough:.2f}`."
    )
    return [s.model_copy(update={"message": message}) if s in short else s for s in stops]


def _still_to_pay(model: ModelProgress, workloads: list[Workload], open_calls: int) -> float:
    """At what its answers have cost so far, and with the stages that are not yet planned."""
    loads = [load for load in workloads if load.model.name == model.model_name]
    if not (calls := sum(load.calls for load in loads)) or not model.spend:
        return 0
    answered = model.valid + model.invalid
    each = max(sum(map(_cost, loads)) / calls, model.spend.certain_usd / max(answered, 1))
    return each * max(open_calls, calls - answered - model.failed)


def _cost(load: Workload, at_the_caps: bool = False) -> float:
    return load.cost_usd(price_of(load.model) or FREE, at_the_caps=at_the_caps)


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
