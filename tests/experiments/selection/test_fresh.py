"""Taking and freezing fresh pools. Their marts are tested with the history."""

import json
from datetime import timedelta

import pytest

from citeaudit.core.records import now
from tests import harness
from tests.standins.openalex import OpenAlexStandIn, work

STUDY = """
[corpus]
{source}
from = {anchor_from}
to = {anchor_to}
focal_per_field = 5
min_references = 5
[selection]
arms = ["retest"]
pool_size = 5
choose = 2
[drift]
{drift}
[[models]]
name = "m"
provider = "simulated"
"""


def days_ago(days):
    return (now().date() - timedelta(days)).isoformat()


def records():
    ages = {100: 30, 101: 10, 102: 5, 103: 200, 104: -20}  # W100 is the anchor's
    cited = range(1, 7)
    focal = [work(n, references=cited, publication_date=days_ago(age)) for n, age in ages.items()]
    return [*map(work, cited), *focal]


def write(folder, source='works = "works.jsonl"', drift="fresh_per_field = 5", works=None):
    dates = {"anchor_from": days_ago(40), "anchor_to": days_ago(20)}
    harness.write_study(folder, STUDY.format(source=source, drift=drift, **dates))
    (folder / "works.jsonl").write_text("\n".join(map(json.dumps, works or records())))
    return folder


def asked(collection):
    return list(dict.fromkeys(call.item_id.split(":")[1] for call in collection.audit.calls()))


@pytest.mark.parametrize("from_api", [False, True])
def test_fresh_pools_are_recent_papers_outside_the_anchor_and_are_planned_last(tmp_path, from_api):
    with OpenAlexStandIn(records()) as server:
        write(tmp_path, f'base_url = "{server.url}"') if from_api else write(tmp_path)
        assert asked(harness.collect(tmp_path)) == ["W100", "W101", "W102"]


def test_the_preview_counts_them(tmp_path):
    collection = harness.collection_of(write(tmp_path))
    preview = collection.experiments[0].preview(list(collection.study.models))
    assert preview.workloads[0].calls == 6
    assert "2 fresh papers." in preview.notes


def test_they_stand_once_frozen_and_belong_to_one_audit(tmp_path):
    calls = harness.collect(write(tmp_path), audit_id="one").audit.calls()
    write(tmp_path, drift="", works=records()[:7])
    resumed = harness.collect(tmp_path, audit_id="one")
    assert resumed.audit.calls() == calls
    assert resumed.audit.last_event().is_complete
    assert asked(harness.collect(tmp_path, audit_id="two")) == ["W100"]


def test_a_later_text_of_a_shared_reference_leaves_the_anchors_prompts_alone(tmp_path):
    first = harness.collect(write(tmp_path, drift=""), audit_id="one").audit.calls()
    write(tmp_path, works=[each | {"title": f"{each['title']}, revised"} for each in records()])
    second = harness.collect(tmp_path, audit_id="two").audit.calls()
    assert len(second) == 6
    assert [call.prompt_sha256 for call in second[:2]] == [call.prompt_sha256 for call in first]


def test_an_empty_window_is_said_and_the_audit_goes_on(tmp_path):
    write(tmp_path, drift="fresh_per_field = 5\nfresh_days = 2")
    (experiment,) = harness.collection_of(tmp_path).experiments
    assert any(note.startswith("No fresh papers") for note in experiment.prepare())
    assert asked(harness.collect(tmp_path)) == ["W100"]
