"""The results of the hypotheses that were frozen before the first call."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.report.blocks import Block, Finding, Part, Text
from citeaudit.report.wording import Value, label, model_label, probability

TITLE = "Declared results"
_UNITS = {"pp": " pp", "pp_per_sd": " pp per SD", "sd": " SD", "percent": "%", "years": " years"}


def findings(audit: PublishedAudit) -> Iterator[Finding]:
    for hypothesis in audit.study["analysis"]["hypotheses"]:
        yield from _results(audit, hypothesis["name"])


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    hypotheses = audit.study["analysis"]["hypotheses"]
    if hypotheses:
        yield Text(
            "These tests were fixed before the first call, and are corrected for multiple testing "
            "within their declared families. Everything else in this report is exploratory."
        )
    for hypothesis in hypotheses:
        yield Text(
            ": ".join(filter(None, (hypothesis["name"], hypothesis["statement"]))), "heading"
        )
        yield Part("findings.html", {"findings": {"": list(_results(audit, hypothesis["name"]))}})


def _results(audit: PublishedAudit, name: str) -> Iterator[Finding]:
    for row in audit.all_estimates:
        if name in (row.hypothesis or "").split(", "):
            topic = f"Declared {name}, {model_label(row.model_name)}"
            yield Finding(topic, _sentence(row), row, (f"Note: {row.note}.",) if row.note else ())


def _sentence(row: Row) -> str:
    keys = ("arm", "judge_name", "specification", "outcome", "subgroup")
    usual = ("none", "all", "main", "is_selected")
    scope = [f"{k.split('_')[0]} {getattr(row, k)}" for k in keys if getattr(row, k) not in usual]
    what = f"{label(row.term)} ({', '.join([label(row.analysis).lower(), *scope])})"
    if row.estimate is None:
        return f"{what} has no estimate: {row.not_estimable_reason}."
    value = Value.of(row)
    test = "" if row.q_value is None else f"; {probability('q', row.q_value)}"
    return f"{what} is {value.point}{_UNITS.get(row.unit, '')} ({value.interval}{test})."
