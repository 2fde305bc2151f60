"""`citeaudit status`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from citeaudit.cli.terminal import say, show_alerts, show_table
from citeaudit.core.alerts import Alert, naming_study
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import now
from citeaudit.core.spend import figures_of
from citeaudit.core.study.file import Study
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.collect.caps import recorded_cap
from citeaudit.pipeline.health import problems
from citeaudit.pipeline.notify.alerting import open_alerts
from citeaudit.pipeline.progress import progress_of
from citeaudit.pipeline.schedule import unaudited_months
from citeaudit.pipeline.state import State, in_words, state_of, with_open_jobs
from citeaudit.pipeline.studies import load_study, stored_study
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.progress import ModelProgress
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse, published_alerts


def show_status(file: Path, audit_id: str | None, as_json: bool) -> bool:
    """Returns whether the study is healthy."""
    outputs, study = Outputs(file.parent), None
    with suppress(BadInputError):  # it is then among the problems
        study = load_study(file)
    every = all_audits(RawStore(outputs.raw))
    audit = next((a for a in reversed(every) if audit_id in (None, a.audit_id)), None)
    if audit_id and not audit:
        raise BadInputError(f"{outputs.raw} holds no audit '{audit_id}'.")
    state = state_of(audit) if audit else None
    notes = list(_notes(outputs, study, every))
    models: list[ModelProgress] = []
    alerts: list[Alert] = []
    if audit and state != State.DAMAGED:
        recorded = list(audit.models().values())
        current = list(study.models) if study and audit is every[-1] else []
        models = progress_of(audit, current)
        alerts = _alerts(outputs, audit, models)
        known = {key for model in recorded for key in (model.name, model.identity)}
        if new := [each.name for each in current if known.isdisjoint([each.name, each.identity])]:
            notes.append(
                f"The study now also has {', '.join(new)}, which this audit has not asked."
            )
        notes += filter(None, [str(recorded_cap(audit) or "")])
    wrong, still_open = list(problems(file)), open_alerts(outputs)
    if as_json:
        status = {
            "audit_id": audit.audit_id if audit else None,
            "is_complete": state == State.COMPLETE,
            "state": state,
            "is_healthy": not (wrong or still_open),
            "problems": wrong,
            "open_alerts": [alert.model_dump() for alert in still_open],
            "models": list(map(_as_json, models)),
            "notes": notes,
            "alerts": [alert.model_dump() for alert in alerts],
        }
        print(json.dumps(status, indent=2))
        return not (wrong or still_open)
    if audit and state:
        say(in_words(audit, state), "bold")
    elif not wrong:
        say("No audit has begun. `citeaudit run` starts one.")
    if models:
        headers = ["model", "planned", "valid", "invalid", "failed", "pending", "spent", "reasons"]
        show_table(headers, map(_row, models))
    for note in notes:
        say(note)
    open_ids = {alert.alert_id for alert in still_open}
    seen = {key: each for key, each in Outbox(outputs).standing().items() if each.acknowledged_at}
    show_alerts((a for a in alerts if a.alert_id not in {*open_ids, *seen}), outputs.folder)
    for each in seen.values():
        say(f"Acknowledged: {each.alert.message} {each.note or ''}")
    for alert in still_open:
        say(f"Open alert {alert.alert_id}: {alert.in_words(outputs.folder)}", "yellow")
    for problem in wrong:
        say(f"Problem: {naming_study(problem, outputs.folder)}", "red")
    say("The study is not healthy." if wrong or still_open else "The study is healthy.", "bold")
    return not (wrong or still_open)


def _notes(outputs: Outputs, study: Study | None, every: list[Audit]) -> Iterator[str]:
    """What earlier months left open, and what comes next."""
    for audit in every[:-1]:
        if (state := state_of(audit, is_quick=True)) not in (State.COMPLETE, State.DAMAGED):
            yield in_words(audit, state)
    for name in with_open_jobs(RawStore(outputs.raw)):
        yield f"Audit {name} has batch jobs that are paid for. The next run tries to collect them."
    if study and every:
        if missed := [f"{due:%Y-%m}" for due in unaudited_months(study, every[-1].began_at())]:
            yield f"No audit ran in {', '.join(missed)}."
        due = study.schedule.next_due(now())
        yield f"Under `serve`, the next audit is due at {due:%Y-%m-%d %H:%M %Z}."


def _as_json(model: ModelProgress) -> dict[str, object]:
    return {k: v for k, v in vars(model).items() if k != "spend"} | figures_of(model.spend)


def _row(model: ModelProgress) -> list[object]:
    return [
        model.model_name + " (simulated)" * model.is_simulated,
        *(model.planned, model.valid, model.invalid, model.failed, model.pending),
        model.spend or "price unknown",
        ", ".join(f"{count} {reason}" for reason, count in model.reasons.items()),
    ]


def _alerts(outputs: Outputs, audit: Audit, models: list[ModelProgress]) -> list[Alert]:
    """The published alerts once the calls have ended; until then, the invalid rates so far."""
    if audit.last_event().event != "started":
        with suppress(CiteauditError), open_warehouse(outputs.warehouse) as db:
            if published := published_alerts(db, audit.audit_id):
                return published
    limit = stored_study(audit).alerts.max_invalid_rate
    return [
        Alert(
            audit_id=audit.audit_id,
            kind="invalid_rate",
            model_name=model.model_name,
            message=f"{model.model_name}: {model.invalid_rate:.1%} of first answers are invalid.",
            advice="Ctrl-C stops a run safely.",
        )
        for model in models
        if (model.invalid_rate or 0) > limit
    ]
