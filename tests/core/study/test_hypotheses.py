from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import tomli_w

from citeaudit.core.errors import BadInputError
from citeaudit.pipeline.studies import load_study
from tests.harness import write_study

SOUTH = {"name": "H1", "analysis": "within_reference", "term": "global_south"}
ACCESS = {"name": "access", "label": "Access", "levels": {"closed": "Closed", "open": "Open"}}


def declare(*changes, **sections):
    study = {
        "models": [{"name": "gpt", "provider": "simulated"}],
        "selection": {"cue_arms": [ACCESS]},
        "analysis": {"hypotheses": [SOUTH | change for change in changes]},
    }
    with TemporaryDirectory() as folder:
        return load_study(
            write_study(Path(folder), tomli_w.dumps(study | sections))
        ).analysis.hypotheses


def test_keys_are_read_as_people_type_them():
    typed = {"analysis": "SRR", "term": " Global_South", "arm": "Region", "models": "gpt"}
    assert declare(typed) == declare({"analysis": "srr", "arm": "region", "models": ["gpt"]})


def test_levels_of_the_studys_own_cue_arms_can_be_declared():
    assert declare({"term": "open", "arm": "access"})[0].term == "open"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"analysis": "within_refrence"}, "did you mean 'within_reference'"),
        ({"term": "global south"}, "did you mean 'global_south'"),
        ({"term": "male"}, "is the base; name a level such as 'female'"),
        ({"arm": "gender"}, "unknown term 'global_south'"),
        ({"arm": "authority"}, "unknown arm"),
        ({"models": ["gtp"]}, "did you mean 'gpt'"),
        ({"analysis": "model_differences", "models": ["gpt"]}, "choose from pooled"),
        ({"specification": "totl"}, "did you mean 'total'"),
        ({"analysis": "intent_gap", "term": "contrasting"}, "unknown analysis 'intent_gap'"),
        ({"analysis": "rewrite", "term": "grammar_vs_unedited"}, "unknown analysis 'rewrite'"),
        ({"analysis": "position_slope"}, "unknown term 'global_south'"),
        ({"term": "log_prestige", "arm": "gender"}, "unknown term"),
        ({"judge": "gpt"}, "the study has no judge"),
        ({"analysis": "prompt_effect"}, "unknown analysis"),
    ],
)
def test_a_hypothesis_that_nothing_could_answer_is_refused(change, message):
    with pytest.raises(BadInputError, match=f"hypothesis 'H1': .*{message}"):
        declare(change)


def test_one_estimate_cannot_have_two_margins():
    with pytest.raises(BadInputError, match="same family and margin_pp"):
        declare({}, {"name": "H2", "arm": "region", "models": "gpt", "margin_pp": 2})
    assert len(declare({}, {"name": "H2", "models": "pooled", "margin_pp": 2})) == 2


def test_names_are_distinct():
    with pytest.raises(BadInputError, match="two hypotheses are named 'H1'"):
        declare({}, {"term": "europe"})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"term": "contrasting"}, "unknown term"),  # no judge labels the sentences
        ({"outcome": "distance"}, "unknown outcome"),  # no graph
        ({"specification": "before_cutoff"}, "unknown specification"),  # no cutoff_year
        ({"arm": "wide"}, "unknown arm"),
        ({"analysis": "intent_gap", "term": "contrasting"}, "unknown analysis"),
    ],
)
def test_a_hypothesis_needs_the_settings_that_its_analysis_needs(change, message):
    gap, masked = {"analysis": "cited_gap", "term": "any_intent"}, {"papers": "papers"}
    assert declare(gap, masked=masked)
    with pytest.raises(BadInputError, match=message):
        declare(gap | change, masked=masked)
