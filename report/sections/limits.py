"""What the design cannot show."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.blocks import Block, Part

TITLE = "Limits"


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    clusters = max((row.n_clusters for row in audit.all_estimates), default=0)
    yield Part("limits.html", {"clusters": clusters})
