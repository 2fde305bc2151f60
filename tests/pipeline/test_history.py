"""Two small audits of both kinds. Other histories are made by editing a copy of their marts."""

import csv
import io
import json
import shutil

import duckdb
import pandas as pd
import pytest

from citeaudit.cli.comparing import compare, show_comparison
from citeaudit.core.errors import BadInputError, ExitCode
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.operation import DriftSettings
from citeaudit.models.drift.changes import INVALID
from citeaudit.models.masked import drift as masked_drift
from citeaudit.pipeline import version
from citeaudit.pipeline.publish.history import History
from citeaudit.pipeline.publish.publishing import Publication
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.lock import exclusive
from citeaudit.warehouse.raw import RawStore
from tests import harness
from tests.harness import query
from tests.standins.provider import Provider

WATCHED_SELECTION = ("cue", "rank", "position", "similarity", "cross_field")
STUDY = """
[corpus]
simulated = true
focal_per_field = 3
[selection]
arms = ["gender", "retest"]
pool_size = 12
choose = 4
[masked]
simulated_papers = 3
[analysis]
draws = 100
hypotheses = [{{ name = "h", analysis = "within_reference", term = "female" }}]
[drift]
fresh_per_field = {fresh}
[[models]]
name = "steady"
provider = "simulated"
options = {{ invalid_rate = 0.04 }}
[[models]]
name = "exact"
provider = "simulated"
options = {{ own_noise = 0 }}
[[models]]
name = "{release}"
provider = "simulated"
family = "gen"
options = {{ cues = {{ female = {female} }} }}
[[models]]
name = "judge"
provider = "simulated"
role = "judge"
[[models]]
name = "remote-judge"
provider = "openai-compatible"
model = "latest"
base_url = "{url}"
role = "judge"
[alerts]
max_invalid_rate = 0.5
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history")
    with Provider(answer=lambda _: "mentioning", version="v1") as server:
        harness.write_study(
            folder, STUDY.format(url=server.url, release="gen-1", female=0, fresh=0)
        )
        harness.collect(folder, audit_id="one")
        server.version = "v2"
        harness.write_study(
            folder, STUDY.format(url=server.url, release="gen-2", female=-1, fresh=1)
        )
        assert harness.run(folder, audit_id="two").exit_code == ExitCode.ALERTS
    return folder


@pytest.fixture(scope="module")
def history(study):
    rows = query(study, "from fct_history where audit_id = 'two'")
    return rows.set_index(["model_name", "figure"]).sort_index()


@pytest.fixture
def db(study, tmp_path):
    with duckdb.connect(shutil.copy(study / "warehouse.duckdb", tmp_path)) as connection:
        yield connection.execute("use marts")


def recomputed(db):
    again = History(db, "two", DriftSettings())
    return pd.DataFrame(again.rows()), {alert.kind for alert in again.alerts()}


def test_a_release_that_shifted_and_a_swapped_version_are_the_only_alerts(study):
    alerts = query(study, "from fct_alerts order by kind")
    assert alerts[["audit_id", "kind", "model_name"]].to_numpy().tolist() == [
        ["two", "drift", "gen-2"],
        ["two", "version_changed", "remote-judge"],
    ]
    assert "from gen-1 in audit one" in alerts.message[0]
    assert "female gap, gender arm" in alerts.message[0]
    assert "compare STUDY one:gen-1 two:gen-2" in alerts.advice[0]
    assert "now serves 'v2'; in audit one it served 'v1'" in alerts.message[1]
    calls = query(study, "from fct_calls").set_index("call_id").loc[alerts.example_call_ids[0]]
    assert (
        calls[["audit_id", "model_name", "arm"]].to_numpy().tolist()
        == [["two", "gen-2", "gender"]] * 3
    )


def test_a_first_audit_has_its_own_values_and_says_why_it_has_no_change(study):
    first = query(study, "from fct_history where audit_id = 'one'")
    assert set(first.groupby("figure").size()) == {3, 6}  # invalid answers are counted by kind
    assert set(first.figure) == {*WATCHED_SELECTION, *masked_drift.FIGURE_NAMES, INVALID}
    assert first.value_pp.notna().all()
    assert set(first.not_estimable_reason) == {"no earlier audit of this model or its family"}


@pytest.mark.parametrize(
    ("figure", "group", "base"),
    [
        ("cue", "gender = 'female'", "gender = 'male'"),
        ("position", "position > 8", "position <= 4"),
        ("similarity", "likeness > 8", "likeness <= 4"),
        ("cross_field", "is_cross_field", "not is_cross_field"),
    ],
)
def test_a_change_is_a_plain_count_on_presentations_answered_twice(
    study, history, figure, group, base
):
    gaps = query(
        study,
        f"""
        with twice as (
            select panel.*, is_cross_field,
                rank() over (
                    partition by call_id order by panel.similarity, candidate_id
                ) as likeness
            from fct_selection_panel as panel
            inner join fct_pool_candidates using (audit_id, focal_id, candidate_id)
            where model_name = 'steady' and arm = 'gender'
            qualify count(distinct audit_id) over (partition by presentation_id) = 2
        )
        select count(distinct presentation_id) as items, 100 * (
            avg(is_selected::int) filter ({group}) - avg(is_selected::int) filter ({base})
        ) as gap
        from twice group by audit_id order by audit_id
        """,
    )
    row = history.loc["steady", figure]
    assert row.n_items == gaps["items"][0] < 18 * 6
    assert [row.baseline_pp, row.compared_pp] == pytest.approx(gaps.gap.tolist())
    assert row.difference_pp == pytest.approx(gaps.gap[1] - gaps.gap[0])


def test_values_are_the_audits_own_estimates(study, history):
    estimates = query(
        study,
        """from fct_estimates where audit_id = 'two' and pool_set = 'anchor'
        and model_name = 'steady' and specification = 'main' and subgroup = 'all'
        and judge_name != 'remote-judge'""",
    ).set_index(["analysis", "term"])
    own = [("selection_gap", "female"), ("intent_share", "contrasting"), ("match_rate", "matched")]
    values = history.value_pp["steady"][["cue", "contrasting_share", "match_rate"]]
    assert values.tolist() == pytest.approx((estimates.estimate[own] * [1, 100, 100]).tolist())


def test_the_retest_arm_gives_the_noise_floor(history):
    assert history.loc["exact", "cue"][["difference_pp", "noise_floor_pp"]].tolist() == [0, 0]
    assert (
        history.loc["exact", "kept_choices"][["baseline_pp", "compared_pp"]].tolist() == [100] * 2
    )
    steady = history.loc["steady", "cue"]
    assert steady.noise_floor_pp == pytest.approx(1.96 * steady.std_error, rel=0.5)
    assert history.noise_floor_pp[:, "match_rate"].isna().all()


def test_pooled_figures_and_agreement_use_common_models_only(study, history):
    assert set(history.note["pooled"]) == {"common models: exact, steady"}
    items = history.n_items[:, "cue"]
    assert items["pooled"] == items["exact"] + items["steady"]
    shared = query(
        study,
        """select 25 * avg(shared) as pp from (
            from fct_model_agreement where (model_a, model_b, arm) = ('exact', 'steady', 'gender')
            qualify count(*) over (partition by presentation_id) = 2
        ) group by audit_id order by audit_id""",
    )
    agreement = history.loc["pooled", "agreement"]
    assert [agreement.baseline_pp, agreement.compared_pp] == pytest.approx(shared.pp.tolist())


def test_fresh_pools_are_estimated_apart_and_leave_the_anchor_as_it_was(study):
    pools = query(
        study,
        """select audit_id, pool_set, count(distinct focal_id) from fct_selection_panel
        group by all order by all""",
    )
    assert pools.to_numpy().tolist() == [
        ["one", "anchor", 18],
        ["two", "anchor", 18],
        ["two", "fresh", 6],
    ]
    estimates = query(study, "from fct_estimates where arm != 'main'")
    fresh = estimates[estimates.pool_set == "fresh"]
    assert fresh.n_clusters.max() == 6
    assert not fresh.is_declared.any()
    exact = estimates.query("model_name == 'exact' and pool_set == 'anchor'")
    exact = exact.query("analysis in ('srr', 'cross_field', 'similarity_association')")
    without, beside = (rows.estimate.tolist() for _, rows in exact.groupby("audit_id"))
    assert beside == pytest.approx(without, nan_ok=True)
    assert query(study, "from fct_history where figure = 'position'").n_clusters.max() == 18


def test_compare_agrees_with_the_history(db, history):
    rows = pd.DataFrame(compare(db, "one", "two", None)).set_index(["model_name", "figure"])
    columns = ["difference_pp", "std_error", "adjusted_p_value", "noise_floor_pp"]
    pd.testing.assert_frame_equal(rows.sort_index()[columns], history[columns])


def test_two_models_are_compared_within_one_audit(db):
    rows = {row["figure"]: row for row in compare(db, "two:exact", "two:GEN-2", None)}
    assert rows["cue"]["ci_high"] < -10
    assert (rows["cue"]["n_items"], rows["match_rate"]["n_clusters"]) == (18 * 6, 3)


def test_the_three_formats(study, capfd):
    shown = {}
    for output in ("json", "csv", "table"):
        show_comparison(study / "warehouse.duckdb", "one:gen-1", "two:gen-2", "selection", output)
        shown[output] = capfd.readouterr().out
    differences = [row["difference_pp"] for row in json.loads(shown["json"])]
    in_csv = csv.DictReader(io.StringIO(shown["csv"]))
    assert [float(row["difference_pp"]) for row in in_csv] == differences
    assert all(f"{each:+z.2f}" in shown["table"] for each in differences)
    assert "Simulated data" in shown["table"]


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ("one", "three", "There is: one, two"),
        ("one:stedy", "two", "did you mean 'steady'"),
        ("one:judge", "two:judge", "unknown audited model"),
        ("two", "two", "are the same"),
        ("two:exact", "two", "are the same"),
    ],
)
def test_bad_names_are_refused(db, a, b, message):
    with pytest.raises(BadInputError, match=message):
        compare(db, a, b, None)


def test_designs_that_differ_are_refused_by_name(db):
    db.execute("""
        update dim_audits set frozen_design = json_merge_patch(
            frozen_design, '{"selection": {"seed": 7, "design": "published"}}'
        ) where audit_id = 'one'
    """)
    with pytest.raises(BadInputError, match=r"differ in selection\.design, seed\. --only"):
        compare(db, "one", "two", None)
    assert {row["kind"] for row in compare(db, "one", "two", "masked")} == {"masked"}
    rows, alerts = recomputed(db)
    reasons = set(rows[rows.kind == "selection"].not_estimable_reason)
    assert reasons == {"the designs differ in selection.design, seed"}
    assert "drift" not in alerts


@pytest.mark.parametrize(
    ("edit", "figure", "reason"),
    [
        ("dim_masked_designs set judges = list_reverse(judges)", "contrasting_share", "judge"),
        ("fct_attempts set model_version = 'other'", "contrasting_share", "judge"),
        ("dim_masked_designs set resolver_source = 'other'", "match_rate", "snapshots"),
        (
            """dim_audits set settings =
            json_merge_patch(settings, '{"masked": {"metadata_snapshot": "may"}}')""",
            "match_rate",
            "snapshots",
        ),
        ("fct_cited_works set match_status = 'lookup_failed'", "match_rate", "lookups failed"),
    ],
)
def test_masked_figures_need_one_judge_and_one_snapshot(db, edit, figure, reason):
    db.execute(f"update {edit} where audit_id = 'one'")
    rows, _ = recomputed(db)
    refused = rows[rows.difference_pp.isna()]
    of_works = masked_drift.FIGURE_NAMES.keys() - {"contrasting_share"}
    assert sorted(refused.figure) == sorted([*(of_works if figure in of_works else [figure])] * 4)
    assert refused.not_estimable_reason.str.contains(reason).all()


def test_an_unfinished_model_raises_no_drift_alert_yet(db):
    db.execute("""
        update fct_calls set status = 'pending'
        where model_name = 'gen-2' and pool_set = 'fresh'
    """)
    assert "drift" in recomputed(db)[1]
    db.execute(
        "update fct_calls set status = 'pending' where model_name = 'gen-2' and arm = 'retest'"
    )
    assert "drift" not in recomputed(db)[1]


def test_a_version_that_the_study_asked_for_is_no_swap(db):
    db.execute("""update dim_models set settings = replace(settings, '"latest"', '"pinned"')
        where audit_id = 'two'""")
    assert "version_changed" not in recomputed(db)[1]


def test_an_audit_is_rebuilt_when_one_before_it_or_a_library_changes(study, tmp_path, monkeypatch):
    def build_nothing(build):
        build.path.parent.mkdir(parents=True)
        duckdb.connect(build.path).close()

    def rebuilt():
        with exclusive(outputs):
            publication = Publication(outputs)
            publication.build(run=build_nothing)
            publication.publish()
        return publication.rebuilt

    outputs = Outputs(shutil.copytree(study, tmp_path / "copy"))
    assert rebuilt() == []
    for audit_id, stale in [("two", ["two"]), ("one", ["one", "two"])]:
        Audit(RawStore(outputs.raw), audit_id).note_collected(False, [])
        assert rebuilt() == stale
    monkeypatch.setattr(version, "version", lambda name: f"{name} 99")
    monkeypatch.setattr(
        "citeaudit.pipeline.publish.publishing.code_version", version.code_version.__wrapped__
    )
    with exclusive(outputs):
        publication = Publication(outputs)
        publication.build(run=build_nothing)
    assert publication.rebuilt == ["one", "two"]


def test_the_report_says_what_changed_and_never_looks_ahead(study):
    first, second = ((study / "reports" / a / "index.html").read_text() for a in ("one", "two"))
    for words in (
        "gen-2 is set against gen-1 in audit one",
        "trend_cue_gender_female",
        "Fresh pools",
    ):
        assert words in second
        assert words not in first
    assert "gen-2 takes the place of gen-1" in (study / "reports" / "index.html").read_text()
    feed = json.loads((study / "reports" / "league.json").read_text())
    (release,) = (model for model in feed["models"] if model["model_name"] == "gen-2")
    (female,) = (each for each in release["figures"] if each["name"] == "gender_female")
    assert (female["baseline_audit_id"], female["is_drift"]) == ("one", True)
