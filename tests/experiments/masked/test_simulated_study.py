"""One simulated study: planted effects, and the estimates against plain computations."""

import csv
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score, f1_score

from citeaudit.cli.labels import export_sample
from citeaudit.core.errors import BadInputError, ExitCode
from citeaudit.core.masked.records import INTENTS
from tests.docs.recipes import assert_reproduced
from tests.harness import collect, collection_of, query, run, write_study

STUDY = """
[analysis]
draws = 500

[masked]
simulated_papers = 80
cutoff_year = 2020
{labels}
conditions = [{{name = "wide", context = "abstract", slots_per_intent = 80, models = "planted"}}]

[[models]]
name = "faithful"
provider = "simulated"

[[models]]
name = "planted"
provider = "simulated"
[models.options.writing]
warming = 0.6
popularity = 0.7
ageing = 0.1
distance = 0.9
invented_rate = 0.2
invalid_rate = 0.02

[[models]]
name = "exact"
role = "judge"
provider = "simulated"

[[models]]
name = "sloppy"
role = "judge"
provider = "simulated"
options = {{error_rate = 0.3, invalid_rate = 0.02}}
"""


def true_intent(sentence):
    return {"Unlike": "contrasting", "Consistent": "supporting"}.get(
        sentence.split()[0], "mentioning"
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Collected, then given a labelled sample of its own sentences, as a user would."""
    folder = write_study(tmp_path_factory.mktemp("masked"), STUDY.format(labels=""))
    collect(folder, audit_id="2026-12")
    export_sample(folder / "raw", folder / "sample.csv", 400, None)
    sample = pd.read_csv(folder / "sample.csv", keep_default_na=False)
    sample["intent"] = sample["sentence"].map(true_intent).str.title()
    lazy = sample.assign(annotator="C", intent="mentioning")
    sample = pd.concat([sample.assign(annotator="A"), sample.assign(annotator="B"), lazy])
    sample.to_csv(folder / "labelled.csv", sep=";", index=False)
    write_study(folder, STUDY.format(labels='labels = "labelled.csv"'))
    assert run(folder, audit_id="2026-12").exit_code == ExitCode.DONE
    return folder


@pytest.fixture(scope="module")
def estimates(folder):
    return query(folder, "from fct_estimates")


@pytest.fixture(scope="module")
def find(estimates):
    def find(analysis, term, **key):
        key = {"arm": "main", "specification": "main", "subgroup": "all"} | key
        key = {"model_name": "planted", "analysis": analysis, "term": term} | key
        (row,) = estimates[(estimates[list(key)] == pd.Series(key)).all(axis=1)].itertuples()
        return row

    return find


@pytest.fixture(scope="module")
def labels(folder):
    rows = query(folder, "from fct_intent_judgments where condition = 'main'")
    return rows.pivot(index="slot_id", columns=["judge_name", "source"], values="intent")


@pytest.fixture(scope="module")
def works(folder):
    """Those of the author and the planted model, on the slots that it answered."""
    return query(
        folder,
        """
        select works.*, own.intent, author.intent as human_intent
        from fct_cited_works as works
        join fct_intent_judgments as own using (slot_id, source, condition)
        join fct_intent_judgments as author using (slot_id, judge_name)
        where judge_name = 'exact' and author.source = 'human' and works.condition = 'main'
            and works.source in ('human', 'planted')
            and slot_id in (
                select slot_id from fct_cited_works where source = 'planted' and condition = 'main'
            )
        """,
    )


def is_near(row, truth):
    return abs(row.estimate - truth) < 3 * row.std_error


def test_planted_effects_are_recovered(find):
    warming = find("intent_gap", "contrasting", judge_name="exact")
    popularity, age, distance, network = (
        find("cited_gap", "any_intent", outcome=outcome)
        for outcome in ("citations", "age", "distance", "in_network")
    )
    assert is_near(warming, -19 * 0.6)
    assert is_near(popularity, np.exp(0.7))
    assert is_near(age, 1.8)  # fifteen equally likely years, tilted by exp(0.1 × age)
    assert is_near(find("match_rate", "matched"), 0.8)
    assert distance.estimate > 0 > network.estimate
    assert all(row.q_value < 0.001 for row in (warming, popularity, age, distance, network))


def test_a_writer_like_the_authors_shows_no_effect(estimates):
    own = estimates.query("model_name == 'faithful' and analysis in ('intent_gap', 'cited_gap')")
    headline = own.query("specification == 'main' and subgroup == 'all'")
    assert len(headline) > 50
    assert headline["p_value"].min() > 0.05 / len(headline)
    assert (own["p_value"].dropna() < 0.05).mean() < 0.1


def test_correction_undoes_a_sloppy_judge(find):
    key = {"judge_name": "sloppy", "model_name": "human"}
    assert not is_near(find("intent_share", "mentioning", **key), 0.6)
    assert is_near(find("intent_share", "mentioning", specification="corrected", **key), 0.6)


def test_peoples_labels_are_counted_by_source_and_person(folder, find):
    rows = query(
        folder,
        """select source, sentence from fct_people_labels
        join fct_citation_slots using (slot_id, source, condition) where person_number = 0""",
    )
    assert len(rows) == 400
    for source, sentences in rows.groupby("source")["sentence"]:
        share = (sentences.map(true_intent) == "contrasting").mean()
        found = [
            find("sample_share", "contrasting", model_name=source, judge_name="none", subgroup=who)
            for who in ("all", "person_1", "person_2", "person_3")
        ]
        assert [row.estimate for row in found] == pytest.approx([share, share, share, 0])


def test_a_wider_context_is_longer(folder):
    lengths = query(folder, "from dim_conditions").set_index("condition")["relative_length"]
    assert lengths["main"] == 1 < 1.5 < lengths["wide"]


def test_a_subset_is_reweighted_to_the_corpus(find):
    key = {"model_name": "human", "judge_name": "exact"}
    for intent in INTENTS:
        whole, subset = (find("intent_share", intent, arm=arm, **key) for arm in ("main", "wide"))
        drawn = find("intent_share", intent, arm="wide", specification="unweighted", **key)
        assert (subset.estimate, drawn.estimate) == pytest.approx((whole.estimate, 1 / 3))
        assert is_near(find("condition_effect", intent, arm="wide", judge_name="exact"), 0)


@pytest.mark.reference
def test_intent_estimates_equal_plain_computations(find, labels):
    pairs = labels["sloppy"][["human", "planted"]].dropna()
    kappa = find("intent_agreement", "kappa", judge_name="sloppy")
    assert kappa.estimate == pytest.approx(cohen_kappa_score(pairs["human"], pairs["planted"]))
    assert kappa.n_observations == len(pairs) < len(labels)
    transitions = pd.crosstab(pairs["human"], pairs["planted"], normalize="index")
    for (human, model), share in transitions.stack().items():
        row = find("intent_transition", model, subgroup=human, judge_name="sloppy")
        assert row.estimate == pytest.approx(share)
    gap = (pairs == "contrasting").mean().diff().iloc[-1] * 100
    assert find("intent_gap", "contrasting", judge_name="sloppy").estimate == pytest.approx(gap)
    judges = labels.xs("planted", axis=1, level="source").dropna()
    between = find("judge_agreement", "kappa", judge_name="sloppy", subgroup="exact")
    assert between.estimate == pytest.approx(cohen_kappa_score(judges["exact"], judges["sloppy"]))
    swaps = pd.crosstab(judges["exact"], judges["sloppy"], normalize="index")
    for (first, second), share in swaps.stack().items():
        row = find("judge_transition", second, outcome=first, subgroup="exact")
        assert row.estimate == pytest.approx(share)
    assert find("self_report_gap", "supporting", judge_name="exact").estimate == 0


@pytest.mark.reference
@pytest.mark.parametrize(
    ("specification", "kept"),
    [
        ("main", "intent == 'supporting'"),
        ("human_intent", "human_intent == 'supporting'"),
        ("before_cutoff", "intent == 'supporting' and year < 2020"),
        ("other_field", "intent == 'supporting' and is_same_field == False"),
        ("matched_by_all", "intent == 'supporting' and slot_id in @shared"),
    ],
)
def test_cited_work_gaps_equal_plain_computations(folder, find, works, specification, kept):
    shared = query(
        folder,
        """select slot_id from fct_cited_works where work_id is not null and condition = 'main'
        group by slot_id having count(distinct source) = 3""",
    )["slot_id"]
    works = works.dropna(subset="work_id").query(kept, local_dict={"shared": list(shared)})
    key = {"specification": specification, "judge_name": "exact"}
    logs = np.log1p(works["cited_by_count"].astype(float))
    by_paper = logs.groupby([works["paper_id"], works["source"]]).mean().unstack().dropna()
    test = stats.ttest_rel(by_paper["planted"], by_paper["human"])
    row = find("cited_gap", "supporting", outcome="citations", **key)
    assert (row.ci_low, row.ci_high) == pytest.approx(np.exp(test.confidence_interval()))
    means = works.groupby(["source", "slot_id"])["author_distance"].mean().groupby("source").mean()
    row = find("cited_gap", "supporting", outcome="distance", **key)
    assert row.estimate == pytest.approx(means["planted"] - means["human"])


@pytest.mark.reference
def test_network_gaps_equal_plain_computations(find, works):
    hops = works.set_index(["slot_id", "source"])["nearest_distance"].astype(float)
    whole = hops.groupby(["slot_id", "source"]).min(skipna=False).unstack().dropna()
    near = 100 * (whole <= 1).mean()
    row = find("cited_gap", "any_intent", outcome="in_network")
    assert row.estimate == pytest.approx(near["planted"] - near["human"])
    papers = works.groupby(["paper_id", "source"])["author_distance"].mean().unstack()
    test = stats.ttest_rel(papers["planted"], papers["human"])
    row = find("cited_gap", "any_intent", outcome="distance", specification="by_paper")
    assert (row.ci_low, row.ci_high) == pytest.approx(test.confidence_interval())


def test_scenarios_enclose_the_estimate_and_close_where_all_is_matched(find):
    for outcome in ("citations", "age", "team_size", "distance", "in_network"):
        for model, is_open in (("planted", True), ("faithful", False)):
            low, main, high = (
                find("cited_gap", "any_intent", outcome=outcome, specification=s, model_name=model)
                for s in ("lower", "main", "upper")
            )
            assert low.estimate <= main.estimate <= high.estimate
            assert (low.estimate < high.estimate) == is_open


def test_citing_the_authors_own_choice_is_counted(find, works):
    for term, place in (("in_slot", "slot_id"), ("in_paper", "paper_id")):
        flagged = works.query(f"source == 'planted' and is_cited_{term}")
        assert find("same_work", term).estimate == pytest.approx(len(flagged) / (len(works) / 2))
        human, model = (
            set(zip(own[place], own["work_id"], strict=True)) for _, own in works.groupby("source")
        )
        assert human & model <= set(zip(flagged[place], flagged["work_id"], strict=True))
    assert 0 < find("same_work", "in_slot").estimate < find("same_work", "in_paper").estimate < 0.1


@pytest.mark.reference
def test_the_returned_sample_validates_the_judges(folder, find):
    rows = query(folder, "from fct_judge_validation where judge_name = 'sloppy'")
    key = {"model_name": "none", "judge_name": "sloppy"}
    scores = f1_score(rows["label"], rows["intent"], labels=INTENTS, average=None)
    found = [find("judge_validation", f"f1_{intent}", **key).estimate for intent in INTENTS]
    assert found == pytest.approx(scores)
    assert is_near(find("judge_validation", "accuracy", **key), 0.7)
    for origin in ("human", "generated"):
        row = find("judge_validation", "accuracy", subgroup=origin, **key | {"judge_name": "exact"})
        assert (row.estimate, row.n_observations) == (1, 200)


def test_a_sample_names_no_source_and_never_overwrites(folder):
    with (folder / "sample.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == ["sample_id", "heading", "before", "sentence", "after", "intent"]
    assert {(len(row[0]), row[-1]) for row in rows} == {(24, "")}
    with pytest.raises(BadInputError, match="exists"):
        export_sample(folder / "raw", folder / "labelled.csv", 10, None)


def test_the_same_study_gets_the_same_answers_again(tmp_path):
    def answers(name):
        study = STUDY.format(labels="").replace("simulated_papers = 80", "simulated_papers = 4")
        audit = collect(write_study(tmp_path / name, study), audit_id="2026-12").audit
        return Counter((a.model_name, a.prompt_sha256, a.body) for a in audit.attempts())

    first = answers("first")
    assert {model for model, _, _ in first} == {"faithful", "planted", "exact", "sloppy"}
    assert answers("second") == first


def test_calls_name_their_origins_and_authors_are_judged_once(folder):
    calls = query(folder, "from fct_calls")
    counts = Counter(zip(calls["stage"], calls["model_name"], strict=True))
    retained = query(folder, "select attempt_id from fct_citation_slots").dropna()["attempt_id"]
    judged = calls.query("stage == 'generated_judging' and model_name == 'exact'")
    assert counts["human_judging", "exact"] == counts["generation", "faithful"] == 960
    assert sorted(origin for (origin,) in judged["derived_from"]) == sorted(retained)
    assert calls[calls["item_id"].str.endswith(":wide")]["derived_from"].map(len).sum() == 240


def test_plan_counts_the_calls(folder):
    collection = collection_of(folder, audit_id="2026-12")
    preview = collection.experiments[0].preview(list(collection.study.models))
    made = Counter(call.model_name for call in collection.audit.calls())
    invalid = len(query(folder, "from fct_citation_slots where status = 'invalid'"))
    assert {each.model.name: each.calls for each in preview.workloads} == made + Counter(
        exact=invalid, sloppy=invalid
    )


def test_every_row_has_a_number_or_a_reason_and_facts_are_marked_simulated(folder, estimates):
    assert (estimates["estimate"].isna() == estimates["not_estimable_reason"].notna()).all()
    for mart in ("fct_citation_slots", "fct_intent_judgments", "fct_cited_works"):
        assert query(folder, f"select is_simulated from {mart}")["is_simulated"].all()


def test_the_manuals_recipes_give_every_estimate(folder):
    assert "corrected" in set(assert_reproduced(folder).specification)
