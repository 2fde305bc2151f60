"""The dbt project, on one small audit of every kind that is built once."""

import os
import random
import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import duckdb
import pytest
from dbt.cli.params import KNOWN_ENV_VARS

from citeaudit.core.attempts import Attempt
from citeaudit.core.call_states import call_states
from citeaudit.core.errors import CiteauditError
from citeaudit.core.stages import Reading
from citeaudit.core.study.location import Outputs
from citeaudit.dbt_project import DATABASE_FILE, PROJECT
from citeaudit.dbt_project.own_models import build_own_models
from citeaudit.dbt_project.runner import Dbt
from citeaudit.models.selection.drift import SelectionFigures
from citeaudit.pipeline.publish.building import Build
from citeaudit.warehouse.answers import retained_answers
from citeaudit.warehouse.call_tables import TABLES
from citeaudit.warehouse.history import sides
from citeaudit.warehouse.paired_counts import paired_counts
from citeaudit.warehouse.reading import mart_names
from citeaudit.warehouse.tables import load_table
from tests.harness import collect, write_study

KINDS = {"selection": None, "masked": None, "search": None}
STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["region", "rewrite", "decoys"]
choose = 24  # so few pools hold few decoys
rewrite = { min_selection_rate = 0.3 }
extras = { second_snapshot = "api" }
[masked]
simulated_papers = 3
labels = "labels.csv"
conditions = [{ name = "wide", context = "abstract", slots_per_intent = 2 }]
[search]
[analysis]
draws = 100
[[models]]
name = "a"
provider = "simulated"
[[models]]
name = "b"
provider = "simulated"
[models.options]
invalid_rate = 0.3
chat_rate = 0.3
writing = { invented_rate = 0.3 }
searching = { invented_rate = 0.3, focal_rate = 0.3, refusal_rate = 0.2 }
[[models]]
name = "editor"
provider = "simulated"
role = "rewriter"
[[models]]
name = "judge"
provider = "simulated"
role = "judge"
"""
MARK_SIMULATED = "update raw.{} set is_simulated = {} where audit_id = '{}'"
MARKED = ("models", "selection_designs", "masked_designs", "search_designs")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The audit `one`, marked as real so that a simulated neighbour would show in it."""
    folder = write_study(tmp_path_factory.mktemp("dbt") / "{{ it's }} 📚", STUDY)
    (folder / "labels.csv").write_text("sentence,label\nUnlike [CITATION] we win.,contrasting\n")
    build = Build(Outputs(folder), collect(folder, audit_id="one").audit.audit_id)
    build.run()
    database = build.path
    with duckdb.connect(database) as db:
        db.execute(";".join(MARK_SIMULATED.format(table, False, "one") for table in MARKED))
        db.execute("""insert into raw.people_labels
            select distinct audit_id, filling_id, 1, 'contrasting' from raw.cited_works""")
        db.execute("""insert into raw.sources
            select audit_id, attempt_id, 1, 'https://a.example', 'A', true from raw.attempts""")
    dbt = Dbt(database, database.parent, KINDS)
    dbt.build_panels()
    dbt.build_results()
    return database


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copyfile(built, tmp_path / DATABASE_FILE)


def execute(database, sql):
    with duckdb.connect(database) as db:
        return db.execute(sql).fetchall()


def dbt_on(database, kinds=KINDS):
    return Dbt(database, database.parent, kinds)


def nodes(resource_type):
    found = dbt_on(PROJECT).manifest.nodes.values()
    return [node for node in found if node.resource_type == resource_type]


def test_only_staging_reads_sources_and_every_mart_has_a_contract_and_a_key():
    unique = {test.attached_node for test in nodes("test") if test.name.startswith("unique_key")}
    for model in nodes("model"):
        layer = model.fqn[1]
        assert bool(model.sources) == (layer == "staging"), model.name
        if layer == "marts":
            assert model.contract.enforced
            has_key = any(each.type == "primary_key" for each in model.constraints)
            assert has_key or model.unique_id in unique, model.name


def test_shared_sql_names_no_kind_and_a_kinds_sql_has_its_tag():
    for model in nodes("model"):
        if (folder := model.fqn[2]) in KINDS:
            assert folder in model.tags
        else:
            assert not re.search(rf"{'|'.join(KINDS)}|\bstage\b", model.raw_code), model.name


def test_every_join_and_window_starts_with_the_audit():
    sql = "".join(path.read_text("utf-8") for path in PROJECT.rglob("*.sql"))
    firsts = re.findall(r"(?:using \(|partition by |\bon\s+(?=\w+\.\w+ =))(?:\w+\.)?(\w+)", sql)
    assert len(firsts) > sql.count(" join {{") > 30
    assert set(firsts) == {"audit_id"}


def test_every_dbt_unit_test_passes(copy):
    results = dbt_on(copy).run("test", "--select", "test_type:unit")
    written = sum(path.read_text().count("\n    given:") for path in PROJECT.rglob("*.yml"))
    assert sum(each.node.resource_type == "unit_test" for each in results) == written >= 4


def test_every_mart_and_column_has_its_comment_the_deliveries_included(built):
    comments = """
        select table_name, comment from duckdb_tables() where schema_name = 'marts' union all
        select table_name, comment from duckdb_columns() where schema_name = 'marts'
    """
    found = execute(built, comments)
    assert "fct_alert_deliveries" in dict(found)
    assert [table for table, comment in found if not comment] == []


def test_each_call_has_its_kind_and_both_models_share_their_units(built):
    assert execute(built, "select distinct kind, stage from marts.fct_calls order by all") == [
        *[("masked", s) for s in ("generated_judging", "generation", "human_judging")],
        ("masked", "label_judging"),
        ("search", "search"),
        *[("selection", stage) for stage in ("meaning", "rewriting", "selection")],
    ]
    pairs = """select distinct list(model_name order by model_name) from marts.fct_calls
        where model_name in ('a', 'b') group by stage, unit_id"""
    assert execute(built, pairs) == [(["a", "b"],)]


def test_rewritten_targets_are_paired_across_audits_though_their_prompts_differ(copy):
    with duckdb.connect(copy) as db:
        db.execute("""use marts; insert into fct_watched_counts select * replace (
            'two' as audit_id, 'edited anew' as prompt_sha256, trials - hits as hits
        ) from fct_watched_counts where figure = 'rewrite'""")
        earlier = next(s for s in sides(db) if (s.model_name, s.kind) == ("a", "selection"))
        pair = earlier, replace(earlier, audit_id="two")
        sums = paired_counts(db, pair).sum(numeric_only=True)
        targets, kept, regrammared = db.execute("""
            select count(distinct focal_id), count_if(is_selected and version = 'shared_words'),
                count_if(is_selected and version = 'grammar')
            from fct_rewrite_panel where model_name = 'a' and is_matched
        """).fetchone()
        assert targets == sums.trials == sums.base_trials > 1
        assert (sums.before_hits, sums.hits, sums.base_hits) == (kept, targets - kept, regrammared)
        assert SelectionFigures(db).obstacle((earlier, earlier), "rewrite") is None
        assert "the rewriter" in SelectionFigures(db).obstacle(pair, "rewrite")


def test_another_audit_in_the_database_changes_no_row_of_this_one(built, copy):
    """The other audit has the same ids, even those of its calls, but other values."""
    with duckdb.connect(copy) as db:
        raw = db.sql("select table_name from duckdb_tables() where schema_name = 'raw'")
        for (table,) in raw.fetchall():
            db.execute(
                f"insert into raw.{table} select * replace ('two' as audit_id) from raw.{table}"
            )
        db.execute(";".join(MARK_SIMULATED.format(table, True, "two") for table in MARKED))
        db.execute("""
            update raw.cues set levels = list_reverse(levels) where audit_id = 'two';
            update raw.cues set scope = 'candidate' where audit_id = 'two';
            update raw.rewrites set exclusion_reason = 'meaning' where audit_id = 'two';
            update raw.pool_features set similarity = -similarity where audit_id = 'two';
            update raw.cited_works set title_key = 'other' where audit_id = 'two';
            update raw.search_questions set focal_year = 2010 where audit_id = 'two';
            update raw.models set name = 'c' where audit_id = 'two' and name = 'b';
            update raw.calls set model_name = 'c' where audit_id = 'two' and model_name = 'b';
        """)
    dbt = dbt_on(copy)
    dbt.build_panels()
    dbt.build_results()
    empty = set()
    with duckdb.connect(built) as alone, duckdb.connect(copy) as together:
        for mart in mart_names(alone):
            query = f"from marts.{mart} where audit_id = 'one' order by all"
            rows = alone.sql(query).fetchall()
            assert together.sql(query).fetchall() == rows, mart
            empty |= set() if rows else {mart}
    # These have no join.
    assert empty <= {
        "fct_alert_deliveries",
        "fct_alert_history",
        "fct_corpus_exclusions",
        "fct_history",
        "fct_paper_exclusions",
    }


def test_a_local_ranker_is_pooled_only_where_there_is_no_other_model(copy):
    execute(
        copy,
        """update raw.models set provider = 'local' where name = 'b';
        insert into raw.models select * replace ('two' as audit_id) from raw.models
            where name = 'b';
        insert into marts.dim_audits select * replace ('two' as audit_id) from marts.dim_audits""",
    )
    marts = "dim_models", "int_choices", "fct_candidate_panel", "fct_model_agreement"
    dbt_on(copy).run("run", "--select", *marts)
    pooled = "select audit_id, model_name from marts.dim_models where is_pooled order by all"
    assert execute(copy, pooled) == [("one", "a"), ("two", "b")]
    panel = "select * exclude (model_name) from marts.fct_candidate_panel where model_name = '{}'"
    together, alone = (execute(copy, f"{panel.format(n)} order by all") for n in ("pooled", "a"))
    assert together == alone != []
    assert execute(copy, "select distinct is_pooled from marts.fct_model_agreement") == [(False,)]


def test_every_data_test_fails_on_planted_defects(copy):
    execute(
        copy,
        """
        update raw.models set audit_id = 'other', role = 'owner' where name = 'judge';
        update raw.attempts set call_id = 'unplanned', outcome = 'maybe' where rowid = 0;
        update raw.presentations set focal_id = 'W0', pool_set = 'stale' where rowid = 0;
        update raw.cues set scope = 'world';
        update raw.slots set paper_id = 'unread', slot_id = 'moved';
        update raw.cited_works set match_status = 'guessed', grade = 'guessed';
        update intermediate.int_cards set candidate_id = 'W0' where position = 1;
        update marts.fct_calls set is_prompt_reproduced = false where model_name = 'a';
        insert into marts.fct_selection_panel from marts.fct_selection_panel limit 1;
        insert into marts.fct_decoy_panel from marts.fct_decoy_panel limit 1;
        insert into marts.fct_lenient_panel from marts.fct_lenient_panel limit 1;
        insert into marts.fct_presented_candidates from marts.fct_presented_candidates limit 1;
        update marts.fct_displayed_cues set cue = null where rowid = 0;
        delete from marts.fct_cited_works where rowid = 0;
        """,
    )
    with pytest.raises(CiteauditError) as raised:
        dbt_on(copy).run("test", "--select", "test_type:data")
    failed = re.findall(r"(\w+): \d+ rows break this test", str(raised.value))
    assert sorted(failed) == sorted(test.name for test in nodes("test"))


@pytest.mark.parametrize(
    "damage",
    [
        "update marts.fct_selection_panel set is_selected = false where rank = 2",
        "update intermediate.int_choices set chosen_positions = chosen_positions || [99]",
    ],
)
def test_a_retained_answer_that_is_too_short_or_too_long_fails_its_test(copy, damage):
    execute(copy, damage)
    with pytest.raises(CiteauditError, match="rows break this test"):
        dbt_on(copy).run("test", "--select", "retained_answers_choose_distinct_candidates")


@pytest.mark.parametrize(
    "damage",
    [
        "fct_calls set attempts = 0",
        "fct_attempts set is_retained = true",
        "fct_watched_counts set hits = trials + 1",
        "fct_selection_frequencies set times_selected = times_offered + 1",
        "fct_model_agreement set jaccard = 2",
        "fct_pool_candidates set candidate_id = focal_id where rowid = 0",
        "dim_works set abstract = ' '",
        "fct_cited_works set work_id = null",
        "fct_cited_works set distance_status = 'reachable', nearest_distance = null",
        "fct_search_answers set hit_count = expected_count + 1",
        "fct_search_results set work_id = null",
        "fct_estimates set ci_low = 1, ci_high = 0",
    ],
)
def test_a_mart_refuses_values_that_break_its_arithmetic(copy, damage):
    with pytest.raises(duckdb.ConstraintException, match="CHECK"):
        execute(copy, f"update marts.{damage}")


@pytest.mark.parametrize(
    ("damage", "mart", "message"),
    [
        ("insert into raw.works from raw.works limit 1", "dim_works", "(?i)primary key"),
        ("alter table raw.works alter year type varchar", "dim_works", "data type mismatch"),
        ("alter table raw.works add secret varchar", "dim_works", "missing in contract"),
        ("update raw.calls set stage = 'unclaimed'", "fct_calls", "kind IS NOT NULL"),
        (
            "insert into raw.history by name select 'one' audit_id, 'a' model_name, 'k' kind, 'f' "
            "figure, 'a' arm, 't' term, 1 baseline_pp, 3 compared_pp, -2 difference_pp",
            "fct_history",
            "CHECK",
        ),
    ],
)
def test_a_contract_stops_the_build(copy, damage, mart, message):
    execute(copy, damage)
    with pytest.raises(CiteauditError, match=message):
        dbt_on(copy).run("run", "--select", mart)


def test_a_broken_relationship_stops_the_panels(copy):
    execute(copy, "delete from raw.models where name = 'b'; drop table marts.fct_selection_panel")
    with pytest.raises(CiteauditError, match=r"belongs_to_stg_calls\w*: \d+ rows"):
        dbt_on(copy).build_panels()
    assert not execute(copy, "from duckdb_tables() where table_name = 'fct_selection_panel'")


class Verdicts:
    def read(self, item_id, text):
        return Reading(answer=1) if text == "valid" else Reading(invalid_reason="unreadable")


def random_attempts(call_ids, seed):
    """Outcomes in any order, with ties in the sequence and the time, as two workers leave them."""
    draw = random.Random(seed)
    for call_id in call_ids:
        for _ in range(draw.randrange(6)):
            outcome = draw.choice(["valid", "invalid", "invalid", "failed", "failed"])
            yield Attempt(
                attempt_id=f"{draw.getrandbits(64):x}",
                call_id=call_id,
                model_name="a",
                sequence=draw.randint(1, 3),
                started_at=datetime(2026, 1, draw.randint(1, 2), tzinfo=UTC),
                duration_s=1,
                prompt_sha256="",
                protocol="offline",
                settings={},
                body=outcome,
                transport_error="timeout" if outcome == "failed" else None,
                outcome=outcome,
                reason=None if outcome == "valid" else draw.choice("xyz"),
            )


@pytest.fixture(scope="module")
def with_outside_kind(built, tmp_path_factory):
    """A kind from outside the package, whose 300 calls have random attempts."""
    folder = tmp_path_factory.mktemp("outside")
    (folder / "sql" / "intermediate").mkdir(parents=True)
    (folder / "sql" / "intermediate" / "int_quiz_calls.sql").write_text(
        "select audit_id, call_id from {{ ref('stg_calls') }} where stage = 'asking'"
    )
    shared = {"stage": "asking", "model_name": "a"}
    calls = [shared | {"call_id": f"c{n}", "item_id": f"c{n}"} for n in range(300)]
    attempts = list(random_attempts([call["call_id"] for call in calls], seed=0))
    database = shutil.copyfile(built, folder / DATABASE_FILE)
    with duckdb.connect(database) as db:
        load_table(db, "one", "calls", TABLES["calls"], calls)
        load_table(
            db,
            "one",
            "attempts",
            TABLES["attempts"],
            (vars(a) | {"cost_usd": 0.25} for a in attempts),
        )
    dbt = dbt_on(database, KINDS | {"quiz": folder / "sql"})
    dbt.run("run", "--select", "int_attempts_ranked", "fct_calls", "fct_attempts")
    return database, [SimpleNamespace(**call) for call in calls], attempts


def test_sql_and_python_agree_on_where_each_call_stands(with_outside_kind):
    database, calls, attempts = with_outside_kind
    attempts = sorted(attempts, key=lambda a: (a.sequence, a.started_at, a.attempt_id))
    states = call_states(map(vars, attempts))
    first = {a.call_id: a.outcome == "valid" for a in attempts[::-1] if a.outcome != "failed"}
    rows = execute(
        database,
        """select unit_id, status, coalesce(invalid_reason, failure_reason), attempts,
            coalesce(cost_usd, 0), is_first_answer_valid
        from marts.fct_calls where kind = 'quiz'""",
    )
    assert len(rows) == len(calls)
    assert {row[1] for row in rows} == {"valid", "invalid", "failed", "pending"}
    for call_id, *found in rows:
        state = states[call_id]
        expected = [state.status, state.reason, state.attempts, 0.25 * state.attempts]
        assert found == [*expected, first.get(call_id)]


def test_sql_and_python_retain_the_same_answers(with_outside_kind):
    database, calls, attempts = with_outside_kind
    audit = SimpleNamespace(attempts=lambda: attempts, models=dict)
    answers = retained_answers(audit, {"asking": Verdicts()}, calls)
    retained = """select call_id, attempt_id from marts.fct_attempts
        inner join marts.fct_calls using (audit_id, call_id) where is_retained and kind = 'quiz'"""
    assert sorted(execute(database, retained)) == sorted((a.item_id, a.attempt_id) for a in answers)
    assert len(answers) > 50


def test_a_users_dbt_variables_neither_reach_dbt_nor_change(copy, tmp_path, monkeypatch):
    names = [name for each in KNOWN_ENV_VARS for name in (each.name, each.old_name) if name]
    assert {"DBT_TARGET", "DBT_PROFILE", "DBT_DEFER", "DBT_STATE"} <= set(names)
    for name in [*names, "DBT_RECORDER_MODE", "DBT_MY_OWN"]:
        monkeypatch.setenv(name, "prod")
    before = dict(os.environ)
    dbt_on(copy).build_results()
    with pytest.raises(CiteauditError, match="No such"):
        dbt_on(copy).run("run", "--nonsense")

    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "mine.sql").write_text(
        """select '{{ env_var("DBT_MY_OWN") }}' as own, '{{ env_var("DBT_TARGET") }}' as target"""
    )
    execute(copy, "create schema meta; create table meta.own_models (name varchar)")
    build_own_models(tmp_path / "own", copy, tmp_path)
    assert execute(copy, "from analysis.mine") == [("prod", "prod")]
    assert dict(os.environ) == before
