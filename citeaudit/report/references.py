"""Graded references as evidence."""

from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.wording import label, listed


def unfound_references(sql: str, audit: PublishedAudit, row: Row) -> Evidence | None:
    """`sql` gives a model's references of some `{grades}`."""
    description = "references that no lookup found, and that may still exist"
    unfound = sql.format(grades="'not_found'")
    return sampled(audit, description, unfound, graded_reference, model=row.model_name)


def graded_reference(row: Row) -> Case:
    written = Side(
        "As read from the answer", row.as_written or row.title or "", call_id=row.call_id
    )
    title = label(row.outcome) + (f": {listed(row.problems)}" if row.problems else "")
    if not row.work_id:
        return Case(title, [written])
    record = Side(f"The record, {row.work_id}", row.as_recorded or "")
    wrong = [*(row.problems or ()), *["title"] * (row.outcome == "garbled")]
    return Case(title, [written, record], is_paired=True, wrong=list(map(label, wrong)))
