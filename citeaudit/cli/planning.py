"""`citeaudit plan`."""

from citeaudit.cli.terminal import say, show_alerts, show_table
from citeaudit.core.providers.wire import MAX_SEARCHES
from citeaudit.core.study.file import Study
from citeaudit.experiments.kind import Workload
from citeaudit.pipeline.collect.caps import Cap
from citeaudit.pipeline.collect.planning import costs_of, outlook_of


def show_plan(study: Study, audit_id: str | None, model_names: list[str] | None) -> None:
    outlook = outlook_of(study, audit_id, model_names)
    show_alerts(outlook.alerts, study.folder)
    workloads = []
    for kind, preview in outlook.previews.items():
        say(f"A sample {kind} prompt", "bold")
        say(preview.sample_prompt)
        say(f"Audit {outlook.audit_id}: the {kind} plan", "bold")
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
    for caution in outlook.cautions:
        say(caution)
    if outlook.cap:
        _show_cap(outlook.cap, workloads)
    if done := outlook.answered:
        say(f"{done:,} of these calls are answered already, and will not be paid for again.")


def _show_cap(cap: Cap, workloads: list[Workload]) -> None:
    if str(cap):
        say(str(cap))
    if cap.usd is not None:
        least, most = (
            sum(cost[side] for cost in map(costs_of, workloads) if cost) for side in (0, 1)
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
    costs = [costs_of(workload) for workload in workloads]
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


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}"
