"""The calls behind each finding, and single cases that a fixed rule picks."""

from collections.abc import Iterable, Iterator

from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Part, Text
from citeaudit.report.chapters import Report
from citeaudit.report.evidence import ANSWERS, PROMPTS, Case, texts_of
from citeaudit.report.scores import Score

TITLE = "Evidence"


def blocks(report: Report) -> Iterator[Block]:
    if traced := report.lead.traced:
        # Prompts are long, so only the leading findings and each variant show them, for one case.
        variants = {s.row.model_name: s for s in reversed(traced) if s.measure.changes}
        shown = [*report.lead.findings, *variants.values()]
        in_full = [case for score in shown for case in _cases(score)[:1]]
        given = {
            "traced": traced,
            "in_full": in_full,
            "prompts": _texts(report, PROMPTS, in_full),
            "answers": _texts(report, ANSWERS, (case for each in traced for case in _cases(each))),
        }
        yield Part("evidence.html", given)
    if report.is_public:
        yield Text("This copy leaves out prompts, answers, abstracts and the papers' sentences.")
    elif found := [block for chapter in report.chapters.values() for block in chapter.examples()]:
        yield Text("More examples", "heading")
        yield Text("These were picked by a fixed rule, and not for what they show.")
        yield from found


def _texts(report: Report, sql: str, cases: Iterable[Case]) -> dict[str, list[Row]]:
    calls = {side.call_id for case in cases for side in case.sides if side.call_id}
    return {} if report.is_public else texts_of(report, sql, calls)


def _cases(score: Score) -> list[Case]:
    return list(score.evidence.cases) if score.evidence else []
