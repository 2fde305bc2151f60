"""Every release must open a study of each earlier format. Add archives; never replace one.

Each holds a study file, its raw store, and under `expected/` some of the marts as they were
built then. Its papers are simulated, and its providers were local stand-ins.
"""

import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from citeaudit.cli import running
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.raw import FORMAT_VERSION
from tests.harness import collection_of, query


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(f"format-{request.param}.zip"), tmp_path)
    return tmp_path


def test_it_rebuilds_to_the_same_calls_choices_and_estimates(stored):
    running.rebuild(Outputs(stored))
    marts = sorted((stored / "expected").glob("*.csv"))
    assert len(marts) >= 6
    for mart in marts:
        then = duckdb.read_csv(str(mart)).df()
        rows = "where specification = 'main' and subgroup = 'all'" * (mart.stem == "fct_estimates")
        now = query(stored, f"select {', '.join(then)} from {mart.stem} {rows} order by all")
        if "analysis" in then:
            now = now[now["analysis"].isin(then["analysis"])].reset_index(drop=True)
        pd.testing.assert_frame_equal(now, then, check_dtype=False, rtol=1e-8, obj=mart.stem)


def test_resuming_it_would_buy_nothing_again(stored, monkeypatch):
    for provider in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{provider}_API_KEY", "a-key-that-is-never-sent")
    collection = collection_of(stored, audit_id="2026-12")
    collection.prepare()
    assert collection.plan() == 0
    assert len(collection.audit.calls()) == len(pd.read_csv(stored / "expected" / "fct_calls.csv"))
    assert collection.audit.open_calls(collection.study.models) == []
