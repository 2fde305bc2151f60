"""The league as tables: an overview by question, and a table of each question's measures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from citeaudit.report.drawing import Scale
from citeaudit.report.forest import scale_of
from citeaudit.report.history import marks
from citeaudit.report.league import Entry, League
from citeaudit.report.measures import Measure, Question
from citeaudit.report.scores import Score
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value, is_exploratory, model_label


@dataclass(frozen=True)
class Standings:
    league: League
    entries: Sequence[Entry]
    name: str  # that of the saved overview, and the stem of the others'
    template = "standings.html"

    @property
    def columns(self) -> list[Question]:
        """A variant's changes stand in the columns of what changed."""
        return [question for question, own in self.league.questions.items() if not own[0].changes]

    @property
    def detailed(self) -> dict[Question, list[Measure]]:
        """The questions that one cell cannot answer whole."""
        questions = self.league.questions.items()
        return {question: own for question, own in questions if len(own) > 1 or own[0].changes}

    @cached_property
    def common(self) -> dict[Question, Measure]:
        """Where every cell of a column opens with the same measure, its heading names it."""
        firsts = {
            question: {score.measure for e in self.entries for score in e.answers(question)[:1]}
            for question in self.columns
        }
        return {question: own.pop() for question, own in firsts.items() if len(own) == 1}

    @cached_property
    def overview(self) -> Table:
        shown = {e.name: [s for q in self.columns for s in e.answers(q)] for e in self.entries}
        return self._table(self.name, "Main results by model", shown)

    @cached_property
    def by_question(self) -> dict[Question, Table]:
        scores = {entry.name: entry.scores for entry in self.entries} | self.league.references
        return {
            question: self._table(
                f"{self.name}_{question.name}",
                question.title,
                {name: _of(measures, own) for name, own in scores.items()},
            )
            for question, measures in self.detailed.items()
        }

    @property
    def tables(self) -> list[Table]:
        return [self.overview, *self.by_question.values()]

    @property
    def withheld(self) -> list[str]:
        """Why some tests have no verdict."""
        reasons = (s.row.withheld_reason for e in self.entries for s in e.scores.values())
        return list(dict.fromkeys(filter(None, reasons)))

    def whole(self, entries: Iterable[Entry]) -> Table:
        scores = {entry.name: entry.scores.values() for entry in entries}
        return self._table("measures", "Every measure", scores)

    @cached_property
    def scales(self) -> dict[str, Scale]:
        """By measure, from 0 to 100. A question's measures of one unit share theirs."""
        scales: dict[str, Scale] = {}
        for measures in self.league.questions.values():
            for unit in {measure.rows[0].unit for measure in measures}:
                names = [measure.name for measure in measures if measure.rows[0].unit == unit]
                owners = [*(e.scores for e in self.entries), *self.league.references.values()]
                rows = [own[name].row for own in owners for name in names if name in own]
                whole = {"share": 1, "percent": 100}.get(unit)
                scale = Scale(0, whole, 0, 100) if whole else scale_of(rows, 0, 100)
                scale = replace(scale, low=0) if unit == "references" else scale
                scales |= dict.fromkeys(names, scale)
        return scales

    @property
    def feed(self) -> dict[str, Any]:
        audit = self.league.audit
        models = [
            {
                "model_name": entry.name,
                "audit_id": entry.model.audit_id,
                "is_simulated": entry.model.is_simulated,
                "is_audit_complete": self.league.audits[entry.model.audit_id].is_complete,
                "variant_of": entry.model.variant_of,
                "figures": [_figure(score) for score in entry.scores.values()],
            }
            for entry in self.entries
        ]
        return {"study_name": audit.about.study_name, "audit_id": audit.audit_id, "models": models}

    def _table(self, name: str, title: str, scores: Mapping[str, Iterable[Score]]) -> Table:
        rows, shown = [], []
        for model, own in scores.items():
            cells: Cells = {}
            for score in own:
                shown.append(score.row)
                heading = score.heading
                cells[heading] = score.value
                if score.change is not None:
                    unit = "difference" if score.value.unit == "ratio" else score.value.unit
                    cells[f"{heading}, change"] = Value(score.change, unit)
                    cells |= {f"{heading}, drift": "yes"} if score.is_drift else {}
            if cells:
                rows.append({"Model": model_label(model), "Audit": shown[-1].audit_id, **cells})
        audit = self.league.audit
        own_marks = dict.fromkeys([*audit.marks(shown), *marks(audit, shown)])
        return Table(name, title, rows, tuple(own_marks), naming=("Model",))


def _of(measures: list[Measure], scores: Mapping[str, Score]) -> list[Score]:
    return [scores[measure.name] for measure in measures if measure.name in scores]


def _figure(score: Score) -> dict[str, Any]:
    row, before = score.row, score.before
    kept = "estimate", "ci_low", "ci_high", "unit", "verdict", "withheld_reason"
    marked = "is_simulated", "is_observational", "is_headline", "is_declared"
    return {
        "name": score.measure.name,
        "title": score.measure.title,
        "question": score.measure.question.name,
        **{column: getattr(row, column) for column in (*kept, *marked)},
        "is_exploratory": is_exploratory(row),
        "caveats": score.caveats,
        "change": score.change,
        "baseline_audit_id": before and before.audit_id,
        "is_drift": score.is_drift,
        "row_key": score.value.source,
    }
