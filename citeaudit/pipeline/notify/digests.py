"""The one message that sums up a finished audit."""

from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.spend import Spend
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.outcome import Outcome
from citeaudit.pipeline.state import State, state_of
from citeaudit.report.wording import counted
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.bill import Bill
from citeaudit.warehouse.raw import RawStore


def tell_digest(study: Path, outcome: Outcome) -> None:
    notifier = Notifier(study)
    audits = all_audits(RawStore(notifier.outputs.raw))
    place = [audit.audit_id for audit in audits].index(outcome.audit_id)
    sent = {each.alerts[0].audit_id for each in notifier.outbox.notices() if each.event == "digest"}
    if not notifier.has("digest") or outcome.audit_id in sent or not audits[place].is_complete():
        return
    bill = Bill(audits[place])
    unpriced = [name for name in audits[place].models() if not bill.of_model(name)]
    lines = [
        f"Audit {outcome.audit_id} is complete, with {counted(len(outcome.alerts), 'alert')}.",
        f"It cost {sum(bill.by_model.values(), Spend())}"
        + f", not counting {', '.join(unpriced)}, whose price is unknown" * bool(unpriced)
        + ".",
        *(_changes(audits[place - 1], audits[place], bill) if place else ()),
        *(f"Alert: {alert.message}" for alert in outcome.alerts),
        *outcome.findings,
    ]
    digest = Alert(audit_id=outcome.audit_id, kind="digest", message="\n".join(lines), advice="")
    notifier.outbox.add("digest", [digest], send=True)
    notifier.deliver()


def _changes(before: Audit, audit: Audit, bill: Bill) -> list[str]:
    def only_in(one: Audit, other: Audit) -> list[str]:
        known = {key for model in other.models().values() for key in (model.name, model.identity)}
        return [
            name for name, model in one.models().items() if known.isdisjoint([name, model.identity])
        ]

    if state_of(before, is_quick=True) == State.DAMAGED:
        return []
    joined = (
        f"{name} joined, and cost {bill.of_model(name) or 'an unknown sum'}."
        for name in only_in(audit, before)
    )
    return [*joined, *(f"{name} left." for name in only_in(before, audit))]
