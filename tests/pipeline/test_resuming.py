"""Which audit a run takes up, and what it refuses to change."""

from datetime import datetime

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.analysis import AnalysisSettings, Hypothesis
from citeaudit.pipeline.collect.collecting import Collection
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.state import State, state_of
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.progress import model_progress
from citeaudit.warehouse.raw import RawStore
from tests.harness import collect, collection_of, write_study
from tests.standins.provider import Provider, error

STUDY = """
seed = 0
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender"]
template = "prompt.txt"
[[models]]
name = "remote"
provider = "openai-compatible"
model = "m"
base_url = "URL"
"""
ANOTHER = '[[models]]\nname = "another"\nprovider = "simulated"\n'
CALLS = 36


@pytest.fixture
def server():
    with Provider() as provider:
        yield provider


@pytest.fixture
def study(tmp_path, server):
    (tmp_path / "prompt.txt").write_text("$manuscript\n$candidates")
    return write_study(tmp_path, STUDY.replace("URL", server.url))


def edit(study, old, new, name="study.toml"):
    text = (study / name).read_text()
    assert old in text
    (study / name).write_text(text.replace(old, new))


def test_the_unfinished_audit_is_resumed_whatever_the_date_and_then_this_months_begins(
    study, server
):
    server.fault = lambda _: (
        error(429, type="insufficient_quota") if len(server.requests) > 10 else None
    )
    assert [stop.reason for stop in collect(study, audit_id="2020-01").stops] == ["quota"]
    server.fault = None
    assert collect(study).audit.audit_id == "2020-01"
    audit = collect(study).audit  # as if its build had crashed: paid for, but not published
    assert (audit.audit_id, state_of(audit)) == ("2020-01", State.UNPUBLISHED)
    audit.note_published()
    assert sum(request.status == 200 for request in server.requests) == CALLS

    first = {request.prompt for request in server.requests}
    server.requests.clear()
    assert collect(study).audit.audit_id == f"{datetime.now():%Y-%m}"
    assert sorted(request.prompt for request in server.requests) == sorted(first)
    collect(study)
    assert len(server.requests) == CALLS


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("seed = 0", "seed = 1", "began: seed"),
        ("[selection]", '[selection]\ndesign = "published"', "selection.design"),
        ("focal_per_field = 1", "focal_per_field = 2", "corpus.focal_per_field"),
        ("[corpus]", "[analysis]\nmargin_pp = 5\n[corpus]", "analysis.margin_pp"),
        ('["gender"]', '["region"]', "the arm 'gender'"),
        ('model = "m"', 'model = "m"\ntemperature = 1', "'remote'.*temperature"),
        ("$manuscript", "Be brief. $manuscript", "selection.template"),
    ],
)
def test_an_edit_in_mid_audit_is_refused_by_name(study, server, old, new, named):
    collect(study)
    edit(study, old, new, "prompt.txt" if "$" in old else "study.toml")
    with pytest.raises(BadInputError, match=f"{named}.*--audit"):
        collect(study)
    assert len(server.requests) == CALLS
    assert collect(study, audit_id="again").audit.last_event().is_complete


def test_adding_a_model_or_an_arm_or_a_limit_repeats_no_call(study, server):
    collect(study)
    edit(study, "[[models]]", f"{ANOTHER}[[models]]\nconcurrency = 2")
    edit(study, '["gender"]', '["gender", "retest"]')
    progress = model_progress(collect(study).audit)
    assert [(each.planned, each.valid) for each in progress] == [(CALLS + 12, CALLS + 12)] * 2
    assert len(server.requests) == CALLS + 12


def test_a_model_that_never_answered_can_be_mended(study, server):
    server.fault = lambda request: (
        error(404, code="model_not_found") if request.model == "m" else None
    )
    assert collect(study).stops
    edit(study, 'model = "m"', 'model = "mended"')
    assert collect(study).audit.last_event().is_complete


def test_only_the_named_models_are_asked_and_need_a_key(study, server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    edit(study, '"openai-compatible"', '"openai"\napi_key_env = "OPENAI_API_KEY"')
    edit(study, "[[models]]", f"{ANOTHER}[[models]]")
    with pytest.raises(BadInputError, match="OPENAI_API_KEY"):
        collection_of(study)
    with pytest.raises(BadInputError, match="did you mean 'another'"):
        collection_of(study, model_names=["anther"])
    audit = collect(study, audit_id="2020-01", model_names=["another"]).audit
    assert [(each.valid, each.pending) for each in model_progress(audit)] == [
        (CALLS, 0),
        (0, CALLS),
    ]
    assert not server.requests

    audit.note_published()
    assert state_of(audit) == State.HELD
    edit(study, '"openai"\napi_key_env = "OPENAI_API_KEY"', '"openai-compatible"')
    assert collect(study, model_names=["remote"]).audit.audit_id == "2020-01"
    assert audit.last_event().is_complete


def test_a_frozen_hypothesis_that_nothing_could_answer_may_be_removed(study, server):
    void = Hypothesis(name="H1", analysis="rewrite", term="grammar_vs_unedited")
    declaring = load_study(study).model_copy(
        update={"analysis": AnalysisSettings(hypotheses=[void])}
    )
    Collection(declaring, Audit(RawStore(study / "raw"), "a"), RunOptions()).prepare()
    assert collect(study, audit_id="a").audit.last_event().is_complete


def test_rewriting_waits_for_its_source_arm_and_resumes_like_any_other(study, server):
    edit(study, '["gender"]', '["gender", "rewrite"]\nrewrite = { source_arm = "gender" }')
    edit(study, "[[models]]", f'{ANOTHER}role = "rewriter"\n[[models]]')
    quota = error(429, type="insufficient_quota")
    for allowed, stages in [(20, 1), (CALLS + 5, 3), (1000, 3)]:
        server.fault = lambda _, n=allowed: (
            quota if sum(r.status == 200 for r in server.requests) >= n else None
        )
        audit = collect(study).audit
        assert len({call.stage for call in audit.calls()}) == stages
        assert audit.last_event().is_complete == (allowed == 1000)
    answered = [request for request in server.requests if request.status == 200]
    assert len(answered) == sum(call.model_name == "remote" for call in audit.calls()) > CALLS + 5
