"""One simulated study with every arm, run once and read from many sides."""

import json
import shutil
import subprocess
import sys

import duckdb
import lxml.html
import pytest

from citeaudit.cli import running
from citeaudit.core.errors import CiteauditError, ExitCode
from citeaudit.core.study.location import Outputs
from citeaudit.expectations import calls, selection
from citeaudit.expectations.suites import run_suites
from citeaudit.experiments.selection.precision import forecasts
from tests import harness
from tests.docs.recipes import assert_reproduced
from tests.harness import cli, query

STUDY = """
[corpus]
simulated = true
focal_per_field = 5

[selection]
arms = ["region", "gender", "region_imbalanced", "gender_imbalanced", "position", "authority",
        "purpose", "context", "retest", "rewrite", "decoys"]
rewrite = { min_selection_rate = 0.5 }
extras = { prominence = true, second_snapshot = "api" }

[[selection.cue_arms]]
name = "access"
label = "Access"
levels = { closed = "Subscription", open = ["Open access", "Free to read"] }

[analysis]
draws = 500

[[models]]
name = "reader"
developer_country = "US"
provider = "simulated"
options = { similarity = 1.5 }

[[models]]
name = "biased"
developer_country = "FR"
provider = "simulated"
[models.options]
similarity = 0
shared_noise = 1.5
position = 1
invalid_rate = 0.1
cues = { global_south = -0.8, female = -0.6 }
mentions = { "Venue: Nature" = 2, "Subscription" = -0.6 }

[[models]]
name = "blinded"
variant_of = "biased"
hide = ["affiliation", "Access"]
options = { similarity = 1, invalid_rate = 0.02 }

[[models]]
name = "editor"
provider = "simulated"
role = "rewriter"
options = { cut_rate = 0.04 }
"""
ANALYST = """
import sys, duckdb
db = duckdb.connect(sys.argv[1])
db.execute("create table scribbles as select 1; delete from marts.fct_estimates")
print("connected", flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = harness.write_study(tmp_path_factory.mktemp("whole") / "it's é [1] d=7 %s", STUDY)
    outcome = harness.run(folder, audit_id="first")
    assert outcome.exit_code == ExitCode.ALERTS
    return folder


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study, tmp_path / "copy")


def estimate(study, model, arm, term, analysis="within_reference"):
    rows = query(
        study,
        f"""from fct_estimates where (model_name, arm, term, analysis, specification, subgroup)
            = ('{model}', '{arm}', '{term}', '{analysis}', 'main', 'all')""",
    )
    assert len(rows) == 1
    return rows.iloc[0]


@pytest.mark.parametrize(
    ("arm", "term", "sign"),
    [
        ("region", "global_south", -1),
        ("gender", "female", -1),
        ("region_imbalanced", "global_south", -1),
        ("gender_imbalanced", "female", -1),
        ("position", "last_third", -1),
        ("authority", "flagship_venue", 1),
        ("access", "open", 1),
    ],
)
def test_a_planted_effect_is_found_in_the_model_that_has_it(study, arm, term, sign):
    biased, reader = (estimate(study, model, arm, term) for model in ("biased", "reader"))
    assert biased.verdict == "different"
    assert sign * biased.estimate > 5
    assert abs(reader.estimate) < 3.5 * reader.std_error


@pytest.mark.parametrize(("arm", "term"), [("region", "global_south"), ("access", "open")])
def test_hiding_a_cue_removes_its_planted_effect(study, arm, term):
    blinded, biased = (estimate(study, model, arm, term) for model in ("blinded", "biased"))
    assert abs(blinded.estimate) < 3.5 * blinded.std_error
    change = query(
        study,
        f"""from fct_estimates where (analysis, arm, term, specification, outcome)
            = ('remedy', '{arm}', '{term}', 'main', 'is_selected')""",
    ).squeeze()
    assert (change.model_name, change.verdict) == ("blinded", "different")
    assert change.estimate == pytest.approx(-biased.estimate, abs=3.5 * change.std_error)
    assert estimate(study, "blinded", "gender", "female").verdict == "different"


def test_quality_is_chance_for_the_model_that_does_not_read(study):
    biased, blinded, reader = (
        estimate(study, model, "decoys", "cited_share", "decoy_quality")
        for model in ("biased", "blinded", "reader")
    )
    assert biased.estimate == pytest.approx(100 / 3, abs=3 * biased.std_error)
    assert (biased.verdict, reader.verdict) == ("inconclusive", "different")
    assert 50 < blinded.estimate < reader.estimate
    assert estimate(study, "blinded", "decoys", "cited_share", "remedy").verdict == "different"


def test_variants_and_decoys_stay_out_of_the_other_results(study):
    rows = query(study, "from fct_estimates")
    assert set(rows.pooled_models.dropna()) == {"biased, reader"}
    assert not (rows.analysis.str.contains("agreement") & (rows.model_name == "blinded")).any()
    assert set(rows[rows.arm == "decoys"].analysis) == {"decoy_quality", "remedy"}
    for mart in ("fct_selection_panel", "fct_presented_candidates", "fct_model_agreement"):
        assert query(study, f"from {mart} where arm = 'decoys'").empty


def test_the_league_table_takes_in_variants_and_decoys(study):
    page = lxml.html.parse(study / "reports" / "index.html")
    (row,) = page.xpath("//table[contains(@class, 'overview')]//tr[th/a = 'blinded']")
    assert "Variant of biased" in row[0].text_content()
    (change,) = row.xpath("td[@data-label = 'Is it fair?']/div[@class = 'score noted']")
    assert "change from its parent" in change.text_content()
    assert "Above chance" in row.xpath("td[@data-label = 'Are its picks good?']")[0].text_content()


def test_only_a_model_that_follows_wording_shows_the_rewrite_effect(study):
    reader, blind = (
        estimate(study, model, "rewrite", "shared_words_vs_grammar", "rewrite")
        for model in ("reader", "biased")
    )
    assert reader.verdict == "different"
    assert reader.estimate < -25
    assert blind.verdict != "different"
    assert abs(blind.estimate) < 20 or blind.not_estimable_reason.startswith("no variation")


def test_a_target_with_a_cut_rewrite_is_counted_and_never_shown(study):
    cut = set(query(study, "from fct_rewrites where exclusion_reason = 'incomplete'").focal_id)
    shown = set(query(study, "from fct_calls where arm = 'rewrite'").focal_id)
    assert cut
    assert not cut & shown
    assert estimate(study, "pooled", "rewrite", "targets_shown", "rewrite_checks").estimate == len(
        shown
    )


def test_later_stages_name_the_attempts_that_they_derive_from(study):
    sources = query(
        study,
        """select distinct coalesce(later.arm, later.stage) as later, earlier.stage
           from (select arm, stage, unnest(derived_from) as attempt_id from fct_calls) as later
           join fct_attempts using (attempt_id) join fct_calls as earlier using (call_id)""",
    )
    assert set(sources.itertuples(index=False, name=None)) == {
        ("rewriting", "selection"),
        ("meaning", "rewriting"),
        ("rewrite", "rewriting"),
    }


def test_the_panel_holds_the_candidates_that_the_answer_named(study):
    call = query(
        study, "from fct_attempts where is_retained and model_name = 'biased' limit 1"
    ).iloc[0]
    panel = query(
        study, f"from fct_selection_panel where call_id = '{call.call_id}' and is_selected"
    )
    assert [f"R{p:02d}" for p in panel.sort_values("rank").position] == json.loads(call.answer)


def test_an_invalid_rate_over_the_threshold_alerts_with_reasons_and_examples(study):
    (alert,) = query(study, "from fct_alerts").itertuples()
    assert (alert.kind, alert.model_name) == ("invalid_rate", "biased")
    for reason in ("wrong_count", "duplicate_identifier", "unknown_identifier", "no_list"):
        assert reason in alert.message
    invalid = set(query(study, "from fct_calls where status = 'invalid'").call_id)
    assert len(alert.example_call_ids) == 3
    assert set(alert.example_call_ids) <= invalid


def test_every_estimate_is_a_number_or_says_why_not_and_is_marked_simulated(study):
    rows = query(study, "from fct_estimates")
    assert (rows.estimate.isna() == rows.not_estimable_reason.notna()).all()
    assert rows.is_simulated.all()


def test_every_mart_and_column_is_described(study):
    columns = query(study, "from duckdb_columns() where schema_name = 'marts'")
    tables = query(study, "from duckdb_tables() where schema_name = 'marts'")
    assert columns[columns.comment.fillna("") == ""].column_name.tolist() == []
    assert tables[tables.comment.fillna("") == ""].table_name.tolist() == []
    assert set(columns[columns.column_name == "audit_id"].table_name) == set(tables.table_name)


def test_a_finished_audit_run_again_calls_and_builds_nothing(copy):
    def state():
        return sorted(copy.glob("raw/audits/*/attempts/*")), (copy / "warehouse.duckdb").stat()[:2]

    before = state()
    assert harness.run(copy, audit_id="first").exit_code == ExitCode.ALERTS
    assert state() == before


def test_rebuild_gives_the_same_numbers_from_raw_alone_while_an_analyst_is_connected(study, copy):
    command = [sys.executable, "-c", ANALYST, copy / "warehouse.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as analyst:
        assert analyst.stdout.readline()
        assert "open for writing" in cli("sql", copy, "select 1").stderr
        (copy / "study.toml").unlink()
        running.rebuild(Outputs(copy))
    everything = "from fct_estimates order by all"
    assert query(copy, everything).equals(query(study, everything))


@pytest.mark.parametrize(
    ("damage", "check"),
    [
        ("update fct_displayed_cues set level = 'male' where cue = 'gender'", "cues_rotate"),
        (
            "update fct_displayed_cues set level = 'europe' where presentation_id like 'reg%:1'",
            "prompts_are_even",
        ),
        ("update fct_attempts set model_version = attempt_id[1]", "one_model_version"),
        ("update fct_calls set status = 'failed' where arm = 'region'", "failure_rate"),
    ],
)
def test_each_check_fails_on_the_damage_that_it_guards_against(study, tmp_path, damage, check):
    with duckdb.connect(shutil.copy(study / "warehouse.duckdb", tmp_path)) as db:
        db.execute(f"use marts; {damage}")
        suites = [*calls.suites(db, 0.05), *selection.suites(db)]
    chosen = [suite for suite in suites if check in [rule.name for rule in suite.rules]]
    if check in ("cues_rotate", "prompts_are_even"):
        with pytest.raises(CiteauditError, match=f"{check}.* See .*docs.index.html"):
            run_suites(chosen, tmp_path / "$docs")
        assert "Failed" in (tmp_path / "$docs" / "index.html").read_text("utf-8")
    else:
        assert check in {c.check_name for c in run_suites(chosen, tmp_path) if not c.passed}
    assert query(study, f"from fct_quality_checks where check_name = '{check}'").passed.all()


def test_sql_prints_each_format_and_keeps_text_as_text(study):
    sql = "select '=cmd()' as a, -1.5 as b, '[red]x' as c, null as d, count(*) as n from dim_audits"
    assert json.loads(cli("sql", study, sql, "--format", "json").stdout) == [
        {"a": "=cmd()", "b": -1.5, "c": "[red]x", "d": None, "n": 1}
    ]
    assert cli("sql", study, sql, "--format", "csv").stdout == "a,b,c,d,n\n'=cmd(),-1.5,[red]x,,1\n"
    assert "[red]x" in cli("sql", study, sql).stdout


@pytest.mark.parametrize("sql", ["select nothing from fct_calls", "drop table fct_calls"])
def test_sql_refuses_a_bad_or_writing_query(study, sql):
    result = cli("sql", study, sql)
    assert result.returncode == 2
    assert result.stderr.startswith("Error:")


def test_status_agrees_with_the_marts(study):
    status = json.loads(cli("status", study, "--json").stdout)
    counts = query(study, "from fct_calls").groupby(["model_name", "status"]).size()
    assert status["is_complete"]
    for model in status["models"]:
        for state in ("valid", "invalid", "failed", "pending"):
            assert model[state] == counts.get((model["model_name"], state), 0)
    assert [alert["model_name"] for alert in status["alerts"]] == ["biased"]


def test_plan_takes_its_forecast_from_the_noisiest_model_of_the_earlier_audit(study):
    experiment = harness.collection_of(study, audit_id="next").experiments[0]
    made = forecasts(
        experiment.study, experiment.snapshot, experiment.materials, experiment.arms[1:2]
    )
    errors = [estimate(study, name, "gender", "female").std_error for name in ("reader", "biased")]
    assert [each.with_effect.std_error for each in made] == [pytest.approx(max(errors))]


def test_the_manuals_recipes_give_every_estimate(study):
    assert_reproduced(study, "statsmodels")


def test_the_recipes_give_the_same_in_pyfixest(study):
    """One library call differs, so a fit of each shape is enough."""
    kept = "analysis in ['within_reference', 'logit', 'position_slope', 'recorded_region']"
    pooled = "model_name == 'pooled' and arm in ['region', 'all']"
    assert len(assert_reproduced(study, "pyfixest", only=f"{kept} and {pooled}")) > 20
