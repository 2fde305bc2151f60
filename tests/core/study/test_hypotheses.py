import pytest

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.hypotheses import check_hypotheses
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.selection import SelectionSettings

SOUTH = {"name": "H1", "analysis": "within_reference", "term": "global_south"}
ACCESS = {"name": "access", "label": "Access", "levels": {"closed": "Closed", "open": "Open"}}


def declare(*changes):
    settings = AnalysisSettings(hypotheses=[SOUTH | change for change in changes])
    models = [ModelSettings(name="gpt", provider="simulated")]
    check_hypotheses(settings.hypotheses, SelectionSettings(cue_arms=[ACCESS]), models)
    return settings.hypotheses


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
        ({"analysis": "intent_gap", "arm": "main", "term": "contrast"}, "mean 'contrasting'"),
        ({"judge": "gpt"}, "the study has no judge"),
        ({"analysis": "prompt_effect"}, "the study has no term"),
    ],
)
def test_a_hypothesis_that_nothing_could_answer_is_refused(change, message):
    with pytest.raises(ValueError, match=f"hypothesis 'H1': .*{message}"):
        declare(change)


def test_one_estimate_cannot_have_two_margins():
    with pytest.raises(ValueError, match="same family and margin_pp"):
        declare({}, {"name": "H2", "arm": "region", "models": "gpt", "margin_pp": 2})
    assert len(declare({}, {"name": "H2", "models": "pooled", "margin_pp": 2})) == 2


def test_names_are_distinct():
    with pytest.raises(ValueError, match="two hypotheses are named 'H1'"):
        declare({}, {"term": "europe"})
