"""`citeaudit status`."""

import json
from contextlib import suppress
from dataclasses import asdict

from citeaudit.cli.terminal import say, show_alerts, show_table
from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.state import State, state_of
from citeaudit.pipeline.studies import stored_study
from citeaudit.warehouse.audits import Audit, all_audits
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


def show_status(outputs: Outputs, audit_id: str | None, as_json: bool) -> None:
    audits = [a for a in all_audits(RawStore(outputs.raw)) if audit_id in (None, a.audit_id)]
    if audit_id and not audits:
        raise BadInputError(f"{outputs.raw} holds no audit '{audit_id}'.")
    audit = audits[-1] if audits else None
    models = model_progress(audit) if audit else []
    alerts = _alerts(outputs, audit, models) if audit else []
    state = state_of(audit) if audit else None
    if as_json:
        status = {
            "audit_id": audit.audit_id if audit else None,
            "is_complete": state == State.COMPLETE,
            "state": state,
            "models": [asdict(model) for model in models],
            "alerts": [alert.model_dump() for alert in alerts],
        }
        print(json.dumps(status, indent=2))
    elif audit and state:
        say(f"Audit {audit.audit_id} is {_IN_WORDS[state]}", "bold")
        headers = ["model", "planned", "valid", "invalid", "failed", "pending", "spent", "reasons"]
        show_table(headers, map(_row, models))
        show_alerts(alerts)
    else:
        say("No audit has begun. `citeaudit run` starts one.")


def _row(model: ModelProgress) -> list[object]:
    return [
        model.model_name + " (simulated)" * model.is_simulated,
        *(model.planned, model.valid, model.invalid, model.failed, model.pending),
        "price unknown" if model.cost_usd is None else f"${model.cost_usd:,.2f}",
        ", ".join(f"{count} {reason}" for reason, count in model.reasons.items()),
    ]


def _alerts(outputs: Outputs, audit: Audit, models: list[ModelProgress]) -> list[Alert]:
    """The published alerts once the calls have ended; until then, the invalid rates so far."""
    if state_of(audit) != State.COLLECTING:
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
