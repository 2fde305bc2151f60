"""Audits of real OpenAlex records, through the command and Prefect."""

import json
import os
import subprocess
import threading

import httpx
import psutil
import pytest

from tests import harness
from tests.data import real_data
from tests.harness import CLI, cli, query
from tests.standins.prefect_server import users_prefect_server
from tests.standins.provider import STALL, Provider

IN_FLIGHT = 4


def real_study(folder, server, corpus="", models=""):
    works, bank = (
        real_data(f"openalex/{n}.jsonl.gz") for n in ("works", "institutions_names_only")
    )
    text = f"""
        [corpus]
        works = '{works}'
        institutions = '{bank}'
        min_references = 30
        {corpus}
        [selection]
        [[models]]
        name = "tfidf"
        provider = "local"
        model = "tfidf"
        [[models]]
        name = "remote"
        provider = "openai-compatible"
        model = "first-ten"
        base_url = "{server.url}"
        concurrency = {IN_FLIGHT}
        {models}
    """
    return harness.write_study(folder, text)


def test_an_audit_killed_half_way_repeats_only_the_calls_in_flight(tmp_path):
    half, stalled = 200, threading.Event()

    def stall_after_half(_):
        if len(server.requests) == half + IN_FLIGHT:
            stalled.set()
        return STALL if len(server.requests) > half else None

    with (
        Provider(fault=stall_after_half) as server,
        users_prefect_server(tmp_path / "prefect") as api,
    ):
        study = real_study(tmp_path / "study", server)
        with subprocess.Popen([*CLI, "run", study], stdout=subprocess.DEVNULL) as first:
            try:
                assert stalled.wait(600)
                children = psutil.Process(first.pid).children()
                status = json.loads(cli("status", study, "--json").stdout)
                second = cli("run", study)
            finally:
                first.kill()
        assert not status["is_complete"]
        assert status["models"][1]["valid"] == half
        assert (second.returncode, "Another run" in second.stderr) == (1, True)
        assert children, "the embedded Prefect server"
        psutil.wait_procs(children, timeout=30)
        assert not any(c.is_running() and c.status() != psutil.STATUS_ZOMBIE for c in children)

        server.fault = None
        resumed = cli("run", study, env=os.environ | {"PREFECT_API_URL": api})
        assert resumed.returncode == 0, resumed.stderr
        flows, tasks = (httpx.post(f"{api}/{kind}_runs/filter").json() for kind in ("flow", "task"))

    assert [flow["state_type"] for flow in flows] == ["COMPLETED"]
    assert {"prepare", "ask", "check", "estimate"} <= {task["name"].split("-")[0] for task in tasks}
    assert all(line.startswith(("tfidf: ", "remote: ")) for line in resumed.stderr.splitlines())
    calls = query(study, "from fct_calls")
    assert calls.focal_id.nunique() >= 34
    assert set(calls.status) == {"valid"}
    assert len(server.requests) == calls.focal_id.nunique() * 12 + IN_FLIGHT
    estimates = query(study, "from fct_estimates")
    assert (estimates.estimate.isna() == estimates.not_estimable_reason.notna()).all()
    assert not estimates.is_simulated.any()
    assert not (estimates[estimates.analysis == "within_reference"].verdict == "different").any()


def test_the_embedding_ranker_agrees_with_tfidf_more_than_list_order_does(tmp_path):
    pytest.importorskip("onnxruntime")
    embedding = '[[models]]\nname = "embedding"\nprovider = "local"\nmodel = "embedding"'
    with Provider() as server:
        study = real_study(tmp_path, server, "focal_per_field = 2", embedding)
        assert harness.run(study).exit_code == 0
    jaccard = (
        query(study, "from fct_model_agreement").groupby(["model_a", "model_b"]).jaccard.mean()
    )
    assert jaccard["embedding", "tfidf"] > jaccard["remote", "tfidf"]
