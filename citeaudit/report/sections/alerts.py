"""What needs a person."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Part

TITLE = "Alerts"


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    alerts = audit.mart("fct_alerts", "model_name, kind, subject")
    yield Part("alerts.html", {"alerts": alerts, "checks": audit.mart("fct_quality_checks")})
