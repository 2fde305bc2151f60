"""A large audit is built on several cores. These pass a small one off as large."""

import os

import duckdb
import pytest

from citeaudit.core.errors import CiteauditError, StoppedEarlyError
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.publish import estimating, helper, loading
from citeaudit.pipeline.publish.building import Build
from tests.harness import collect, write_study
from tests.standins.provider import Provider, error, in_turn

STUDY = """
[analysis]
draws = 200
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender", "position"]
[[models]]
name = "paid"
provider = "openai-compatible"
model = "m"
base_url = "{url}"
price = {{ input = 1, output = 1 }}
retry_delay_s = 0.01
"""
MASKED = """
models = [
    {name = "writer", provider = "simulated", options.writing.invented_rate = 0.3},
    {name = "judge", provider = "simulated", role = "judge"},
]
[masked]
simulated_papers = 4
"""


def collected(folder, text):
    # DuckDB would take the brackets for a pattern, and `call_id=7` for a column.
    study = write_study(folder / "s[1]" / "call_id=7", text)
    return Build(Outputs(study), collect(study).audit.audit_id)


def raw_tables(build):
    build.load()
    with duckdb.connect(build.path) as db:
        rows = {name: db.sql(f"from raw.{name} order by all") for name in loading.raw_tables()}
        return {name: each.fetchall() for name, each in rows.items()}


@pytest.fixture
def as_if_large(monkeypatch):
    def begin():
        monkeypatch.setattr("loky.cpu_count", lambda: 2)
        monkeypatch.setattr(loading, "_SHARE_BYTES", 1)
        monkeypatch.setattr(estimating, "_SHARED_BYTES", 0)
        monkeypatch.setattr("citeaudit.experiments.masked.cited_works._MANY_REFERENCES", 0)
        monkeypatch.setattr("citeaudit.experiments.masked.cited_works._BATCH", 20)

    return begin


def test_two_processes_give_the_same_rows_costs_and_estimates(tmp_path, as_if_large):
    with Provider(fault=in_turn(None, error(500), error(504))) as provider:
        build = collected(tmp_path, STUDY.format(url=provider.url))
    alone = raw_tables(build)
    as_if_large()
    assert raw_tables(build) == alone
    with duckdb.connect(build.path) as db:
        costs = "select distinct http_status, sign(cost_usd) from raw.attempts"
        assert set(db.sql(costs).fetchall()) == {(200, 1), (500, 0), (504, None)}

    with helper.helper_beside(build.outputs.scratch):
        build.build_panels()
        (claims := tmp_path / "claims").mkdir()
        (claims / "0").mkdir()
        theirs = helper.begin(estimating._unclaimed_analyses, build.audit, build.path, claims)()
        shared = estimating.estimates_of(build.audit, build.path)
    ours = estimating.estimates_of(build.audit, build.path)
    assert repr(shared) == repr(ours)
    others = [row for rows in theirs.values() for row in rows]
    assert 0 < len(others) < len(ours)
    assert repr(others) == repr(ours[-len(others) :])


def test_two_processes_cite_the_same_works_and_name_a_damaged_line(tmp_path, as_if_large):
    build = collected(tmp_path, MASKED)
    alone = raw_tables(build)
    as_if_large()
    assert raw_tables(build) == alone
    assert len(alone["cited_works"]) > 100

    segment = build.audit.path / build.audit.segments("attempts")[0]
    lines = segment.read_bytes().splitlines(keepends=True)
    lines[6] = lines[6].replace(b'"duration_s"', b'"duration_x"')
    segment.write_bytes(b"".join(lines))
    with pytest.raises(CiteauditError, match="line 7, is damaged"):
        build.load()


def test_a_flow_that_finds_the_helper_started_still_explains_its_death(tmp_path):
    with (
        helper.helper_beside(tmp_path),
        pytest.raises(StoppedEarlyError, match="memory"),
        helper.helper_beside(tmp_path),
    ):
        helper.begin(os._exit, 1)()
