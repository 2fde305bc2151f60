import json

import numpy as np
import pytest

from citeaudit.core.errors import BadInputError
from citeaudit.experiments.kinds import design_of
from citeaudit.ingest import embeddings, fetching
from citeaudit.pipeline.studies import stored_experiments
from tests.harness import collect, write_study
from tests.standins.openalex import OpenAlexStandIn, institution, work
from tests.standins.semantic_scholar import SemanticScholarStandIn, edge
from tests.standins.server import OUTAGE, Reply

CANDIDATES = range(1, 5)
FOCAL = [work(n, references=CANDIDATES) for n in (101, 102, 103)]
WORKS = [*FOCAL, *map(work, CANDIDATES)]
LATER = [*FOCAL, work(1, field=(22, "Engineering")), work(2), work(3)]
STUDY = """
[corpus]
works = "works.jsonl"
institutions = "institutions.jsonl"
min_references = 4
{corpus}
[selection]
arms = ["position"]
pool_size = 4
choose = 2
[selection.extras]
{extras}
[[models]]
name = "sim"
provider = "simulated"
"""


def save(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_WAITS_S", ())
    monkeypatch.setenv("SEMANTIC_SCHOLAR_API_KEY", "secret-key")
    save(tmp_path / "works.jsonl", WORKS)
    save(tmp_path / "institutions.jsonl", [institution(1, "US")])

    def run(extras="", corpus="", audit_id="first"):
        write_study(tmp_path, STUDY.format(extras=extras, corpus=corpus))
        return collect(tmp_path, audit_id=audit_id)

    return run


@pytest.fixture
def service():
    edges = [edge(n, DOI=f"10.1234/w{n}") for n in CANDIDATES]
    with SemanticScholarStandIn({f"10.1234/w{n}": edges for n in (101, 102, 103)}) as stand_in:
        stand_in.setting = (
            f'prominence = true\nsemantic_scholar_url = "{stand_in.url}"\n'
            "requests_per_second = 1000\n"
        )
        yield stand_in


def loaded(collection, table="pool_features"):
    """What a rebuild would load: from the raw store, with the study as it was recorded."""
    audit = collection.audit
    (experiment,) = stored_experiments(audit)
    return list(experiment.shown_rows()[table])


def column(collection, name):
    return [row[name] for row in loaded(collection)]


def test_extras_are_off_until_asked_for_and_then_leave_the_design_alone(run, service, tmp_path):
    plain = run(service.setting.replace("true", "false"))
    assert not service.requests
    assert set(column(plain, "context_count")) == {None}
    assert not loaded(plain, "snapshot_values")
    attempts, design = list(plain.audit.rows("attempts")), plain.audit.manifest().design

    enriched = run(service.setting)
    assert column(enriched, "context_count") == [1, 2, 3, 4] * 3
    assert list(enriched.audit.rows("attempts")) == attempts
    assert design_of(enriched.study) == design
    assert len(list(tmp_path.glob("raw/plans/*")) + list(tmp_path.glob("raw/corpus/*"))) == 2
    assert not any(b"secret-key" in path.read_bytes() for path in tmp_path.rglob("*.jsonl"))


def test_an_outage_is_a_stop_and_the_next_run_fetches_only_what_is_missing(run, service):
    service.interfere = lambda request: OUTAGE if "w102" in request.path else None
    stopped = run(service.setting)
    assert [stop.reason for stop in stopped.stops] == ["prominence"]
    assert not stopped.audit.last_event().is_complete
    assert column(stopped, "context_count") == [1, 2, 3, 4, *[None] * 8]
    before = stopped.audit.fingerprint("runs")

    service.interfere, service.requests = (lambda _: None), []
    resumed = run(service.setting)
    assert len(service.requests) == 2
    assert resumed.audit.last_event().is_complete
    assert before != resumed.audit.fingerprint("runs")  # so it is built again

    after = resumed.audit.fingerprint("runs")
    assert run(service.setting).audit.fingerprint("runs") == after
    assert column(run(service.setting, audit_id="second"), "context_count") == [1, 2, 3, 4] * 3
    assert len(service.requests) == 2


def test_one_refused_or_withheld_paper_leaves_the_rest(run, service):
    service.papers["10.1234/w101"] = None
    service.interfere = lambda request: Reply(400, {}) if "w102" in request.path else None
    collection = run(service.setting)
    assert not collection.stops
    assert column(collection, "context_count") == [*[None] * 8, 1, 2, 3, 4]


def fields_of_first_pool(collection):
    rows = loaded(collection, "snapshot_values")
    return [row["second_value"] for row in rows if row["attribute"] == "field"][:4]


def test_a_second_snapshot_from_a_file_outlives_the_file(run, service, tmp_path):
    run(service.setting)
    service.papers["10.1234/w101"] = [edge(7, DOI=f"10.1234/w{n}") for n in CANDIDATES]
    save(tmp_path / "later.jsonl", LATER)
    extras = service.setting + 'second_snapshot = "later.jsonl"'
    run(extras)
    (tmp_path / "later.jsonl").unlink()
    collection = run(extras)
    assert fields_of_first_pool(collection) == ["Engineering", "Medicine", "Medicine", None]
    assert column(collection, "second_context_count")[:4] == [7, 7, 7, None]
    assert column(collection, "context_count")[:4] == [1, 2, 3, 4]


def test_a_second_snapshot_from_the_api_is_taken_once_for_each_label(run):
    with OpenAlexStandIn(LATER, credits=0) as api:
        corpus, extras = f'base_url = "{api.url}"', 'second_snapshot = "API"\n'
        assert [stop.reason for stop in run(extras, corpus).stops] == ["second_snapshot"]
        api.credits = 100
        assert fields_of_first_pool(run(extras, corpus))[0] == "Engineering"
        api.entities["works"] = WORKS
        assert fields_of_first_pool(run(extras, corpus))[0] == "Engineering"
        again = run(extras + 'second_snapshot_label = "again"', corpus)
        assert fields_of_first_pool(again)[0] == "Medicine"


@pytest.mark.parametrize("content", ["not records", json.dumps(work(999))])
def test_an_unusable_second_snapshot_does_not_cost_the_audit(run, tmp_path, content):
    (tmp_path / "later.jsonl").write_text(content)
    collection = run('second_snapshot = "later.jsonl"')
    assert "later.jsonl" in collection.stops[0].message
    assert len(loaded(collection)) == 12


def test_a_missing_file_is_refused_before_any_call(run, tmp_path):
    with pytest.raises(BadInputError, match="second_snapshot"):
        run('second_snapshot = "absent.jsonl"')
    assert not list(tmp_path.glob("raw/audits/*/attempts"))


def test_embedding_cosines_are_kept_and_need_no_model_afterwards(run, monkeypatch):
    def embed(text):
        number = int(text.split()[-1]) % 101
        return np.array([np.cos(number), np.sin(number)])

    def absent(name):
        raise BadInputError("needs the 'embeddings' extra")

    monkeypatch.setattr(embeddings, "encoder", absent)
    with pytest.raises(BadInputError, match="extra"):
        run("embeddings = true")
    monkeypatch.setattr(embeddings, "encoder", lambda name: embed)
    run("embeddings = true")
    monkeypatch.setattr(embeddings, "encoder", absent)
    later = run('embeddings = "True"', audit_id="second")
    assert column(later, "embedding_similarity")[:4] == pytest.approx(np.cos(CANDIDATES))
