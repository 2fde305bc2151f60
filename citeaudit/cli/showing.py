"""`citeaudit show`."""

from citeaudit.cli.terminal import say
from citeaudit.core.assessment import assess
from citeaudit.core.errors import BadInputError
from citeaudit.core.hiding import without
from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.core.study.location import Outputs
from citeaudit.experiments.kinds import stages_of
from citeaudit.pipeline.state import State, state_of
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.bundles import derived_tables
from citeaudit.warehouse.raw import RawStore


def show_call(outputs: Outputs, call_id: str) -> None:
    wanted = call_id.strip().lower().removeprefix("call-")
    audits = [
        audit
        for audit in reversed(all_audits(RawStore(outputs.raw)))
        if state_of(audit, is_quick=True) != State.DAMAGED and not derived_tables(audit).exists()
    ]
    for place, audit in enumerate(audits):
        if row := next((row for row in audit.rows("calls") if row["call_id"] == wanted), None):
            call = PlannedCall(**row)
            if system := audit.models()[call.model_name].system:
                say("The system prompt", "bold")
                say(f"{system}\n")
            say("The prompt", "bold")
            say(_stage_of(audit, call).prompt(call.item_id).text)
            _show_answers(audit, call)
            _show_the_same_before(audit, call, audits[place + 1 :])
            return
    raise BadInputError(f"No audit in {outputs.raw} has the call '{call_id}' with its texts.")


def _stage_of(audit: Audit, call: PlannedCall) -> Stage:
    stage = stages_of(stored_experiments(audit))[call.stage]
    return without(stage, audit.models()[call.model_name].hide)


def _show_the_same_before(audit: Audit, call: PlannedCall, earlier: list[Audit]) -> None:
    """By the model under any name, or else by its family, as drift compares them."""
    model = audit.models()[call.model_name]
    for before in earlier:
        models = before.models()
        likeness = {
            name: (
                name == model.name,
                other.identity == model.identity,
                bool(model.family) and other.family == model.family,
            )
            for name, other in models.items()
        }
        same = (row for row in before.rows("calls") if row["prompt_sha256"] == call.prompt_sha256)
        if related := [PlannedCall(**row) for row in same if any(likeness[row["model_name"]])]:
            closest = max(
                related, key=lambda c: (likeness[c.model_name], c.item_id == call.item_id)
            )
            _show_answers(before, closest)
            return
    say("No earlier audit asked this model the same.")


def _show_answers(audit: Audit, call: PlannedCall) -> None:
    stage = _stage_of(audit, call)
    mark = " (simulated)" * audit.models()[call.model_name].is_simulated
    say(
        f"\nAudit {audit.audit_id}, {call.model_name}{mark}, {call.stage} call {call.call_id}",
        "bold",
    )
    attempts = [attempt for attempt in audit.attempts() if attempt.call_id == call.call_id]
    for attempt in attempts:
        read = assess(attempt, stage, call.item_id)
        verdict = ": ".join(filter(None, (read.outcome, read.reason)))
        say(
            f"Attempt {attempt.sequence}, {attempt.started_at:%Y-%m-%d %H:%M} UTC, {verdict}",
            "bold",
        )
        say(read.text)
    withdrawals = [each for each in audit.withdrawals() if each.call_id == call.call_id]
    for each in withdrawals:
        say(f"An answer was withdrawn on {each.at:%Y-%m-%d}" + f": {each.note}" * bool(each.note))
    if not attempts and not withdrawals:
        say("It has not been asked.")
