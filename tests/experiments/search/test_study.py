"""One built study against stand-ins of OpenAlex and a provider, with answers known by heart."""

import json
import re
import shutil
from dataclasses import replace

import duckdb
import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.core.search.figures import COMPARED
from citeaudit.core.study.location import Outputs
from citeaudit.experiments.search.kind import Search
from citeaudit.pipeline.publish import comparing
from citeaudit.pipeline.publish.loading import load_audit
from citeaudit.pipeline.share.bundling import write_bundle
from citeaudit.pipeline.studies import load_study
from citeaudit.report.search.chapter import SearchChapter
from citeaudit.warehouse.reading import open_warehouse
from tests import harness
from tests.docs.recipes import assert_reproduced
from tests.standins import provider_replies
from tests.standins.openalex import BUDGET_SPENT, OpenAlexStandIn, work
from tests.standins.provider import Canned, Provider

QUESTIONS = 21
WORDS = ["amber", "basalt", "cobalt", "dolomite", "emerald", "flint", "garnet", "halite"]
STUDY = """
[corpus]
base_url = "{openalex}"
min_references = 3
[search]
references = 4
resolver.base_url = "{openalex}"
""" + "".join(
    f'[[models]]\nname = "{name}"\nprovider = "openai-compatible"\nmodel = "{name}"\n'
    f'base_url = "{{provider}}"\nstop_if_mostly_invalid = false\n{more}\n'
    for name, more in (("exact", ""), ("shaky", ""), ("strict", 'variant_of = "shaky"'))
)


def title(number):
    return f"The {WORDS[number % 8]} findings of survey number {number}"


def record(number, year=2015, country="US", **changes):
    author = {"author": {"id": None, "display_name": "Ilona Varga"}, "countries": [country]}
    known = {"title": title(number), "publication_year": year, "authorships": [author]}
    known |= {"cited_by_count": number % 10 * 7, "ids": {"pmid": f"pubmed/{number}"}}
    return work(number, **known | changes)


def literature():
    """Paper n cites n+1 to n+4, of which the last has no abstract, and one that is nowhere."""
    for n in range(100, 100 + 10 * QUESTIONS, 10):
        field = (27, "Medicine") if n % 20 else (31, "Physics and Astronomy")
        yield record(n, 2020, references=[n + 1, n + 2, n + 3, n + 4, 9], field=field)
        yield from (record(n + 1), record(n + 2, country="IN"), record(n + 3))
        yield record(n + 4, abstract_inverted_index=None)
        yield from (record(n + 5), record(n + 6, 2023))
        preprint = f"https://doi.org/10.48550/arxiv.1501.00{n}"
        yield record(n + 7, title=title(n + 3), doi=preprint, cited_by_count=0)


def reply(request):
    n = int(re.search(r"About (\d+)", request.prompt)[1])
    cited = [f"Varga, I. (2015). {title(n + k)}." for k in range(7)]
    lines = {
        # Expected by title, twice; by PubMed's id; by its preprint; a newer one; the paper itself.
        "exact": [
            cited[1],
            f"https://doi.org/10.1234/w{n + 1}",
            f"https://pubmed.ncbi.nlm.nih.gov/{n + 4}/",
            f"arXiv:1501.00{n}",
            cited[6].replace("2015", "2023"),
            *[cited[0].replace("2015", "2020")] * (n == 100),
        ],
        # Expected with a wrong year, real but not expected, and two that nobody wrote.
        "shaky": [
            cited[2].replace("2015", "1999"),
            cited[5],
            "Doe, J. (2011). Nothing that anyone has ever written.",
            "Doe, J. (2012). Another thing of no existence.",
        ],
        "strict": [cited[2], cited[5]],
    }[request.model]
    text = "\n".join(f"{rank}. {line}" for rank, line in enumerate(lines, start=1))
    if request.model == "shaky":
        text = {100: "I can't do that.", 110: "None exist.", 120: "It is so [1]."}.get(n, text)
    body = provider_replies.chat(text, request.model, 50, 50)
    if request.model == "exact" and n == 110:
        body["citations"] = ["https://publisher.example/doi/10.1234/w110/full", "https://b.example"]
    return Canned(200, body)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """OpenAlex runs out of credits in the first run. `stopped.duckdb` keeps what that loaded."""
    with OpenAlexStandIn(literature()) as openalex, Provider(fault=reply) as provider:
        text = STUDY.format(openalex=openalex.url, provider=provider.url)
        folder = harness.write_study(tmp_path_factory.mktemp("search"), text)
        openalex.interfere = lambda request: "search" in str(request.query) and BUDGET_SPENT
        stopped = harness.collect(folder, audit_id="one")
        assert [stop.reason for stop in stopped.stops] == ["lookups_stopped"]
        load_audit(stopped.audit, folder / "stopped.duckdb")
        openalex.interfere = lambda request: None
        harness.run(folder, audit_id="one")
        assert len(provider.requests) == 3 * 2 * QUESTIONS
        for request in provider.requests:
            assert not re.search(r"findings|Varga|10\.1234|W\d", request.prompt)
    return folder


def rows(study, sql):
    return list(harness.query(study, sql).itertuples(index=False, name=None))


def estimates(study, analysis, where="specification = 'main'"):
    sql = f"""select model_name, outcome, round(estimate, 6) from fct_estimates
        where analysis = '{analysis}' and subgroup = 'all' and estimate is not null and {where}"""
    return {(name, outcome): value for name, outcome, value in rows(study, sql)}


def test_each_work_counts_once_however_it_is_named(study):
    sql = """select rank, work_id, grade, is_expected, is_newer, is_focal from fct_search_results
        where model_name = 'exact' and question_id = 'W100' and repeat_number = 1 order by rank"""
    assert rows(study, sql) == [
        (1, "W101", "verified", True, False, False),
        (2, "W104", "verified", True, False, False),
        (3, "W103", "verified", True, False, False),
        (4, "W106", "verified", False, True, False),
        (5, "W100", "verified", False, False, True),
    ]


def test_the_whole_reference_list_is_expected_as_far_as_the_database_holds_it(study):
    sql = "select distinct listed_count, expected_count from dim_search_questions"
    assert rows(study, sql) == [(5, 4)]


def test_quality_is_what_the_answers_were_written_to_give(study):
    """Of shaky's 21 questions, two get nothing and count as zero, and one cannot be read."""
    found = estimates(study, "search_quality")
    of = {name: [found[name, outcome] for outcome in COMPARED] for name, _ in found}
    assert of["exact"] == [100, 75, 100]
    assert of["shaky"] == [25, 25 * 18 / 20, 25]
    assert of["strict"] == [100, 25, 50]
    assert of["pooled"][0] == pytest.approx(100 * (21 * 4 + 18) / (21 * 4 + 18 * 4))


def test_the_three_ways_to_give_nothing_stay_apart(study):
    sql = """select distinct question_id, outcome from fct_search_answers
        where outcome != 'references' order by all"""
    assert rows(study, sql) == [
        ("W100", "refusal"),
        ("W110", "no_reference"),
        ("W120", "unreadable"),
    ]


def test_the_focal_paper_is_noticed_whether_named_or_only_retrieved(study):
    sql = """select distinct question_id, is_focal_returned, is_focal_retrieved, returned_count
        from fct_search_answers where is_focal_returned or is_focal_retrieved order by all"""
    assert rows(study, sql) == [("W100", True, False, 4), ("W110", False, True, 4)]
    sql = """select specification, n_clusters from fct_estimates where analysis = 'search_quality'
        and model_name = 'exact' and outcome = 'recall' and subgroup = 'all' order by all"""
    assert rows(study, sql) == [("main", QUESTIONS), ("without_focal", QUESTIONS - 2)]


def test_a_variant_is_set_against_its_parent_and_no_one_else(study):
    assert estimates(study, "remedy")["strict", "verified_share"] == 75
    assert estimates(study, "search_difference")["exact", "verified_share"] == 75
    for analysis in ("search_standing", "search_overlap"):
        assert "strict" not in {name for name, _ in estimates(study, analysis)}
    assert estimates(study, "search_stability", "term = 'observed'")["strict", "overlap"] == 100
    (headlines,) = rows(study, "select count(*) from fct_estimates where is_headline")[0]
    assert headlines == Search().headline_count(load_study(study))


def test_works_are_set_against_the_expected_ones_without_the_newer(study):
    gaps = estimates(study, "search_gap", "specification = 'main' and term = 'expected_works'")
    assert (gaps["exact", "age"], gaps["exact", "global_south"]) == (0, -25)
    assert gaps["shaky", "global_south"] == 25


def test_the_manuals_recipes_give_every_estimate(study):
    assert {"remedy", "search_concentration"} <= set(assert_reproduced(study).analysis)


def test_a_stopped_lookup_leaves_a_reference_unchecked_and_never_not_found(study):
    with duckdb.connect(study / "stopped.duckdb", read_only=True) as db:
        sql = "select distinct grade from raw.search_references where title is not null"
        assert db.sql(sql).fetchall() == [("unchecked",)]


def test_the_report_has_the_answers_behind_its_figures(study):
    page = (Outputs(study).reports / "one" / "index.html").read_text("utf-8")
    assert "Does it find the expected works?" in page
    feed = json.loads((Outputs(study).reports / "league.json").read_text("utf-8"))
    (shaky,) = (model for model in feed["models"] if model["model_name"] == "shaky")
    assert {"search_recall", "search_not_found"} <= {each["name"] for each in shaky["figures"]}
    assert (Outputs(study).reports / "one" / "tables" / "scorecard_real.tex").exists()
    with open_warehouse(Outputs(study).warehouse) as db:
        measures = {each.name: each for each in SearchChapter(db, "one").measures()}
        shown = {
            name: each.evidence(row)
            for name, each in measures.items()
            for row in each.rows
            if row.model_name == "shaky"
        }
    assert shown["search_verified"].tally == {"wrong details": 36, "not found": 72}
    assert shown["search_recall"].tally == {"with an expected work": 36}
    assert shown["search_global_south"].tally == {"higher in the answer": 36}
    assert sum(shown["search_citations"].tally.values()) == 36


def test_drift_compares_like_with_like(study, tmp_path):
    with duckdb.connect(shutil.copy(Outputs(study).warehouse, tmp_path)) as db:
        db.execute("use marts")
        exact, shaky = (s for s in comparing.sides(db) if s.model_name != "strict")
        changes = {c.figure[0]: c for c in comparing.of_model(db, exact, shaky)}
        assert changes["results_verified"].difference.estimate == pytest.approx(-75)
        db.execute("insert into dim_search_designs (audit_id, lookup_digest) values ('two', 'new')")
        pair = exact, replace(exact, audit_id="two")
        assert "different metadata" in Search().figures(db).obstacle(pair, "results_verified")


def test_a_bundle_without_texts_holds_no_abstract_or_author(study, tmp_path):
    write_bundle(Outputs(study), tmp_path / "bundle.zip", with_texts=False)
    shutil.unpack_archive(tmp_path / "bundle.zip", tmp_path)
    with duckdb.connect(tmp_path / "raw/audits/one/derived.duckdb") as db:
        tables = db.sql("select table_name from duckdb_tables()").fetchall()
        kept = str([db.table(f"raw.{name}").fetchall() for (name,) in tables])
    assert title(101) in kept
    assert not re.search("About|Varga", kept)


def test_a_file_of_questions_is_frozen_and_only_repeats_may_be_added(tmp_path):
    text = """[search]\nquestions = "q.csv"\nrepeats = 2\nresolver.works = "works.jsonl"
        [[models]]\nname = "a"\nprovider = "simulated"\n"""
    folder = harness.write_study(tmp_path, text)
    (folder / "q.csv").write_text("question\nWhy?\n")
    with pytest.raises(BadInputError, match=r"works\.jsonl"):
        harness.collect(folder, audit_id="one")
    (folder / "works.jsonl").write_text(json.dumps(record(1)))
    harness.collect(folder, audit_id="one")
    harness.write_study(folder, text.replace("repeats = 2", "repeats = 3"))
    assert len(harness.collect(folder, audit_id="one").audit.calls()) == 3
    harness.write_study(folder, text)
    with pytest.raises(BadInputError, match="3 repeats"):
        harness.collection_of(folder, audit_id="one")
    (folder / "q.csv").write_text("question\nHow?\n")
    with pytest.raises(BadInputError, match=r"search\.questions"):
        harness.collection_of(folder, audit_id="one")
