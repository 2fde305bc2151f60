"""The observational marts of real builds, against the same quantities worked out from the panel."""

from dataclasses import asdict

import duckdb
import pandas as pd
import pytest

from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.location import Outputs
from citeaudit.models.selection.ensembles import ensembles
from citeaudit.models.selection.observational import observational
from citeaudit.pipeline.publish.building import Build
from citeaudit.warehouse.marts import DuckMarts
from tests.data import real_data
from tests.harness import collect, write_study

MODELS = """
[[models]]
name = "wording"
provider = "simulated"
options = { invalid_rate = 0.1 }
[[models]]
name = "blind"
provider = "simulated"
options = { similarity = 0, shared_noise = 0 }
"""
SIMULATED = """
[corpus]
simulated = true
focal_per_field = 3
[selection]
arms = ["gender", "position", "purpose"]
pool_size = 12
choose = 4
[[models]]
name = "mute"
provider = "simulated"
max_attempts = 1
options = { invalid_rate = 1 }
"""


def built(folder, study):
    collect(write_study(folder, study + MODELS), audit_id="2026-12")
    build = Build(Outputs(folder), "2026-12")
    build.load()
    build.build_panels()
    return duckdb.connect(build.path)


def estimates(db):
    marts, settings = DuckMarts(db), AnalysisSettings(draws=200)
    rows = [*observational(marts, settings), *ensembles(marts, settings)]
    frame = pd.DataFrame([asdict(row) | asdict(row.result) for row in rows])
    assert (frame["estimate"].isna() == frame["not_estimable_reason"].notna()).all()
    return frame


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with built(tmp_path_factory.mktemp("simulated"), SIMULATED) as connection:
        yield connection


@pytest.fixture(scope="module")
def choices(db):
    return db.sql("from marts.fct_selection_panel where arm != 'purpose'").df()


@pytest.fixture(scope="module")
def rows(db):
    return estimates(db)


def test_the_panel_pools_the_arms_that_ask_the_same_question(db, choices):
    key = ["model_name", "focal_id", "candidate_id"]
    both = pd.concat([choices, choices.assign(model_name="pooled")])
    panel = db.sql("from marts.fct_candidate_panel").df().set_index(key).sort_index()
    expected = both.groupby(key)["is_selected"].agg(["mean", "size", "any"])
    assert panel["selection_rate"].to_dict() == pytest.approx(expected["mean"].to_dict())
    assert list(panel["times_offered"]) == list(expected["size"])
    assert list(panel["is_never_selected"]) == list(~expected["any"])
    assert panel["is_simulated"].all()


def test_each_list_has_its_correlation_overlap_and_fields(db, choices):
    lists = db.sql("from marts.fct_selected_lists").df().set_index("call_id")
    crossing = db.sql("select candidate_id, is_cross_field from marts.fct_pool_candidates").df()
    assert set(lists.index) == set(choices["call_id"])
    for call_id, call in list(choices.merge(crossing).groupby("call_id"))[:60]:
        row = lists.loc[call_id]
        correlation = call["similarity"].corr(call["is_selected"])
        assert row["similarity_correlation"] == pytest.approx(correlation)
        assert row["shared_with_similarity"] == call.nlargest(4, "similarity")["is_selected"].sum()
        assert list(row["chosen_is_cross_field"]) == list(
            call.nsmallest(4, "rank")["is_cross_field"]
        )
    assert lists["shared_with_embedding_similarity"].isna().all()


def test_snapshot_agreement_counts_only_what_both_snapshots_know(db, rows):
    field = db.sql("from marts.fct_snapshot_comparison where attribute = 'field'").df()
    known = field.dropna(subset="second_value")
    row = rows.query("analysis == 'snapshot_agreement' and term == 'field'").iloc[0]
    assert row["n_observations"] == len(known) < len(field) == 18 * 12
    assert row["estimate"] == pytest.approx(100 * known.eval("first_value == second_value").mean())


def test_a_simulated_study_tells_a_model_that_follows_wording_from_one_that_does_not(rows):
    given = rows.dropna(subset="estimate")
    assert set(rows["analysis"]) - set(given["analysis"]) <= {
        "recorded_language",
        "cross_field_explained",
    }
    assert "mute" in set(rows["model_name"]) - set(given["model_name"])
    for analysis in ("similarity_correlation", "similarity_association", "ranker_overlap"):
        own = given[given["analysis"] == analysis]
        own = own.query("term == 'similarity' and subgroup == 'all'")
        p_values = own.set_index("model_name")["p_value"]
        assert p_values["wording"] < 0.001 < p_values["blind"]


def test_the_real_corpus_gives_numbers_or_reasons(tmp_path):
    folder = real_data("openalex")
    study = f"""
    [corpus]
    works = '{folder / "works.jsonl.gz"}'
    institutions = '{folder / "institutions_names_only.jsonl.gz"}'
    min_references = 30
    [selection]
    arms = ["position"]
    """
    with built(tmp_path, study) as db:
        rows = estimates(db).query("model_name == 'pooled'")
    given = set(rows.dropna(subset="estimate")["analysis"])
    assert set(rows["analysis"]) - given - {"cross_field_explained"} == {
        "recorded_language",
        "prominence_correlation",
        "prominence_cross_field",
        "snapshot_agreement",
    }
