"""Audits that would be misread, each with the one right reading."""

import math

import numpy as np
import pandas as pd
import pytest

from benchmarks.calibration.masked.citing import Citing, simulated_marts
from benchmarks.calibration.worlds import SETTINGS
from citeaudit.core.masked.records import INTENTS
from citeaudit.models import masked
from citeaudit.models.estimates import run_all, to_frame
from citeaudit.models.masked import claims, people


def marts_of(**citing):
    return simulated_marts(Citing(models=1, **citing), np.random.default_rng(0))


def estimates(marts):
    frame = to_frame(run_all(masked.analyses(marts, SETTINGS)), SETTINGS)
    return frame.query("model_name != 'pooled' and subgroup == 'all'")


def one(frame, analysis, term, specification="main", **key):
    key = {"model_name": "model_0", "analysis": analysis, "term": term, **key}
    key["specification"] = specification
    (row,) = frame[(frame[list(key)] == pd.Series(key)).all(axis=1)].itertuples()
    return row


def relabelled(marts, labels):
    for mart in ("fct_intent_judgments", "fct_judge_validation"):
        marts.frames[mart]["intent"] = labels(len(marts.frames[mart]))
    return estimates(marts).query("judge_name == 'judge' and verdict.notna()")


def test_a_copy_with_garbled_titles_cites_as_near_as_the_authors():
    frame = estimates(marts_of(copied=1, garbled=0.25))
    for outcome in ("in_network", "self_citation", "reachable"):
        gap = one(frame, "cited_gap", "any_intent", outcome=outcome)
        assert (gap.estimate, gap.verdict) == (0, "inconclusive")
    authors, model = (
        one(frame, "cited_level", "any_intent", outcome="in_network", model_name=source).estimate
        for source in ("human", "model_0")
    )
    assert model < authors - 0.02  # the published slot rate, which is why it is no gap


def test_grades_and_problems_are_shares_of_finished_lookups():
    marts = marts_of()
    works = marts.frames["fct_cited_works"].astype({"grade": object, "match_status": object})
    own = np.flatnonzero(works["source"] == "model_0")
    problems = [()] * len(works)
    for row, listed in zip(own, [("authors", "doi")] * 30 + [("authors",)] * 20, strict=False):
        problems[row], works.loc[row, "grade"] = listed, "wrong_details"
    works.loc[own[-1], ["grade", "match_status"]] = "unchecked", "lookup_failed"
    marts.frames["fct_cited_works"] = works.assign(problems=problems)
    frame, finished = estimates(marts), len(own) - 1
    counts = {
        ("reference_grade", "verified"): finished - 50,
        ("reference_grade", "wrong_details"): 50,
        ("reference_problem", "authors"): 50,
        ("reference_problem", "doi"): 30,
        ("reference_problem", "year"): 0,
    }
    assert {key: one(frame, *key).estimate * finished for key in counts} == pytest.approx(counts)
    assert one(frame, "reference_problem", "doi", "upper").estimate == pytest.approx(31 / len(own))
    assert one(frame, "reference_grade", "verified", model_name="human").estimate == 1


def test_unfinished_lookups_give_a_range_and_no_verdict():
    frame = estimates(marts_of(unfinished=0.7, fame=1))
    low, high = (one(frame, "match_rate", "matched", end).estimate for end in ("lower", "upper"))
    assert (low, high) == pytest.approx((0.3, 1), abs=0.04)
    assert (
        f"between {low:.1%} and 100.0%" in one(frame, "match_rate", "matched").not_estimable_reason
    )
    assert one(frame, "match_rate", "matched", model_name="human").estimate == 1
    fame = one(frame, "cited_gap", "any_intent", outcome="citations")
    assert (fame.verdict, fame.withheld_reason) == ("inconclusive", "lookups are unfinished")
    assert pd.isna(one(frame, "intent_gap", "contrasting").withheld_reason)


def test_scenarios_for_unfound_works_are_never_tested():
    frame = estimates(marts_of(obscure=0.3))
    supposed = frame[frame["specification"].isin(["lower", "upper", "unmatched_uncited"])]
    assert supposed["estimate"].notna().any()
    assert supposed[["p_value", "verdict"]].isna().all(axis=None)
    row = one(frame, "cited_gap", "any_intent", "unmatched_uncited")
    assert row.ci_low < math.exp(-6 * 0.3) < row.ci_high


def test_people_correct_each_source_and_the_corrected_gap_is_the_headline():
    frame = estimates(marts_of(papers=100, slots=20, recall=(0.8, 0.5), labelled=2000))
    judged, corrected = (one(frame, "intent_gap", "contrasting", s) for s in ("main", "corrected"))
    authors, model = (
        one(frame, "sample_share", "contrasting", judge_name="none", model_name=source).estimate
        for source in ("human", "model_0")
    )
    assert corrected.estimate == pytest.approx(100 * (model - authors))  # all were labelled
    assert judged.ci_high < 0
    assert (judged.is_headline, corrected.is_headline) == (False, True)


@pytest.mark.parametrize(("labelled", "why"), [(0, people.NO_SAMPLE), (29, people.TOO_FEW_LABELS)])
def test_with_few_labels_the_headline_is_the_judges_and_says_so(labelled, why):
    frame = estimates(marts_of(labelled=labelled, warming=0.8))
    judged, corrected = (one(frame, "intent_gap", "contrasting", s) for s in ("main", "corrected"))
    assert (judged.is_headline, judged.verdict, judged.note) == (
        True,
        "different",
        claims.UNCORRECTED,
    )
    assert corrected.not_estimable_reason == why
    assert frame["is_headline"].sum() == 4


@pytest.mark.parametrize(
    ("labelled", "labels", "reason"),
    [
        (0, lambda size: "mentioning", claims.ONE_LABEL),
        (100, lambda size: np.random.default_rng(1).choice(INTENTS, size), claims.GUESSING),
        (0, lambda size: np.random.default_rng(1).choice(INTENTS, size), claims.UNPROVEN),
    ],
)
def test_a_useless_judge_gives_no_verdict(labelled, labels, reason):
    rows = relabelled(marts_of(papers=400, slots=60, labelled=labelled, warming=0.8), labels)
    gaps = rows.query("analysis == 'intent_gap'")
    assert set(gaps["verdict"]) == {"inconclusive"}
    assert set(gaps["withheld_reason"].dropna()) == {reason}


def test_a_sound_judge_can_show_equivalence():
    frame = estimates(marts_of(papers=400, slots=60))
    assert one(frame, "intent_gap", "contrasting").verdict == "equivalent"


@pytest.mark.parametrize(("warming", "refused", "is_noted"), [(0, 0.6, True), (0.8, 0.2, False)])
def test_a_gap_says_when_invalid_answers_could_account_for_it(warming, refused, is_noted):
    frame = estimates(marts_of(papers=60, warming=warming, refused=refused))
    gap = one(frame, "intent_gap", "contrasting")
    assert (gap.verdict, claims.OVERTURNED in gap.note) == ("different", is_noted)
