"""The few findings that open an audit's page, the league table and the terminal's summary."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from citeaudit.report.audit import POOLED, Row, grouped
from citeaudit.report.drawing import BLUE, GREY, RULE, WIDTH, Drawing
from citeaudit.report.figures import Figure
from citeaudit.report.forest import draw_axis, draw_frame, scale_of, style_of
from citeaudit.report.league import League
from citeaudit.report.measures import FAIR, REAL, VALID, Measure
from citeaudit.report.scores import Score
from citeaudit.report.wording import amount, between, counted, listed, model_label, size_of_change

MOST = 5
NOTHING = "No model has given a valid answer, so there is nothing to estimate."
_MOST_UNSTATED = 3
_MOST_IN_FRONT = 2
_MOST_NAMED = 2  # models in one sentence


class Lead:
    def __init__(self, league: League) -> None:
        self.league, audit = league, league.audit
        valid = "from fct_calls where audit_id = $audit and status = 'valid' limit 1"
        self.has_answers = bool(audit.query(valid))
        scores = [score for entry in league.current for score in entry.scores.values()]
        self._scores = [score for score in scores if score.is_known and self.has_answers]
        self._tests = [score for score in self._scores if score.measure.is_test]
        self.stated = [s for entry in league.current for s in entry.findings if s in self._tests]
        # Many small effects can add up to a difference that no model shows alone.
        shown = {name for s in self.stated for name in (s.measure.name, s.measure.repeats)}
        together = [s for s in league.references[POOLED].values() if s.measure.is_test]
        for score in together:
            if score.is_stated and shown.isdisjoint(
                {score.measure.name, score.measure.repeats} - {None}
            ):
                self.stated.append(score)
                shown.add(score.measure.name)

    @cached_property
    def findings(self) -> list[Score]:
        """With nothing to state, the largest estimates, which `notes` explains."""
        if self.stated:
            chosen = self._in_line(self.stated)[:MOST]
        else:
            tests = [score for score in self._tests if not score.measure.repeats]
            chosen = self._in_line(tests)[:_MOST_UNSTATED]
        return sorted(chosen, key=_place)

    @property
    def front(self) -> list[Score]:
        """For the league table: the largest biases, or else the largest finding."""
        biases = self._in_line([s for s in self.stated if s.measure.question == FAIR])
        largest = sorted(biases[:_MOST_IN_FRONT], key=_place)
        return (largest or self.findings[:1]) if self.stated else []

    @cached_property
    def notes(self) -> list[str]:
        """What holds for all the findings, said once and before them."""
        if not self.has_answers:
            return [NOTHING]
        withheld = [score.row for score in self._tests if score.row.withheld_reason]
        notes = []
        for reason, rows in grouped(withheld, "withheld_reason").items():
            names = list(grouped(rows, "model_name"))
            whose = f" of {listed(names)}" * (len(names) <= _MOST_NAMED)
            which = f"{counted(len(rows), 'test')}{whose} got no"
            which = "No headline test has a" if len(rows) == len(self._tests) else which
            notes.append(f"{which} verdict, because {reason}.")
        if self.findings and not self.stated:
            found = "No headline test found a difference. " * (len(withheld) < len(self._tests))
            notes = [" ".join([*notes, f"{found}The estimates below may be chance."])]
        return [*notes, *self._shared_caveats]

    @property
    def biases_behind(self) -> int:
        """How many findings of bias `front` has no room for."""
        return sum(s.measure.question == FAIR and s not in self.front for s in self.stated)

    def own_caveats(self, score: Score) -> list[str]:
        return [caveat for caveat in score.caveats if caveat not in self._shared_caveats]

    def caveats(self, score: Score) -> list[str]:
        own = self.own_caveats(score)
        others = [s for s in self.stated if s.measure is score.measure and s not in self.findings]
        if others and score is next(s for s in self.findings if s.measure is score.measure):
            ways = Counter(_way(other, score) for other in others)
            said = listed(f"{way} in {counted(n, 'more model')}" for way, n in ways.items())
            own.append(f"This test also found a difference {said}.")
        return own

    @property
    def no_bias(self) -> str | None:
        """Where the findings are all of other things."""
        tests = [score for score in self._tests if score.measure.question == FAIR]
        is_judged = any(not score.row.withheld_reason for score in tests)
        if self.stated and is_judged and all(s.measure.question != FAIR for s in self.stated):
            return "No headline test found a bias, which is no proof that there is none."
        return None

    @property
    def unfound(self) -> list[str]:
        """For the league table, whose cells give the share that was verified."""
        told = (m for m in self.league.measures if m.is_told and m.question == REAL)
        return list(filter(None, map(self._rate, told)))

    @cached_property
    def afterwords(self) -> list[str]:
        """What the findings leave unsaid."""
        rates = (self._rate(measure) for measure in self.league.measures if measure.is_told)
        words = [self.no_bias, *rates]
        if more := len(self.stated) - len(self.findings) if self.stated else 0:
            words.append(f"The scorecard has {counted(more, 'more finding')}.")
        return list(filter(None, words))

    def lines(self) -> Iterator[str]:
        yield from self.notes
        for number, score in enumerate(self.findings, start=1):
            is_plain = score.row.verdict == "different" and score.is_stated
            verdict = None if is_plain or score.row.withheld_reason else score.value.verdict
            labels = [f"{label}." for label in (verdict, *score.marks) if label]
            yield " ".join([f"{number}. {score.sentence}", *labels, *self.caveats(score)])
            if score.breakdown:
                yield f"   Exploratory. {score.breakdown}"
        yield from self.afterwords
        yield from self.league.audit.withdrawals

    @cached_property
    def figure(self) -> Figure | None:
        """Each finding on an axis of its own, among the other models."""
        if not self.findings:
            return None
        drawing = Drawing()
        data: dict[int, Row] = {}
        for number, score in enumerate(self.findings, start=1):
            row = score.row
            rows = [
                row,
                *(s.row for s in self._tests if s.measure is score.measure and s is not score),
            ]
            data |= {id(each): each for each in rows}
            _, colour, shape = style_of(row)
            colour = BLUE if score.tone == "noted" else colour
            size = f"a change of {size_of_change(row)[0]}" if score.measure.changes else amount(row)
            name = f"{number}. {model_label(row.model_name)}: {size}"
            drawing.paragraph(name, font_weight="bold", fill=colour)
            drawing.paragraph(score.measure.title, fill=GREY)
            x, top = scale_of(rows, 12, WIDTH - 12), drawing.height + 3
            drawing.height = top + 22
            draw_frame(drawing, row, x, top, drawing.height)
            for other in rows[1:]:
                drawing.mark(x(other.estimate), top + 11, "circle", RULE)
            if row.ci_low is not None:
                drawing.rule(x(row.ci_low), top + 11, x(row.ci_high), top + 11, colour, 2.5)
            drawing.mark(x(row.estimate), top + 11, shape, colour)
            draw_axis(drawing, x, row.unit)
            drawing.height += 8
        rows = list(data.values())
        caption = (
            "Lines are 95% intervals, the upright line is no difference, and a grey band is the "
            "margin that counts as negligible."
        ) + " Pale dots are the other models." * (len(self.league.current) > 1)
        title = "The findings" if self.stated else "The largest estimates"
        return Figure("findings", title, drawing, rows, self.league.audit.marks(rows), caption)

    @cached_property
    def traced(self) -> list[Score]:
        """The scores whose calls the page shows: every finding, and each rate that has cases."""
        rates = [s for s in self._scores if not s.measure.is_test]
        if not self.has_answers:
            rates = [s for e in self.league.current for s in e.answers(VALID)]
        return list(
            dict.fromkeys([*self.findings, *self.stated, *(s for s in rates if s.evidence)])
        )

    @cached_property
    def _shared_caveats(self) -> list[str]:
        if len(self.findings) < 2:
            return []
        first, *others = self.findings
        return [each for each in first.caveats if all(each in other.caveats for other in others)]

    def _rate(self, measure: Measure) -> str | None:
        own = sorted(
            (s for s in self._scores if s.measure is measure), key=lambda s: s.row.estimate
        )
        if not own:
            return None
        low, high = own[0].row, own[-1].row
        if len(own) <= _MOST_NAMED:
            said = listed(_named(score.row) for score in own)
        elif None not in (low.ci_high, high.ci_low) and low.ci_high < high.ci_low:
            said = f"from {_named(low)} to {_named(high)}"
        else:  # to name the two ends would be to rank them
            said = f"from {amount(low)} to {amount(high)}, with intervals that overlap"
        human = self.league.references["human"].get(measure.name)
        if human and human.is_known:
            said += f"; {amount(human.row)} for the human authors"
        caveats = dict.fromkeys([*self.own_caveats(own[0]), *self.own_caveats(own[-1])])
        return " ".join([f"{measure.title}: {said}.", *caveats])

    def _in_line(self, scores: list[Score]) -> list[Score]:
        """Each measure's largest goes before any second one, and bias before the other questions.

        So neither a habit that all models share nor a large one can crowd out a bias. A
        model may stand well only because another is poor, so merits follow faults. A local
        ranker is only a baseline, and goes last.
        """
        turns: Counter[tuple[bool, bool, str]] = Counter()
        keys = {}
        for score in sorted(scores, key=lambda score: -score.size):
            is_ranker = score.row.model_name in self.league.audit.rankers
            is_merit = score.tone == "noted" and not score.measure.changes
            turn = is_ranker, is_merit, score.measure.repeats or score.measure.name
            is_other = score.measure.topic != FAIR
            keys[score] = is_ranker, is_merit, turns[turn], is_other, _is_derived(score)
            turns[turn] += 1
        return sorted(keys, key=keys.__getitem__)


def _named(row: Row) -> str:
    return f"{amount(row)} for {row.model_name} ({between(row)})"


def _way(other: Score, score: Score) -> str:
    if other.tone != score.tone:
        return "for the better" if other.tone == "noted" else "for the worse"
    is_above = {bool(s.row.estimate > (s.row.null_value or 0)) for s in (other, score)}
    return "the same way" if len(is_above) == 1 else "the other way"


def _place(score: Score) -> tuple[bool, bool, bool, float]:
    """The order that the page states, which a reader can check against the sentences."""
    is_in_points = score.row.unit == "pp"
    size = abs(score.row.estimate) if is_in_points else score.size
    return score.tone == "noted", score.measure.topic != FAIR, not is_in_points, -size


def _is_derived(score: Score) -> bool:
    """An average of models, or a change from a parent, is read after the models' own findings."""
    return score.row.model_name == POOLED or score.measure.changes is not None
