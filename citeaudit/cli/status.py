"""`citeaudit status`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from citeaudit.cli.terminal import say, show_alerts, show_table
from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.spend import figures_of
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.models import ModelSettings
from citeaudit.pipeline.collect.caps import recorded_cap
from citeaudit.pipeline.state import State, state_of, with_open_jobs
from citeaudit.pipeline.studies import load_study, stored_study
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.losses import refuse_damage, refuse_lost_audits
from citeaudit.warehouse.progress import ModelProgress, model_progress
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import open_warehouse, published_alerts

_IN_WORDS = {
    State.COLLECTING: "not complete: a run is asking the models, or ended while it was.",
    State.UNPUBLISHED: "not complete: it is not published yet. `citeaudit rebuild` does that.",
    State.STOPPED: "not complete: it stopped with calls open.",
    State.HELD: "not complete: its open calls wait for a person.",
    State.DAMAGED: "damaged.",
    State.COMPLETE: "complete.",
}


def show_status(file: Path, audit_id: str | None, as_json: bool) -> None:
    outputs = Outputs(file.parent)
    every = all_audits(RawStore(outputs.raw))
    audit = next((a for a in reversed(every) if audit_id in (None, a.audit_id)), None)
    if audit_id and not audit:
        raise BadInputError(f"{outputs.raw} holds no audit '{audit_id}'.")
    states = {each: state_of(each, is_quick=each is not audit) for each in every}
    state, notes = states[audit] if audit else None, list(_unfinished(outputs, states, audit))
    models: list[ModelProgress] = []
    alerts: list[Alert] = []
    if audit and state != State.DAMAGED:
        recorded = list(audit.models().values())
        current = _current_models(file) if audit is every[-1] else []
        models = model_progress(audit, _repriced(recorded, current))
        alerts = _alerts(outputs, audit, models)
        known = {key for model in recorded for key in (model.name, model.identity)}
        if new := [
            model.name for model in current if known.isdisjoint([model.name, model.identity])
        ]:
            notes.append(
                f"The study now also has {', '.join(new)}, which this audit has not asked."
            )
        notes += filter(None, [str(recorded_cap(audit) or "")])
    if as_json:
        status = {
            "audit_id": audit.audit_id if audit else None,
            "is_complete": state == State.COMPLETE,
            "state": state,
            "models": list(map(_as_json, models)),
            "notes": notes,
            "alerts": [alert.model_dump() for alert in alerts],
        }
        print(json.dumps(status, indent=2))
        return
    if audit and state:
        say(f"Audit {audit.audit_id} is {_IN_WORDS[state]}", "bold")
        headers = ["model", "planned", "valid", "invalid", "failed", "pending", "spent", "reasons"]
        if models:
            show_table(headers, map(_row, models))
    for note in notes if audit or notes else ["No audit has begun. `citeaudit run` starts one."]:
        say(note)
    show_alerts(alerts)


def _unfinished(outputs: Outputs, states: dict[Audit, State], shown: Audit | None) -> Iterator[str]:
    """What is lost, damaged or left open, in any month."""
    damaged = (audit for audit, state in states.items() if state == State.DAMAGED)
    for refuse in (
        partial(refuse_lost_audits, outputs),
        *(partial(refuse_damage, a) for a in damaged),
    ):
        try:
            refuse()
        except CiteauditError as error:
            yield str(error)
    for audit, state in states.items():
        if audit is not shown and state not in (State.COMPLETE, State.DAMAGED):
            yield f"Audit {audit.audit_id} is {_IN_WORDS[state]}"
    for name in with_open_jobs(RawStore(outputs.raw)):
        yield f"Audit {name} has batch jobs that are paid for. The next run tries to collect them."


def _current_models(file: Path) -> list[ModelSettings]:
    with suppress(BadInputError):  # a study that is being edited still has a status
        return list(load_study(file).models)
    return []


def _repriced(recorded: list[ModelSettings], current: list[ModelSettings]) -> list[ModelSettings]:
    """A price that was added or mended in the study counts before a run has recorded it."""
    prices = {model.identity: model.price for model in current}
    return [m.model_copy(update={"price": prices.get(m.identity, m.price)}) for m in recorded]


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
            message=f"{model.model_name}: {model.invalid_rate:.1%} of answers are invalid so far.",
            advice="Ctrl-C stops a run safely.",
        )
        for model in models
        if (model.invalid_rate or 0) > limit
    ]
