"""The watched figures of an audit and of those before it."""

from collections.abc import Iterator, Mapping, Sequence

from citeaudit.models.drift.changes import Figure
from citeaudit.report.audit import PublishedAudit, Row, changed

# This audit and those before it, under the design that it has.
_HISTORY = """
    select history.* from fct_history as history
    inner join dim_audits as audits using (audit_id)
    inner join dim_audits as this on this.audit_id = $audit
    where kind = $kind and audits.created_at <= this.created_at
        and (audits.frozen_design -> $kind) = (this.frozen_design -> $kind)
    order by
        list_position($figures, figure), arm, term,
        audits.created_at, model_name = 'pooled', model_name
"""


def history(audit: PublishedAudit, kind: str, names: Mapping[str, str]) -> Iterator[Row]:
    for row in audit.query(_HISTORY, kind=kind, figures=list(names)):
        name = Figure(row.figure, row.arm, row.term).named(names)
        row.title = name[0].upper() + name[1:]
        yield row


def as_estimate(row: Row) -> Row:
    """Its paired change, in the form of a row of estimates."""
    drawn = {"estimate": row.difference_pp, "margin": row.noise_floor_pp, "null_value": 0}
    return changed(row, **drawn, unit="pp", ci_level=0.95, outcome=None, verdict=None, note=None)


def marks(audit: PublishedAudit, rows: Sequence[Row]) -> tuple[str, ...]:
    """An earlier audit may be simulated where this one is not."""
    is_unmarked = not audit.simulation and any(row.is_simulated for row in rows)
    return (*audit.marks(), *["Partly simulated"] * is_unmarked)
