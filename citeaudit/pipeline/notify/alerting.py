"""Decides which alerts are news, which have ended, and which belong in one message."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.section import unknown
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.warehouse.audits import all_audits
from citeaudit.warehouse.outbox import Episode, Outbox
from citeaudit.warehouse.raw import RawStore
from citeaudit.warehouse.reading import audit_ids, open_warehouse, published_alerts

# These are about one audit. The same in the next audit is news, and its absence is none.
_OF_ONE_AUDIT = ("stopped", "failed", "drift", "version_changed")
_ORDER = ("critical", "warning", "info")


def tell(study: Path, alerts: Sequence[Alert]) -> None:
    """Raise those that are new, and send whatever waits."""
    notifier = Notifier(study)
    _raise(notifier, alerts)
    notifier.deliver()


def tell_outcome(study: Path, audit_id: str, alerts: Sequence[Alert]) -> None:
    """`alerts` are all that a published run of this audit gave, so any other of its has ended."""
    notifier = Notifier(study)
    outbox, latest = notifier.outbox, all_audits(RawStore(notifier.outputs.raw))[-1]
    is_latest = latest.audit_id == audit_id
    # Until an audit is complete, it cannot show that last month's trouble is over.
    replaces_earlier = is_latest and latest.is_complete()
    current = {alert.alert_id: alert for alert in alerts}
    lasting = {_cause(alert): alert for alert in alerts if alert.kind not in _OF_ONE_AUDIT}
    not_rebuilt = {alert.audit_id for alert in alerts if alert.kind == "not_rebuilt"}
    resolved = []
    for alert_id, episode in outbox.standing().items():
        old = episode.alert
        if alert_id in current:
            # A budget that was raised, but not enough, is news again.
            if old.subject == "budget" and old.message != current[alert_id].message:
                outbox.add("superseded", [old])
        elif successor := lasting.get(_cause(old)):
            _carry_over(outbox, episode, successor)
        elif old.kind == "failed" and old.audit_id in not_rebuilt:
            outbox.add("superseded", [old])
        elif old.audit_id == audit_id or (is_latest and old.kind == "failed"):
            resolved.append(old)
        elif replaces_earlier and old.kind in _OF_ONE_AUDIT:
            outbox.add("superseded", [old])
        elif replaces_earlier:
            resolved.append(old)
    outbox.add("resolved", resolved, send=notifier.has("notify"))
    # A batch that is still out needs time, not a person.
    _raise(notifier, [alert for alert in alerts if alert.subject != "batch_pending"])
    notifier.deliver()


def end_failures(study: Path) -> None:
    """The schedule has read the study and found nothing to do, so what stopped it is mended."""
    notifier = Notifier(study)
    failures = (each.alert for each in notifier.outbox.standing().values())
    notifier.outbox.add(
        "resolved", (a for a in failures if a.kind == "failed"), send=notifier.has("notify")
    )
    notifier.deliver()


def open_alerts(outputs: Outputs) -> list[Alert]:
    """Those that stand, and that nobody has acknowledged."""
    outbox = Outbox(outputs)
    standing = [each.alert for each in outbox.standing().values() if not each.acknowledged_at]
    return standing + _never_told(outputs, outbox)


def acknowledge(outputs: Outputs, alert_ids: Iterable[str], note: str) -> list[Alert]:
    outbox = Outbox(outputs)
    unrecorded = {alert.alert_id: alert for alert in _never_told(outputs, outbox)}
    known = {alert_id: each.alert for alert_id, each in outbox.standing().items()} | unrecorded
    for alert_id in (wanted := list(dict.fromkeys(each.strip().lower() for each in alert_ids))):
        if alert_id not in known:
            raise BadInputError(
                unknown("open alert", alert_id, known) if known else "No alert is open."
            )
    outbox.add("raised", (unrecorded[each] for each in wanted if each in unrecorded))
    outbox.add("acknowledged", (known[each] for each in wanted), note=note)
    return [known[each] for each in wanted]


def _never_told(outputs: Outputs, outbox: Outbox) -> list[Alert]:
    """The latest audit's alerts that a rebuild found, or a release that kept no history."""
    known = {each.alert.alert_id for each in outbox.episodes()}
    with suppress(CiteauditError), open_warehouse(outputs.warehouse) as db:
        latest = (a for audit_id in audit_ids(db)[-1:] for a in published_alerts(db, audit_id))
        return [alert for alert in latest if alert.can_end and alert.alert_id not in known]
    return []


def _raise(notifier: Notifier, alerts: Sequence[Alert]) -> None:
    outbox = notifier.outbox
    told = {e.alert.alert_id for e in outbox.episodes() if e.stands or not e.alert.can_end}
    format_1 = {notice.notice_id for notice in outbox.notices() if notice.at is None}
    format_1 -= {each.alert.alert_id for each in outbox.episodes()}
    new = [alert for alert in alerts if alert.alert_id not in told]
    outbox.add("raised", (alert for alert in new if alert.alert_id in format_1))  # sent already
    for group in _by_cause([alert for alert in new if alert.alert_id not in format_1]):
        outbox.add("raised", group, send=notifier.has("notify"))


def _by_cause(alerts: Sequence[Alert]) -> Iterable[list[Alert]]:
    """One message for all that concerns a model, and one for the models that one thing stopped."""
    stopped_by = {alert.model_name: alert.subject for alert in alerts if alert.kind == "stopped"}
    groups = defaultdict(list)
    for alert in sorted(alerts, key=lambda alert: _ORDER.index(alert.severity)):
        is_shared = alert.model_name == "all" or alert.kind in ("model_held", "model_over_cap")
        own = (
            stopped_by.get(alert.model_name),
            alert.model_name not in stopped_by and alert.model_name,
        )
        groups[alert.kind if is_shared else own].append(alert)
    return groups.values()


def _cause(alert: Alert) -> tuple[str, str, str]:
    about = alert.audit_id if alert.kind in ("not_rebuilt", "jobs_left") else alert.model_name
    return alert.kind, about, alert.subject


def _carry_over(outbox: Outbox, episode: Episode, successor: Alert) -> None:
    outbox.add("superseded", [episode.alert])
    if successor.alert_id not in outbox.standing():
        outbox.add("raised", [successor])
        outbox.add(
            "acknowledged", [successor] if episode.acknowledged_at else [], note=episode.note or ""
        )
