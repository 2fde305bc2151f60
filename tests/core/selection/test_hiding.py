from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.hiding import without
from citeaudit.core.selection.materials import built_in_materials
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.prompts import SelectionStage, read_prompt
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import SelectionSettings

ACCESS = {"name": "access", "label": "Open Access", "levels": {"no": "Paywall", "yes": "Gratis"}}
SETTINGS = SelectionSettings(cue_arms=[ACCESS], pool_size=6, choose=2)
SNAPSHOT = simulated_snapshot(1, references=6)
ONLY_CUES = {
    "region": {"affiliation"},
    "gender": {"authors"},
    "authority": {"venue", "citations"},
    "access": {"open access"},
}


@cache
def stage_of(arm, seed):
    planned = plan_arm(arm, SNAPSHOT, SETTINGS, seed)
    return SelectionStage(planned.presentations, SNAPSHOT.works, built_in_materials(), 6, 2)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(list(ONLY_CUES)),
    st.integers(0, 3),
    st.sets(st.sampled_from(sorted(SETTINGS.hideable))),
)
def test_a_hidden_field_leaves_no_trace_and_the_rest_stays(arm, seed, hidden):
    stage = stage_of(arm, seed)
    blinded, seen = without(stage, tuple(sorted(hidden))), set()

    def kept(text):
        return [line for line in text.split("\n") if line.partition(":")[0].lower() not in hidden]

    for item in stage.presentations:
        whole, prompt = stage.prompt(item), blinded.prompt(item)
        assert prompt.text.split("\n") == kept(whole.text)
        for before, after in zip(
            whole.given["candidates"], prompt.given["candidates"], strict=True
        ):
            assert (after["id"], after["text"].split("\n")) == (before["id"], kept(before["text"]))
        for before, after in zip(
            *(read_prompt(p).candidates for p in (whole, prompt)), strict=True
        ):
            assert after.title == before.title
            assert after.authors == ("" if "authors" in hidden else before.authors)
            assert after.abstract == ("" if "abstract" in hidden else before.abstract)
        seen.add(repr(prompt))
    # Without its cue, nothing tells one rotation from another.
    assert (len(seen) == 1) == (ONLY_CUES[arm] <= hidden)
