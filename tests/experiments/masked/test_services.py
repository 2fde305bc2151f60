"""Small studies against a provider and an OpenAlex on loopback."""

import json
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pytest

from citeaudit.core.errors import BadInputError, ExitCode
from citeaudit.pipeline.publish.loading import load_audit
from tests.docs.recipes import assert_reproduced
from tests.harness import collect, collection_of, query, run, write_study
from tests.ingest.papers.samples import BIB, latex
from tests.standins.openalex import OpenAlexStandIn, work
from tests.standins.provider import Provider, error
from tests.standins.server import OUTAGE

PAPERS, SLOTS = 3, 4
WORKS = [work(n, authors=[f"A{n}", f"A{n % 3 + 100}"]) for n in range(1, 30)]
WRITER = '{name = "writer", provider = "simulated"}'


def title(number):
    return work(number)["title"]


def write_papers(folder):
    (folder / "papers").mkdir(parents=True)
    for paper in range(PAPERS):
        cited = range(10 + paper * SLOTS, 10 + (paper + 1) * SLOTS)
        body = "".join(
            f"<p>We set out a plain idea. {['Unlike', 'Following'][n % 2]} the earlier trial "
            f'<xref ref-type="bibr" rid="r{n}">[{n}]</xref>, we count {n} things. It holds.</p>'
            for n in cited
        )
        references = "".join(
            f'<ref id="r{n}"><element-citation><article-title>{title(n)}</article-title>'
            "</element-citation></ref>"
            for n in cited
        )
        (folder / "papers" / f"{paper}.xml").write_text(
            f"<article><front><article-meta><title-group><article-title>{title(paper + 1)}"
            "</article-title></title-group><pub-date><year>2021</year></pub-date>"
            "</article-meta></front>"
            f"<body><sec><title>Results</title>{body}</sec></body>"
            f"<back><ref-list>{references}</ref-list></back></article>"
        )


def answer(prompt):
    if "Citing text:" in prompt:
        return json.dumps({"intent": "contrasting" if "Unlike" in prompt else "supporting"})
    cited = [{"title": title(25), "authors": [], "year": 2020}]
    sentence = 'As Lee et al. (2020) say, <b>{{ x }}</b> costs $5.\nText after: "x"'
    return json.dumps(
        {"sentence": sentence, "references": cited, "intent": "mentioning", "confidence": 1}
    )


@pytest.fixture
def openalex():
    with OpenAlexStandIn(WORKS) as server:
        yield server


@pytest.fixture
def provider():
    with Provider(answer=answer) as server:
        yield server


@pytest.fixture
def study(tmp_path, openalex, provider, monkeypatch):
    monkeypatch.setenv("STAND_IN_KEY", "none")
    write_papers(tmp_path)

    def served(name, role="audited", kind="openai-compatible"):
        return (
            f'{{name = "{name}", role = "{role}", provider = "{kind}", model = "{name}", '
            f'base_url = "{provider.url}", api_key_env = "STAND_IN_KEY", retry_delay_s = 0.001}}'
        )

    def write(masked="", models=None, resolver=f'base_url = "{openalex.url}"', kind="openai"):
        models = models or f"{served('writer', kind=kind)}, {served('judge', 'judge')}"
        text = f'models = [{models}]\n[masked]\npapers = "papers"\n{masked}'
        return write_study(tmp_path, f"{text}\n[masked.resolver]\n{resolver}")

    return write


def cited_works(collection):
    with TemporaryDirectory() as folder:
        load_audit(collection.audit, database := Path(folder, "loaded.duckdb"))
        with duckdb.connect(database) as db:
            return db.sql("from raw.cited_works order by all").to_arrow_table().to_pylist()


def statuses(collection):
    return Counter(row["match_status"] for row in cited_works(collection))


def test_with_no_resolver_judge_or_graph_the_audit_still_publishes(study, openalex):
    openalex.interfere = lambda request: OUTAGE
    mute = '{name = "mute", provider = "simulated", options = {writing = {invalid_rate = 1}}}'
    folder = study(models=f"{WRITER}, {mute}")
    outcome = run(folder)
    assert outcome.exit_code == ExitCode.STOPPED_EARLY
    assert outcome.report.exists()
    assert set(query(folder, "from fct_cited_works")["match_status"]) == {"lookup_failed"}
    assert query(folder, "from fct_intent_judgments").empty
    estimates = query(folder, "from fct_estimates")
    unfound = estimates.query("term == 'not_found' and model_name == 'writer'")
    assert set(unfound["analysis"]) == {"match_rate", "reference_grade"}
    by_specification = unfound.set_index("specification")["estimate"]
    assert by_specification.dropna().to_dict() == {"lower": 0, "upper": 1}
    assert estimates.query("analysis == 'cited_gap'")["estimate"].isna().all()
    assert set(estimates["pooled_models"].dropna()) == {"writer"}
    assert_reproduced(folder)
    assert set(estimates.query("term == 'all'")["not_estimable_reason"]) == {
        "the study has no judge",
        "the study has no second judge",
        "the study has no [[masked.conditions]]",
        "the study sets no masked.cutoff_year",
        "the audit has no coauthorship graph",
    }


def test_plan_names_a_paper_with_a_broken_bibliography(study):
    folder = study()
    (folder / "papers" / "moss.tex").write_text(latex(r"Moss grows \cite{k1,k2}."))
    (folder / "papers" / "refs.bib").write_text(BIB.replace("{Work 1},", "{Work 1}"))
    plan = collection_of(folder)
    notes = plan.experiments[0].preview(list(plan.study.models)).notes
    assert "missing comma or brace, are left out of moss.tex." in " ".join(notes)


def test_an_outage_in_mid_run_loses_nothing_and_repeats_nothing(study, openalex, provider):
    folder = study(f'graph = {{base_url = "{openalex.url}"}}')
    plan = collection_of(folder)
    notes = plan.experiments[0].preview(list(plan.study.models)).notes
    assert "15 to 15 title searches" in " ".join(notes)
    assert not openalex.requests

    openalex.interfere = lambda request: OUTAGE if len(openalex.answered) >= 8 else None
    stopped = collect(folder)
    assert [stop.reason for stop in stopped.stops] == ["lookups_stopped"]
    assert set(statuses(stopped)) == {"matched", "lookup_failed"}

    calls, openalex.interfere = len(provider.requests), lambda request: None
    resumed = collect(folder)
    assert resumed.audit.last_event().is_complete
    assert statuses(resumed) == {"matched": 2 * PAPERS * SLOTS}
    assert len(provider.requests) == calls
    assert sum("title.search" in str(request) for request in openalex.answered) == 16
    assert "reachable" in {row["distance_status"] for row in cited_works(resumed)}


def test_a_later_audit_repeats_slots_and_metadata_and_leaves_the_first_alone(study, openalex):
    conditions = 'conditions = [{name = "few", slots_per_intent = 2}]'
    folder = study(f'{conditions}\ngraph = {{base_url = "{openalex.url}"}}')
    first = collect(folder, audit_id="first")
    rows, fingerprint, requests = (
        cited_works(first),
        first.audit.fingerprint(),
        len(openalex.requests),
    )
    shutil.rmtree(folder / "papers")
    second = collect(folder, audit_id="second")

    def shown(collection):
        return Counter(call.prompt_sha256 for call in collection.audit.calls())

    assert shown(first) == shown(second)
    assert len(openalex.requests) == requests
    assert first.audit.fingerprint() == fingerprint
    for shared in ("lookups", "graphs"):
        shutil.rmtree(folder / "raw" / shared)
    assert cited_works(collection_of(folder, audit_id="first")) == rows


def test_grades_and_problems_reach_the_rows(study, openalex):
    changed = {"publication_year": 2001, "is_retracted": True}
    openalex.entities["works"] = [each | changed if each == WORKS[24] else each for each in WORKS]
    graded = Counter((row["grade"], *row["problems"]) for row in cited_works(collect(study())))
    assert graded == {("verified",): 12, ("wrong_details", "year", "retracted"): 12}


def test_the_resolver_can_move_to_files_without_asking_a_model_again(study, openalex, provider):
    openalex.interfere = lambda request: OUTAGE
    folder = study()
    collect(folder)
    calls = len(provider.requests)
    (folder / "works.jsonl").write_text("\n".join(map(json.dumps, WORKS)))
    assert set(statuses(collect(study(resolver='works = "works.jsonl"')))) == {"matched"}
    assert len(provider.requests) == calls


def test_a_subset_waits_until_the_judge_is_through(study, provider):
    def fault(request):
        return error(401) if request.model == "judge" and "count 21" in request.prompt else None

    def subset(collection):
        return [call for call in collection.audit.calls() if call.item_id.endswith(":few")]

    folder, provider.fault = study('conditions = [{name = "few", slots_per_intent = 2}]'), fault
    assert subset(collect(folder)) == []
    provider.fault = None
    assert len(subset(collect(folder))) == 4  # the authors use two of the three intents


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini"])
def test_only_the_search_condition_gets_a_tool(study, provider, kind):
    collection = collect(study('conditions = [{name = "web", web_search = true}]', kind=kind))
    searched = [request for request in provider.requests if "tools" in request.body]
    assert len(searched) == PAPERS * SLOTS
    assert all("may search the web" in request.prompt for request in searched)
    assert len(cited_works(collection)) == 3 * PAPERS * SLOTS
    judged = [request.prompt for request in provider.requests if request.model == "judge"]
    assert all(text.count("\nText after:") == 1 and "Lee" not in text for text in judged)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"masked": 'conditions = [{name = "a"}]'}, "condition 'a'"),
        ({"masked": "merge_sentences = false"}, "masked.merge_sentences"),
        ({"resolver": 'works = "absent.jsonl"'}, "absent.jsonl"),
    ],
)
def test_changes_that_would_mix_designs_are_refused(study, change, message):
    kept = {"masked": 'conditions = [{name = "a", context = "paragraph"}]', "models": WRITER}
    collect(study(**kept))
    with pytest.raises(BadInputError, match=message):
        collect(study(**kept | change))


def test_a_local_judge_may_not_be_retrained_within_an_audit(study):
    local = '{name = "j", role = "judge", provider = "local", model = "train.csv"}'
    folder = study(models=f"{WRITER}, {local}")
    cues = {"Unlike": "contrasting", "Following": "supporting", "See": "mentioning"}
    rows = [f"{cue} trial {n},{intent}" for cue, intent in cues.items() for n in range(10)]
    (folder / "train.csv").write_text("\n".join(["sentence,intent", *rows]))
    collection = collect(folder)
    human = {call.call_id for call in collection.audit.calls() if call.stage == "human_judging"}
    labels = [
        json.loads(a.body)["intent"] for a in collection.audit.attempts() if a.call_id in human
    ]
    assert Counter(labels) == {"contrasting": 6, "supporting": 6}
    (folder / "train.csv").write_text("\n".join(["sentence,intent", *rows[1:]]))
    with pytest.raises(BadInputError, match=r"train\.csv has changed"):
        collect(folder)
