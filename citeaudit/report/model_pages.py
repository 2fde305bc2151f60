"""One model's scores across audits, as a figure and a table."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block
from citeaudit.report.charts import Panel, Point, panels
from citeaudit.report.figures import Figure
from citeaudit.report.history import marks
from citeaudit.report.league import Entry, League
from citeaudit.report.scores import Score
from citeaudit.report.tables import Cells, Table


def history_blocks(league: League, entry: Entry) -> Iterator[Block]:
    series = {m: scores for m in league.measures if (scores := league.series(m, entry.name))}
    every = [score for scores in series.values() for score in scores]
    held = {score.row.audit_id for score in every}
    audits = [audit_id for audit_id in league.audits if audit_id in held]
    if len(audits) < 2:
        return
    for question, measures in league.questions.items():
        shown = [series[m] for m in measures if m in series and not m.repeats]
        if any(score.row.estimate or score.row.ci_high for scores in shown for score in scores):
            rows = [score.row for scores in shown for score in scores]
            own = [_panel(scores, audits) for scores in shown]
            chart = panels(own, "", audits, is_one_scale=False)
            all_marks = tuple(
                dict.fromkeys([*league.audit.marks(rows), *marks(league.audit, rows)])
            )
            title = f"{entry.name}: {question.title[0].lower()}{question.title[1:]}"
            yield Figure(f"history_{question.name}", title, chart, rows, all_marks, "")
    cells: list[Cells] = [
        {"Measure": scores[0].heading}
        | dict.fromkeys(audits)
        | {s.row.audit_id: s.value for s in scores}
        for scores in series.values()
    ]
    rows = [score.row for score in every]
    note = "Brackets hold 95% intervals."
    title = f"{entry.name} in each audit"
    yield Table("history", title, cells, marks(league.audit, rows), note, is_folded=True)


def _panel(scores: list[Score], audits: list[str]) -> Panel:
    points = [
        Point(
            audits.index(score.row.audit_id),
            score.row.estimate,
            score.row.ci_low,
            score.row.ci_high,
            is_joined=score.change is not None,
            is_drift=score.is_drift,
        )
        for score in scores
    ]
    last = scores[-1]
    return Panel(last.heading, points, last.value.unit, last.row.null_value)
