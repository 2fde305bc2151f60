"""What the report may say of a change."""

import pytest

from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.outcome import report_of
from citeaudit.report.audit import Row
from citeaudit.report.measures import FAIR, Measure
from citeaudit.report.remedies import LARGER, REVERSED, SMALLER, Change, measures
from citeaudit.warehouse.reading import open_warehouse

YES, NO = "different", "inconclusive"
NEVER_VARIES = Row(estimate=None, verdict=None, unit="pp", ci_low=None, ci_high=None)


def row(estimate, verdict, unit="pp", reach=1.5):
    ends = {"ci_low": estimate - reach, "ci_high": estimate + reach}
    return Row(estimate=estimate, verdict=verdict, unit=unit, **ends)


@pytest.mark.parametrize(
    ("before", "after", "change", "reading"),
    [
        (row(-6, YES), row(-0.5, NO), row(5.5, YES), SMALLER),
        (row(-9, YES), row(-4, YES), row(5, YES), SMALLER),
        (row(-6, YES), NEVER_VARIES, row(6, YES), SMALLER),
        (row(-3, YES), row(-1, NO), row(2, NO), None),  # only one of the two is significant
        (row(-2, NO), row(1, NO), row(3, YES), None),  # no gap was shown to begin with
        (row(-3, YES), row(2, NO), row(5, YES), None),  # it may be as large the other way
        (row(-3, YES), row(6, YES), row(9, YES), REVERSED),
        (row(-3, YES), row(-8, YES), row(-5, YES), LARGER),
        (row(0.5, NO), row(-6, YES), row(-6.5, YES), LARGER),
        (row(2, YES, "ratio"), row(1.1, NO, "ratio", 0.2), row(0.55, YES, "ratio"), SMALLER),
        (row(60, YES, "percent"), row(50, YES, "percent"), row(-10, YES), None),  # not a gap
    ],
)
def test_a_gap_is_called_smaller_only_on_evidence(before, after, change, reading):
    assert Change(None, before, after, change).reading == reading


@pytest.mark.parametrize(
    ("after", "said"),
    [(row(-2, NO), "2.0 points less"), (NEVER_VARIES, "none (nothing moved)")],
)
def test_a_change_is_told_as_the_gap_before_and_after(after, said):
    def of(name, figure):
        return Row(**vars(figure), model_name=name, null_value=0, ci_level=0.95)

    rows = of("rec", row(-9, YES)), of("blind", after), of("blind", row(7, YES))
    gap = Measure(
        FAIR, "gap", "South", "", rows, str, in_words=lambda r: "nothing moved" * (not r.estimate)
    )
    (change,) = measures(None, "selection", [Change(gap, *rows)])
    assert change.sentence("blind", rows[2]) == (
        f"blind narrowed the gap in “South” from 9.0 points less in its parent rec to {said}: "
        "a change of 7.0 points on the same prompts (between 5.5 and 8.5 points)."
    )


def test_the_evidence_pairs_the_two_models_calls_on_one_task(report):
    before, after = (Row(model_name=name, arm="gender", unit="pp") for name in ("biased", "plain"))
    change = Change(Measure(FAIR, "gap", "Gap", "", [before], str), before, after, after)
    with open_warehouse(Outputs(report.folder).warehouse) as db:
        (measure,) = measures(report_of(db, "first"), "selection", [change])
        cases = measure.evidence(after).cases
    calls = {each.call_id: each for each in report.rows("from fct_calls where arm = 'gender'")}
    assert len(cases) == 3
    for case in cases:
        parent, variant = (calls[side.call_id] for side in case.sides)
        assert (parent.model_name, variant.model_name) == ("biased", "plain")
        assert parent.item_id == variant.item_id
