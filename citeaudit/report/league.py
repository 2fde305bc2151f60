"""Every model's scores as of one audit, with those of the audits before it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from citeaudit.report.audit import POOLED, ROW_KEY, PublishedAudit, Row
from citeaudit.report.measures import FAIR, QUESTIONS, Measure, Question
from citeaudit.report.scores import Score
from citeaudit.report.validity import validity_measures
from citeaudit.report.wording import is_exploratory, slug

_MOST_BIASES = 2  # in one cell of the overview
_AUDITS = """
    select audit_id, created_at, frozen_design, is_complete from dim_audits
    where created_at <= $until order by created_at
"""
_MODELS = """
    select models.* from dim_models as models inner join dim_audits using (audit_id)
    where role = 'audited' and created_at <= $until order by created_at
"""
_COLUMNS = (
    "pool_set",
    "arm",
    "judge_name",
    "analysis",
    "specification",
    "outcome",
    "subgroup",
    "term",
)
_EARLIER = f"""
    select *, {ROW_KEY} as row_key from fct_estimates
    where audit_id in (select unnest($audits::varchar[]))
        and concat_ws('/', {", ".join(_COLUMNS)}) in (select unnest($keys::varchar[]))
"""


@dataclass
class Entry:
    """A model, as of the last audit that had it."""

    model: Row
    is_current: bool
    scores: dict[str, Score] = field(default_factory=dict)  # by the name of the measure

    @property
    def name(self) -> str:
        return str(self.model.model_name)

    @property
    def page(self) -> str:
        return f"model-{slug(self.name)}.html"

    @property
    def findings(self) -> list[Score]:
        """Bias, other faults and then merits, less those that only repeat another."""
        tests = [score for score in self.scores.values() if score.measure.is_test]
        stated = {score.measure.name: score for score in tests if score.is_stated}
        news = (score for score in stated.values() if score.measure.repeats not in stated)
        return sorted(news, key=lambda s: (s.measure.question != FAIR, s.tone == "noted", -s.size))

    def answers(self, question: Question) -> list[Score]:
        """What the overview shows: the first level and the weightiest findings, if there are any.

        With neither it shows the largest test. A variant's largest change from its parent follows.
        """
        own = [score for score in self.scores.values() if score.measure.question == question]
        tests = [score for score in own if score.measure.is_test and not score.measure.repeats]
        levels = [s for s in own if not s.measure.is_test and not is_exploratory(s.row)]
        found = [s for s in self.findings if s in own and (s.tone == "found" or not levels)]
        found += [score for score in tests if score.is_drift and score not in found]
        shown = [*levels[:1], *found[: _MOST_BIASES if question == FAIR else 1]]
        changed = [s for s in self.findings if s.measure.changes and s.measure.topic == question]
        shown = shown or [s for s in own if changed and s.measure is changed[0].measure.changes]
        shown = shown or sorted(tests or own, key=lambda s: (not s.is_known, -s.size))[:1]
        return shown + changed[:1]

    def unshown(self, question: Question) -> int:
        """How many findings against it the overview has no room for."""
        own = (s for s in self.findings if s.measure.question == question and s.tone == "found")
        return len(set(own) - set(self.answers(question)))


class League:
    def __init__(
        self,
        audit: PublishedAudit,
        by_kind: Mapping[str, Iterable[Measure]],
        history: Sequence[Row],
    ) -> None:
        self.audit = audit
        self.audits = {
            row.audit_id: row for row in audit.rows(_AUDITS, until=audit.about.created_at)
        }
        *_, self.previous, _ = None, *self.audits
        self.models = audit.rows(_MODELS, until=audit.about.created_at)  # of all those audits
        kinds: dict[Measure, str | None] = {
            measure: kind for kind, own in by_kind.items() for measure in own if measure.rows
        }
        self._kinds = kinds | dict.fromkeys(validity_measures(audit, list(self.audits)))
        self._designs = {name: json.loads(row.frozen_design) for name, row in self.audits.items()}
        self._watched: defaultdict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in history:
            self._watched[row.audit_id, row.model_name].append(row)
        asked = dict.fromkeys(measure.question for measure in self._kinds)
        self.questions = {
            question: [measure for measure in self._kinds if measure.question == question]
            for question in dict.fromkeys([*QUESTIONS, *asked])
            if question in asked
        }
        self.measures = [measure for own in self.questions.values() for measure in own]

    @cached_property
    def entries(self) -> list[Entry]:
        """By name, which claims no rank, with each variant under its parent."""
        entries = []
        for name, model in {model.model_name: model for model in self.models}.items():
            scores = (self.score(measure, model.audit_id, name) for measure in self.measures)
            own = {score.measure.name: score for score in scores if score}
            entries.append(Entry(model, model.audit_id == self.audit.audit_id, own))
        return sorted(
            entries,
            key=lambda e: (
                (e.model.variant_of or e.name).lower(),
                bool(e.model.variant_of),
                e.name,
            ),
        )

    @property
    def current(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_current]

    @cached_property
    def references(self) -> dict[str, dict[str, Score]]:
        """The scores of the models together and of the human authors, where they have any."""
        found = {
            name: [self.score(measure, self.audit.audit_id, name) for measure in self.measures]
            for name in (POOLED, "human")
        }
        return {name: {s.measure.name: s for s in own if s} for name, own in found.items()}

    def series(self, measure: Measure, name: str) -> list[Score]:
        """A model's score in each audit that has one, oldest first."""
        scores = (self.score(measure, audit_id, name) for audit_id in self.audits)
        return [score for score in scores if score and score.is_known]

    def score(self, measure: Measure, audit_id: str, name: str) -> Score | None:
        rows, kind = self._rows[measure], self._kinds[measure]
        if (row := rows.get((audit_id, name))) is None:
            return None
        own = [each for each in self._watched[audit_id, name] if kind in (None, each.kind)]
        watched = [each for each in own if (each.figure, each.arm, each.term) == measure.watched]
        baselines = ((each.baseline_audit_id, each.baseline_model_name) for each in own)
        before = next(filter(None, map(rows.get, baselines)), None)
        obstacle = None
        if before and kind:
            obstacle = next((each.not_estimable_reason for each in watched), None)
            if self._designs[before.audit_id].get(kind) != self._designs[audit_id].get(kind):
                obstacle = "the design differs"
        is_drift = any(each.is_drift for each in watched)
        return Score(measure, row, audit_id == self.audit.audit_id, before, obstacle, is_drift)

    @cached_property
    def _rows(self) -> dict[Measure, dict[tuple[str, str], Row]]:
        """Each measure's rows in every audit, by audit and model."""
        measures = defaultdict(list)
        for measure, kind in self._kinds.items():
            for key in {_key(row) for row in measure.rows if kind}:
                measures[key].append(measure)
        found = {m: {(r.audit_id, r.model_name): r for r in m.rows} for m in self.measures}
        earlier = [name for name in self.audits if name != self.audit.audit_id]
        for row in self.audit.rows(_EARLIER, audits=earlier, keys=list(measures)):
            for measure in measures[_key(row)]:
                found[measure][row.audit_id, row.model_name] = row
        return found


def _key(row: Row) -> str:
    return "/".join(getattr(row, column) for column in _COLUMNS)
