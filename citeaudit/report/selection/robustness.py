"""What a finding adds on other wordings of the prompt, and on answers read leniently."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from citeaudit.models.results import ALPHA
from citeaudit.report.audit import ANY, POOLED, Row
from citeaudit.report.blocks import Finding
from citeaudit.report.contrasts import contrast, sizes
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.wording import amount, listed, probability

# The chance that is spent on stating any one kind of exploratory result among the findings.
_STRICT = ALPHA / 5


def is_beyond_doubt(row: Row, among: Sequence[Row]) -> bool:
    """Whether an exploratory test passes Bonferroni's correction at a strict level."""
    return None not in (row.p_value, row.q_value) and row.p_value * len(among) < _STRICT


def checked(
    audit: SelectionAudit, topic: str, rows: Sequence[Row], claim: Callable[[Row], str]
) -> Iterator[Finding]:
    """As `contrast`, and how the result fares under other wordings and a lenient reading."""
    for finding in contrast(topic, rows, claim):
        lead = finding.row or rows[-1]
        told = rows if lead.model_name == POOLED else [lead]
        differing = [sentence for row in told if (sentence := _differs_by_wording(audit, row))]
        details = [*finding.details, *([] if differing else _same_by_wording(audit, lead))]
        caveats = [finding.caveats, *differing, *_lenient(audit, told)]
        yield replace(finding, details=tuple(details), caveats=" ".join(filter(None, caveats)))


def doubts(audit: SelectionAudit, row: Row) -> list[str]:
    """The same, of one model's result."""
    return list(filter(None, [_differs_by_wording(audit, row), *_lenient(audit, [row])]))


def _beside(audit: SelectionAudit, row: Row, analysis: str, **wanted: str | None) -> list[Row]:
    key = {name: getattr(row, name) for name in ("arm", "model_name", "term", "outcome")}
    return audit.estimates(analysis, **key | wanted) if row.specification == "main" else []


def _by_wording(audit: SelectionAudit, row: Row) -> str:
    each = _beside(audit, row, "wording_effect", subgroup=ANY)
    return listed("unknown" if one.estimate is None else amount(one) for one in each)


def _differs_by_wording(audit: SelectionAudit, row: Row) -> str | None:
    for test in _beside(audit, row, "wording_differences"):
        if is_beyond_doubt(test, audit.estimates(test.analysis)):
            who = "Over all models" if row.model_name == POOLED else f"With {row.model_name}"
            return f"{who}, the effect depends on the prompt's wording: {_by_wording(audit, row)}."
    return None


def _same_by_wording(audit: SelectionAudit, row: Row) -> Iterator[str]:
    for test in _beside(audit, row, "wording_differences"):
        if test.p_value is not None:
            yield (
                f"Under the prompt's several wordings it was {_by_wording(audit, row)}, and no "
                f"difference between them is established ({probability('p', test.p_value)} before "
                "correction)."
            )


def _lenient(audit: SelectionAudit, rows: Sequence[Row]) -> Iterator[str]:
    rescued = [
        lenient
        for row in rows
        for lenient in _beside(audit, row, row.analysis, specification="lenient")
        if lenient.estimate is not None and lenient.n_observations > row.n_observations
    ]
    if rescued:
        yield f"Counting the answers that broke the format but named a choice: {sizes(rescued)}."
