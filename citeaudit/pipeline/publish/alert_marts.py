"""The marts that come from the outbox. Alerts go out after an audit is built, so dbt cannot."""

from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.version import code_version
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.publishing import Draft


def add_alert_marts(draft: Draft, outputs: Outputs) -> None:
    outbox = Outbox(outputs)
    if draft.renew("alerts", digest(outbox.folder.fingerprint(), draft.fingerprints)):
        key = ("audit_id", "alert_id")
        draft.replace_rows("fct_alert_deliveries", outbox.delivery_rows(), (*key, "target_id"))
        draft.replace_rows("fct_alert_history", outbox.history_rows(), (*key, "raised_at"))


def publish_alert_marts(outputs: Outputs) -> None:
    if Outbox(outputs).notices():
        draft = Draft(outputs, code_version())
        if draft.fingerprints:
            add_alert_marts(draft, outputs)
            draft.publish()
