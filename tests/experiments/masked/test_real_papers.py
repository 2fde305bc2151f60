"""One run over all the real papers, resolved in the ACL Anthology's records."""

import gzip
import json
import re
from collections import defaultdict

import pytest

from citeaudit.core.errors import ExitCode
from citeaudit.core.masked.records import GENERATED_JUDGING, GENERATION, HUMAN_JUDGING
from citeaudit.core.papers.records import CITATION
from citeaudit.core.papers.uniform import uniform
from citeaudit.experiments.masked.preview import paper_notes
from tests.data import real_data
from tests.harness import collection_of, query, run, write_study
from tests.ingest.papers.census import census
from tests.ingest.papers.test_real_papers import WRITTEN_MARKER, letters

pytestmark = pytest.mark.slow

STUDY = """
models = [
    {{name = "writer", provider = "simulated"}},
    {{name = "judge", role = "judge", provider = "simulated"}},
]
analysis = {{draws = 200}}

[masked]
papers = '{papers}'
resolver = {{works = "works.jsonl"}}
graph = {{works = "works.jsonl", to_year = 2018}}
conditions = [{{name = "widest", context = "abstract", slots_per_intent = 60}}]
"""


def anthology_records():
    with gzip.open(real_data("papers/coauthors/acl_anthology_papers.jsonl.gz")) as lines:
        for number, paper in enumerate(map(json.loads, lines)):
            if paper["year"] >= 2015 and re.search(r"^[PDNQ]1|\.(acl|emnlp)-", paper["id"]):
                names = [f"{each['first']} {each['last']}" for each in paper["authors"]]
                yield {
                    "id": f"W{number}",
                    "title": paper["title"],
                    "doi": paper["doi"],
                    "publication_year": paper["year"],
                    "authorships": [{"author": {"id": n, "display_name": n}} for n in names],
                }


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    folder = write_study(tmp_path_factory.mktemp("real"), STUDY.format(papers=real_data("papers")))
    (folder / "works.jsonl").write_text("\n".join(map(json.dumps, anthology_records())))
    return run(folder)


@pytest.fixture(scope="module")
def folder(outcome):
    return outcome.report.parents[2]


@pytest.fixture(scope="module")
def plan(folder):
    return collection_of(folder).experiments[0].shown


def test_all_papers_reach_the_report_once(outcome, folder):
    assert outcome.exit_code == ExitCode.DONE
    assert "contrasting" in outcome.report.read_text("utf-8").lower()
    papers = query(folder, "from dim_papers")
    skipped = query(folder, "from fct_paper_exclusions where scope = 'paper'")
    assert (len(papers), list(skipped["reason"])) == (49, ["duplicate"] * 5)
    judged = query(folder, "from fct_intent_judgments where condition = 'main'")
    assert set(judged.groupby("source").size()) == {papers["slot_count"].sum()}


def test_a_paper_that_the_graph_reaches_is_in_no_estimate_of_distance(folder):
    works = query(
        folder,
        """select papers.year <= 2018 as is_early, works.* from fct_cited_works as works
        inner join dim_papers as papers using (paper_id) where works.source = 'human'""",
    )
    is_early = works["is_early"].fillna(False).astype(bool)
    early, later = works[is_early], works[~is_early]
    assert set(early["distance_status"]) == {"graph_overlaps"}
    assert early["nearest_distance"].isna().all()
    assert "graph_overlaps" not in set(later["distance_status"])
    estimates = query(
        folder,
        """from fct_estimates where (model_name, analysis, outcome, term, specification, arm)
        = ('human', 'cited_level', 'reachable', 'any_intent', 'main', 'main')""",
    )
    assert set(estimates["n_observations"]) == {later["slot_id"].nunique()}


def test_the_papers_that_will_get_no_distances_are_counted_before_any_call(plan):
    early = sum(paper.year <= 2018 for paper in plan.papers if paper.year)
    assert f"{early} of the papers appeared by 2018" in " ".join(paper_notes(plan))


def test_real_references_get_works_and_distances(folder):
    works = query(folder, "from fct_cited_works where source = 'human'")
    assert works["work_id"].nunique() > 100
    assert {0, 1, 2, 3} <= set(works["nearest_distance"].dropna())
    estimates = query(folder, "from fct_estimates where model_name = 'human'")
    assert estimates.query("outcome == 'distance' and term == 'any_intent'")["estimate"].max() > 1


def test_no_generation_prompt_leaks_its_slot(plan):
    stage = plan.stages()[GENERATION]
    keys = {paper.source: census(real_data("papers") / paper.source).keys for paper in plan.papers}
    leaks, calls = [], list(plan.calls(GENERATION))
    for call in calls:
        prompt = stage.prompt(call.item_id)
        assert prompt.sha256 == call.prompt_sha256
        paper, slot = plan.slots[call.item_id.partition(":")[0]]
        words, shown = set(re.findall(r"[\w:-]+", prompt.text)), letters(prompt.text)
        hidden = [
            *re.split(r"(?<=\]\.) ", slot.sentence),
            *(w.title or "" for w in slot.references),
        ]
        leaks += WRITTEN_MARKER.findall(prompt.text)
        leaks += [key for key in words & keys[paper.source] if re.search(r"[a-zA-Z].*\d", key)]
        leaks += [text for text in hidden if len(letters(text)) > 30 and letters(text) in shown]
        leaks += [w.doi for w in slot.references if w.doi and w.doi in prompt.text.lower()]
    assert len(calls) > len(plan.slots)
    assert leaks == []


def test_a_judges_prompts_differ_only_in_a_uniform_sentence(plan):
    stages, frames = plan.stages(), defaultdict(set)
    for name, fillings in ((HUMAN_JUDGING, plan.human), (GENERATED_JUDGING, plan.generated)):
        for call in plan.calls(name):
            prompt, filling = stages[name].prompt(call.item_id), fillings[call.item_id]
            before, _, after = prompt.text.partition(f"Citing text: {filling.sentence}\n")
            frames[filling.slot_id].add((prompt.task, str(prompt.schema), before, after))
            assert CITATION in filling.sentence
            assert not WRITTEN_MARKER.search(filling.sentence)
    assert len(frames) == len(plan.slots)
    assert {len(versions) for versions in frames.values()} == {1}


def test_a_model_that_repeats_the_author_cannot_be_told_apart(plan):
    """However it writes its markers."""
    markers = ["(Lee et al., 2020)", "[12]", r"\citep{lee2020}"]
    for number, (slot_id, (_, slot)) in enumerate(plan.slots.items()):
        if slot.marker_count == 1 and slot.sentence.endswith(f" {CITATION}."):
            echo = slot.sentence.replace(CITATION, markers[number % len(markers)])
            assert uniform(echo, slot.references) == plan.human[slot_id].sentence
