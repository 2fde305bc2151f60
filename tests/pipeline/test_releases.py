import re

import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.experiments.kinds import design_of, experiments
from citeaudit.pipeline.collect import release_alerts
from citeaudit.pipeline.collect.freezing import record_start
from citeaudit.pipeline.collect.releases import Roster, with_releases
from citeaudit.pipeline.studies import load_study, stored_study
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.raw import RawStore
from tests.harness import collect, write_study
from tests.standins.provider import Canned, Provider, error

SMALL = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender"]
"""
PRICE = "price = { input = 1, output = 1 }"


class Watching:
    """A study whose audits are begun and ended with no call made."""

    def __init__(self, folder, server):
        self.folder, self.server, self.provider = folder, server, "openai"
        self.write()

    def write(self, watch="", rest="", top="", design=SMALL):
        entry = f'[[watch]]\npatterns = "GPT-*"\n{self._where()}\n{watch}\n'
        write_study(self.folder, f"{top}\n{design}\n{entry}{rest}")

    def named(self, name, model, more=""):
        return f'[[models]]\nname = "{name}"\nmodel = "{model}"\n{self._where()}\n{more}\n'

    def _where(self):
        url = self.server.url
        key = f'api_key_env = "{self.provider.upper()}_API_KEY"'
        return f'provider = "{self.provider}"\nbase_url = "{url}"\n{key}\nretry_delay_s = 0.001'

    def audit(self, audit_id):
        return Audit(RawStore(self.folder / "raw"), audit_id)

    def run(self, audit_id, listed=None, *, budget_usd=None, ends=True):
        """The audited models' names, and the kind and model of each alert."""
        self.server.models = self.server.models if listed is None else listed
        audit = self.audit(audit_id)
        study = with_releases(load_study(self.folder), audit, budget_usd)
        if any(model.price for model in study.models) or budget_usd or study.budget_usd:
            for experiment in experiments(study, audit, design_of(study)):
                experiment.prepare()  # a release's price is worked out from the frozen plan
        record_start(audit, study, design_of(study))
        audit.note_collected(ends, [])
        alerts = [(alert.kind, alert.model_name) for alert in release_alerts.recorded(audit)]
        return [model.name for model in stored_study(audit).with_role("audited")], alerts


@pytest.fixture
def study(tmp_path, monkeypatch):
    for name in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", "planted-key-0123456789")
    with Provider() as server:
        yield Watching(tmp_path, server)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini"])
def test_the_newest_joins_at_first_and_later_releases_join_and_stay(study, provider):
    study.provider = provider
    study.write('exclude = ["*-audio"]\nfamily = "gpt"')
    others = [f"other-{number}" for number in range(7)]  # so that ours are on the last page
    old = ["gpt-9", "gpt-10", "gpt-11-audio"]
    assert study.run("a", [*old, *others]) == (["gpt-10"], [])
    assert study.run("b", [*old, "gpt-11", *others]) == (["gpt-10", "gpt-11"], [])
    assert study.run("c") == (["gpt-10", "gpt-11"], [])
    assert {model.family for model in study.audit("c").models().values()} == {"gpt"}
    assert study.run("a") == (["gpt-10"], [])


def test_a_resumed_audit_keeps_its_models(study):
    study.run("a", ["gpt-1"], ends=False)
    assert study.run("a", ["gpt-1", "gpt-2"], ends=False) == (["gpt-1"], [])
    assert study.run("a", error(500))[0] == ["gpt-1"]
    assert study.run("b", ["gpt-1", "gpt-2"])[0] == ["gpt-1", "gpt-2"]


def test_a_model_that_the_study_names_is_not_taken_twice_and_names_do_not_clash(study):
    study.write(rest=study.named("gpt-2-x", "gpt-1"))
    assert study.run("a", ["gpt-0", "gpt-1"]) == (["gpt-2-x"], [])
    names, _ = study.run("b", ["gpt-0", "gpt-1", "gpt-2:x", "gpt-2/x"])
    assert len(set(names)) == 3
    assert study.run("c")[0] == names


def test_models_over_the_cap_wait_for_the_next_audit(study):
    study.write("max_new = 1")
    study.run("a", ["gpt-1"])
    for _ in range(2):
        outcome = study.run("b", ["gpt-1", "gpt-2", "gpt-3"])
        assert outcome == (["gpt-1", "gpt-3"], [("model_over_cap", "gpt-2")])
    assert study.run("c") == (["gpt-1", "gpt-3", "gpt-2"], [])


def test_the_cap_on_cost_covers_an_audits_new_models_together(study):
    dear = "price = { input = 0, output = 1000 }\nmax_tokens = 1000\n"  # a dollar a call
    study.write(dear + "max_cost_usd = 1000")
    study.server.models = ["gpt-1"]
    audit = collect(study.folder, audit_id="a").audit
    calls = len(audit.calls())
    assert [row["foreseen_usd"] for row in audit.rows("joined")] == [pytest.approx(calls)]
    assert (len(study.server.requests), audit.last_event().is_complete) == (calls, True)
    study.write(dear + f"max_cost_usd = {1.5 * calls}")
    outcome = study.run("b", ["gpt-1", "gpt-2", "gpt-3"])
    assert outcome == (["gpt-1", "gpt-3"], [("model_over_cap", "gpt-2")])


@pytest.mark.parametrize(("top", "flag"), [("budget_usd = 5", None), ("", 5)])
def test_with_a_budget_an_unpriced_model_is_held_until_it_is_given_a_price(study, top, flag):
    known = study.named("old", "gpt-old", PRICE)
    study.write(rest=known, top=top)
    assert study.run("a", ["gpt-new"], budget_usd=flag) == (["old"], [("model_held", "gpt-new")])
    study.write(PRICE, known, top)
    assert study.run("a", budget_usd=flag) == (["old", "gpt-new"], [])


def test_a_member_with_no_price_is_held_when_a_budget_comes(study):
    study.write(rest=study.named("old", "gpt-old", PRICE))
    study.run("a", ["gpt-new"])
    assert study.run("b", budget_usd=5) == (["old"], [("model_held", "gpt-new")])


def test_retired_models_leave_and_are_reported_once(study):
    named = [("mine", "x-1"), ("alias", "never-listed"), ("judge", "x-2", 'role = "judge"')]
    study.write(rest="".join(study.named(*each) for each in named))
    soon = {"id": "x-1", "shutdown_date": "2999-01-01"}
    assert study.run("a", ["gpt-1", soon, "x-2"]) == (["mine", "alias", "gpt-1"], [])
    told = [("model_retired", name) for name in ("mine", "judge", "gpt-1")]
    for _ in range(2):
        assert study.run("b", [soon | {"shutdown_date": "2020-01-01"}]) == (["alias"], told)
    assert study.run("c") == (["alias"], [])
    assert study.run("d", error(500)) == (["alias"], [("list_unreachable", "all")])
    assert "judge" in study.audit("d").models()


def test_anthropics_lifecycle_outranks_its_date(study):
    study.provider = "anthropic"
    study.write(rest=study.named("late", "x-1") + study.named("gone", "x-2"))
    overdue = {"id": "x-1", "lifecycle": "deprecated", "retires_at": "2020-01-01T00:00:00Z"}
    outcome = study.run("a", [overdue, {"id": "x-2", "lifecycle": "retired"}])
    assert outcome == (["late"], [("model_retired", "gone")])


def test_a_model_retired_in_mid_audit_does_not_keep_it_unfinished(study):
    study.server.models, study.server.fault = ["gpt-1"], lambda _: error(404)
    assert [stop.reason for stop in collect(study.folder).stops] == ["model_not_found"]
    study.server.models = ["other"]
    resumed = collect(study.folder)
    assert (resumed.stops, resumed.audit.last_event().is_complete) == ([], True)


@pytest.mark.parametrize(
    "broken",
    [
        error(401, "Bad key planted-key-0123456789"),
        Canned(200, "<html>Sign in</html>"),
        Canned(200, {"data": []}),
        Canned(200, {"data": [{"id": "other"}], "has_more": True}),
    ],
)
def test_a_list_that_cannot_be_had_whole_retires_nothing(study, broken):
    study.run("a", ["gpt-1"])
    assert study.run("b", broken) == (["gpt-1"], [("list_unreachable", "all")])
    assert "planted" not in str(release_alerts.recorded(study.audit("b")))
    assert study.run("b", ["gpt-1", "gpt-2"]) == (["gpt-1", "gpt-2"], [])


def test_planning_records_nothing(study):
    study.server.models = ["gpt-1"]
    roster = Roster(load_study(study.folder), study.audit("a"))
    assert [model.name for model in roster.study.models] == ["gpt-1"]
    assert not (study.folder / "raw").exists()


def test_with_nothing_to_audit_the_cause_is_named(study):
    with pytest.raises(BadInputError, match="matches a watch"):
        study.run("a", ["other"])
    with pytest.raises(BadInputError, match="could not be fetched"):
        study.run("a", error(500))


def test_a_masked_condition_may_name_a_watched_model_but_not_a_misspelt_one(study):
    masked = '[masked]\nsimulated_papers = 1\n[[masked.conditions]]\nname = "wide"\nmodels = '
    study.write(design=masked + '["gtp-1"]')
    with pytest.raises(BadInputError, match="did you mean 'gpt-1'"):
        study.run("a", ["gpt-1"])
    study.write(design=masked + '["gpt-1"]')
    assert study.run("a")[0] == ["gpt-1"]
    assert study.run("b", ["gpt-2"]) == (["gpt-2"], [("model_retired", "gpt-1")])


@pytest.mark.parametrize(
    ("watch", "words"),
    [
        ("exlude = 'x'", "did you mean 'exclude'"),
        ("name = 'x'", "unknown key"),
        ("max_new = -1", "0"),
    ],
)
def test_a_wrong_watch_is_refused(study, watch, words):
    study.write(watch)
    with pytest.raises(BadInputError, match=f"watch #1.*{words}"):
        load_study(study.folder)


def test_alerts_about_one_name_at_two_providers_stay_apart(study):
    with Provider() as second:
        second.models = ["gpt-new"]
        watch = f'[[watch]]\npatterns = "*"\nprovider = "openai"\nbase_url = "{second.url}"\n'
        study.write(rest=study.named("old", "gpt-old", PRICE) + watch)
        study.run("a", ["gpt-new"], budget_usd=5)
    assert len({alert.alert_id for alert in release_alerts.recorded(study.audit("a"))}) == 2


def test_a_release_that_does_not_fit_is_held_with_its_price_until_the_budget_is_raised(study):
    standing = study.named("standing", "other", PRICE)
    study.write(PRICE, standing, top="budget_usd = 0.5")
    assert study.run("one", ["gpt-1"]) == (["standing"], [("model_over_cap", "gpt-1")])
    (held,) = release_alerts.recorded(study.audit("one"))
    own, others = map(float, re.findall(r"\$(\d\.\d+)", held.message)[:2])
    assert 0.25 < own == others < 0.5
    study.write(PRICE, standing, top="budget_usd = 1")
    assert study.run("one") == (["standing", "gpt-1"], [])


def test_a_watch_keeps_only_its_latest_models(study):
    study.write("keep_latest = 2")
    assert study.run("one", ["gpt-1"])[0] == ["gpt-1"]
    assert study.run("two", ["gpt-1", "gpt-2", "gpt-3"]) == (["gpt-3", "gpt-2"], [])
    assert study.run("three", ["gpt-1", "gpt-2", "gpt-3", "gpt-4"]) == (["gpt-3", "gpt-4"], [])
