"""The watched figures of an audit and of those before it."""

from collections.abc import Sequence

from citeaudit.core.figure_names import figure_name
from citeaudit.report.audit import PublishedAudit, Row, changed

# This audit and those before it, under the design that it has.
_HISTORY = """
    select history.* from fct_history as history
    inner join dim_audits as audits using (audit_id)
    inner join dim_audits as this on this.audit_id = $audit
    where audits.created_at <= this.created_at and if(
        kind = 'selection',
        audits.selection_design_digest = this.selection_design_digest,
        audits.masked_design_digest = this.masked_design_digest
    )
    order by
        kind desc, figure in ('agreement', 'kept_choices'), figure != 'cue', figure, arm, term,
        audits.created_at, model_name = 'pooled', model_name
"""


def history(audit: PublishedAudit) -> list[Row]:
    def titled(row: Row) -> Row:
        name = figure_name(row.figure, row.arm, row.term)
        return changed(row, title=name[0].upper() + name[1:])

    return list(map(titled, audit.query(_HISTORY)))


def marks(audit: PublishedAudit, rows: Sequence[Row]) -> tuple[str, ...]:
    """An earlier audit may be simulated where this one is not."""
    is_unmarked = not audit.simulation and any(row.is_simulated for row in rows)
    return (*audit.marks(), *["Partly simulated"] * is_unmarked)
