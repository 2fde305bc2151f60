"""What the design cannot show."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Part

TITLE = "Limits"


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    counts = {
        "focal paper": "select count(distinct focal_id) as n from fct_calls",
        "citing paper": "select count(*) as n from dim_papers",
    }
    papers = {
        name: audit.query(f"{sql} where audit_id = $audit")[0].n for name, sql in counts.items()
    }
    yield Part("limits.html", {"papers": papers})
