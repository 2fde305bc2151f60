"""`citeaudit plan`."""

from citeaudit.cli.terminal import say, show_alerts, show_table
from citeaudit.core.prices import price_of
from citeaudit.core.providers.cautions import cautions
from citeaudit.core.providers.wire import MAX_SEARCHES
from citeaudit.core.study.file import Study
from citeaudit.core.waiting import step
from citeaudit.experiments.kind import Workload
from citeaudit.experiments.kinds import design_of, experiments, kinds_of
from citeaudit.pipeline.collect.caps import Cap, default_cap, stated_cap
from citeaudit.pipeline.collect.freezing import refuse_changes, refuse_unhonoured
from citeaudit.pipeline.collect.releases import Roster
from citeaudit.pipeline.state import current_audit
from citeaudit.warehouse.progress import model_progress
from citeaudit.warehouse.raw import RawStore


def show_plan(study: Study, audit_id: str | None, model_names: list[str] | None) -> None:
    audit = current_audit(RawStore(study.outputs.raw), audit_id)
    named, stated = [model.name for model in study.models], stated_cap(study, audit)
    refuse_unhonoured(study, study.models)
    if study.watch:
        roster = Roster(study, audit, stated.usd if stated else None)
        study = roster.study
        show_alerts(roster.alerts, study.folder)
    models, design = study.chosen(model_names), design_of(study)
    refuse_changes(audit, study, design)
    workloads = []
    for kind, experiment in zip(kinds_of(study), experiments(study, audit, design), strict=True):
        with step(f"Planning the {kind.name} audit"):
            preview = experiment.preview(models)
        say(f"A sample {kind.name} prompt", "bold")
        say(preview.sample_prompt)
        say(f"Audit {audit.audit_id}: the {kind.name} plan", "bold")
        for note in preview.notes:
            say(note)
        say()
        _show_costs(preview.workloads)
        workloads += preview.workloads
        say()
        if preview.precision:
            show_table(list(preview.precision[0]), [list(r.values()) for r in preview.precision])
        for assumption in preview.assumptions:
            say(f"Assumed: {assumption}")
    for caution in (caution for model in models for caution in cautions(model)):
        say(caution)
    if not model_names:
        _show_cap(stated or default_cap(workloads, named), workloads)
    if done := sum(model.valid for model in model_progress(audit)):
        say(f"{done:,} of these calls are answered already, and will not be paid for again.")


def _show_cap(cap: Cap, workloads: list[Workload]) -> None:
    if str(cap):
        say(str(cap))
    if cap.usd is not None:
        least, most = (
            sum(cost[side] for cost in map(_costs, workloads) if cost) for side in (0, 1)
        )
        verdict = (
            "fits"
            if most <= cap.usd
            else "does not fit"
            if least > cap.usd
            else "fits unless the answers are long"
        )
        say(
            f"The whole plan, at {_dollars(least)} to {_dollars(most)}, {verdict}.",
            "yellow" * (most > cap.usd),
        )


def _show_costs(workloads: list[Workload]) -> None:
    costs = [_costs(workload) for workload in workloads]
    rows = [
        [
            workload.model.name + " (simulated)" * workload.model.is_simulated,
            f"{workload.calls:,}",
            f"{workload.calls * workload.input_tokens:,.0f}",
            *(map(_dollars, cost) if cost else ["price unknown"] * 2),
        ]
        for workload, cost in zip(workloads, costs, strict=True)
    ]
    known = [cost for cost in costs if cost]
    rest = "" if all(costs) else " + unknown"
    rows.append(
        [
            "total",
            f"{sum(each.calls for each in workloads):,}",
            f"{sum(each.calls * each.input_tokens for each in workloads):,.0f}",
            *(_dollars(sum(cost[side] for cost in known)) + rest for side in (0, 1)),
        ]
    )
    show_table(["model", "calls", "input tokens", "cost", "cost at the caps"], rows)
    say(
        "Tokens are estimated at four bytes each. 'cost' is for one bare answer to each call; "
        "'at the caps', every call uses all of max_tokens and max_attempts."
    )
    if any(workload.searching_calls for workload in workloads):
        say(
            f"A call that may search is priced with one search, and at the caps with {MAX_SEARCHES}"
            ": their fees, and an allowance for the pages that they read."
        )


def _costs(workload: Workload) -> tuple[float, float] | None:
    price = price_of(workload.model)
    return (workload.cost_usd(price), workload.cost_usd(price, at_the_caps=True)) if price else None


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}"
