"""The results of the hypotheses that were frozen before the first call."""

from collections.abc import Iterator

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Finding, Part, Text
from citeaudit.report.chapters import Report
from citeaudit.report.wording import (
    UNITS,
    Value,
    amount,
    between,
    model_label,
    probability,
    sentences,
    shown_as,
    verdict,
    why_withheld,
)

TITLE = "Declared results"


def summary(audit: Report) -> Iterator[str]:
    """A line for each hypothesis."""
    for hypothesis in audit.study["analysis"]["hypotheses"]:
        results = (
            f"{model_label(row.model_name)}, {_result(row)}"
            for row in _rows(audit, hypothesis["name"])
        )
        yield f"Declared {hypothesis['name']}: {'; '.join(results)}."


def _result(row: Row) -> str:
    if row.estimate is None:
        return "no estimate"
    test = None if row.q_value is None else probability("q", row.q_value)
    words = (verdict(row) or "").lower() or test
    return f"{amount(row)} ({'; '.join(filter(None, [between(row), words, row.note]))})"


def blocks(audit: Report) -> Iterator[Block]:
    hypotheses = audit.study["analysis"]["hypotheses"]
    if hypotheses:
        yield Text(
            "These tests were fixed before the first call, and are corrected for multiple testing "
            "within their declared families. Each is two-sided: its sign gives the direction. "
            "The headline tests are corrected apart from them."
        )
    for hypothesis in hypotheses:
        yield Text(
            ": ".join(filter(None, (hypothesis["name"], hypothesis["statement"]))), "heading"
        )
        yield Part("findings.html", {"findings": list(_results(audit, hypothesis["name"]))})


def _rows(audit: Report, name: str) -> list[Row]:
    return [row for row in audit.all_estimates if name in (row.hypothesis or "").split(", ")]


def _results(audit: Report, name: str) -> Iterator[Finding]:
    for row in _rows(audit, name):
        topic = f"Declared {name}, {model_label(row.model_name)}"
        scope, caveats = sentences([f"from {_scope(row)}"]), [why_withheld(row), row.note]
        yield Finding(topic, _sentence(audit, row), row, (scope,), sentences(caveats))


def _sentence(audit: Report, row: Row) -> str:
    if row.estimate is None:
        return f"There is no estimate: {row.not_estimable_reason}."
    names = (chapter.measure_name(row) for chapter in audit.chapters.values())
    value, what = Value.of(row), next(filter(None, names), "estimate")
    test = "" if row.q_value is None else f"; {probability('q', row.q_value)}"
    size = f"{value.point}{UNITS.get(row.unit, '')} ({value.interval}{test})"
    return f"For “{shown_as(row.term)}”, the {what} is {size}."


def _scope(row: Row) -> str:
    keys = ("arm", "judge_name", "specification", "outcome", "subgroup")
    usual = ("none", "all", "main", "is_selected")
    named = [f"{k.split('_')[0]} {getattr(row, k)}" for k in keys if getattr(row, k) not in usual]
    return ", ".join([row.analysis, *named])
