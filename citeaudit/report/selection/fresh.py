"""The audit's fresh pools, beside the anchor pools and never among them."""

from collections.abc import Iterator

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Text
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table
from citeaudit.report.wording import counted, label

TITLE = "Fresh pools"


def blocks(audit: SelectionAudit) -> Iterator[Block]:
    pools = audit.query(
        "select distinct focal_id from fct_calls where audit_id = $audit and pool_set = 'fresh'"
    )
    if not pools:
        return

    def headline(pool_set: str) -> list[Row]:
        cues = audit.estimates("within_reference", pool_set=pool_set)
        similarity = audit.estimates("similarity_association", pool_set=pool_set, arm="all")
        gap = audit.estimates("cross_field", pool_set=pool_set, outcome="selection_rate")
        return [*(row for row in cues if row.unit == "pp"), *similarity, *gap]

    yield Text(
        f"This audit also showed {counted(len(pools), 'pool')} of recent papers, which a model is "
        "less likely to have met in training. They enter no other estimate. They are other papers "
        "than the anchor's, so a gap between the two need not come from training."
    )
    stub: Stub = {
        "Figure": lambda row: f"{label(row.term)}, {row.unit}",
        "Arm": lambda row: label(row.arm),
        **BY_MODEL,
    }
    columns = {"Anchor pools": headline("anchor"), "Fresh pools": headline("fresh")}
    yield estimate_table(audit, "fresh_pools", "anchor and fresh pools side by side", stub, columns)
