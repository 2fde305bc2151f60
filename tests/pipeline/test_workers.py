"""Calls and fits on a real Dask scheduler and worker processes, all on loopback."""

import os
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from citeaudit.core.errors import BadInputError
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline import log
from citeaudit.pipeline.collect.collecting import Collection
from citeaudit.pipeline.options import RunOptions, Workers
from citeaudit.pipeline.studies import load_study
from citeaudit.pipeline.workers import cluster as clusters
from citeaudit.pipeline.workers.cluster import Cluster, cluster_of
from citeaudit.pipeline.workers.leases import Lease, sole_run
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.bill import Bill
from citeaudit.warehouse.raw import RawStore
from tests.data import ROOT
from tests.harness import CLI, collect, query, run, without_waiting, write_study
from tests.standins.provider import Provider, first_ten
from tests.standins.provider_batches import BatchProvider

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")

KEY = "planted-worker-key-0123456789"
CALLS = 36
DESIGN = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender"]
"""
# An answer of 1,000 tokens reaches the cap, so a call costs its worst case: ten cents.
PAID = "max_tokens = 1000\nprice = { input = 0, output = 100 }"
SIMULATED = '[[models]]\nname = "sim"\nprovider = "simulated"\n'


def model(name, server, settings=""):
    address = f'base_url = "{server.url}"\napi_key_env = "WORKER_KEY"'
    entry = f'[[models]]\nname = "{name}"\nprovider = "openai"\nmodel = "{name}"'
    return f"{entry}\n{address}\n{settings}\n"


def long_answer(prompt):
    return first_ten(prompt).ljust(4000)


@pytest.fixture(scope="module")
def scheduler():
    """Its workers have the key, and this process has not."""
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, env={"WORKER_KEY": KEY}, **loopback) as c:
        yield c.scheduler_address


def ask(folder, scheduler, budget_usd=None):
    study, options = load_study(folder), RunOptions("a", None, budget_usd, Workers(2, scheduler))
    with cluster_of(options.workers, study.outputs, Cluster) as cluster:
        collection = Collection(study, audit_of(folder), options)
        collection.prepare()
        collection.plan()
        collection.ask(cluster)
    return collection.stops


def audit_of(folder):
    return Audit(RawStore(folder / "raw"), "a")


def until(condition):
    deadline = time.monotonic() + 400
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_limits_hold_keys_stay_on_the_workers_and_a_batch_goes_once(tmp_path, scheduler, capsys):
    with Provider(delay_s=0.05) as narrow, Provider() as paced, BatchProvider(first_ten) as batched:
        models = [
            model("narrow", narrow, "concurrency = 2"),
            model("paced", paced, "requests_per_minute = 1200"),
            model("batched", batched, "batch = true\nretry_delay_s = 0.01"),
        ]
        assert ask(write_study(tmp_path, "".join([DESIGN, SIMULATED, *models])), scheduler) == []
    attempts = list(audit_of(tmp_path).attempts())
    assert [a.outcome for a in attempts] == ["valid"] * 4 * CALLS
    assert len({a.call_id for a in attempts}) == 4 * CALLS
    assert len(list(tmp_path.glob("raw/audits/a/attempts/*"))) == 2  # one for each worker
    assert narrow.most_in_flight == 2
    starts = [a.started_at.timestamp() for a in attempts if a.model_name == "paced"]
    assert max(starts) - min(starts) > (CALLS - 2) / 20
    assert [len(job.rows) for job in batched.jobs] == [CALLS]
    assert {request.headers["authorization"] for request in paced.requests} == {f"Bearer {KEY}"}
    assert f"sim, selection: {CALLS}/{CALLS} done" in capsys.readouterr().err


def test_money_that_one_worker_leaves_goes_to_another(tmp_path, scheduler):
    with Provider() as cheap, Provider(long_answer) as dear:
        write_study(tmp_path, DESIGN + model("cheap", cheap, PAID) + model("dear", dear, PAID))
        [stop] = ask(tmp_path, scheduler, budget_usd=3)
    assert (stop.model_name, stop.reason, len(cheap.requests)) == ("dear", "budget", CALLS)
    assert 2.9 < sum(each.most_usd for each in Bill(audit_of(tmp_path)).by_model.values()) <= 3
    assert "budget of $3.0000" in stop.message


def test_a_workers_missing_key_is_bad_input(tmp_path, scheduler):
    with Provider() as server:
        write_study(tmp_path, DESIGN + model("m", server).replace("WORKER_KEY", "ABSENT_KEY"))
        with pytest.raises(BadInputError, match="ABSENT_KEY"):
            ask(tmp_path, scheduler)


def test_a_killed_runs_workers_stop_and_the_next_run_waits_for_them(
    tmp_path, scheduler, monkeypatch
):
    script = (
        "import pathlib, sys; from tests.pipeline.test_workers import ask;"
        "ask(pathlib.Path(sys.argv[1]), sys.argv[2])"
    )
    with Provider() as server:
        server.hold_until_in_flight = 100
        write_study(tmp_path, DESIGN + model("m", server, "concurrency = 4"))
        with subprocess.Popen(
            [sys.executable, "-c", script, tmp_path, scheduler], cwd=ROOT
        ) as first:
            until(lambda: len(server.requests) == 4 or first.poll() is not None)
            first.kill()
        time.sleep(1)  # in which the worker notices

        def answer_once_it_waits(_):
            server.hold_until_in_flight = 0

        monkeypatch.setattr(log, "info", answer_once_it_waits)
        with sole_run(Outputs(tmp_path)):
            assert len(list(audit_of(tmp_path).attempts())) == len(server.requests) == 4
        assert ask(tmp_path, scheduler) == []
    assert len(server.requests) == CALLS


def test_a_killed_worker_loses_no_answer_and_its_share_is_not_spent_twice(tmp_path, scheduler):
    with Provider(long_answer) as server, ThreadPoolExecutor() as threads:
        server.fault = lambda _: setattr(server, "delay_s", 600 * (len(server.requests) > 12))
        models = (model(name, server, f"{PAID}\nconcurrency = 2") for name in "xy")
        asking = threads.submit(
            ask, write_study(tmp_path, DESIGN + "".join(models)), scheduler, 4.05
        )
        until(lambda: len(server.requests) == 12 + 4 or asking.done())
        recorded = list(audit_of(tmp_path).attempts())
        server.fault, server.delay_s = None, 0
        with Client(scheduler, set_as_default=False) as client:
            for pid in client.run(os.getpid).values():
                os.kill(pid, signal.SIGKILL)
        assert [stop.reason for stop in asking.result()] == ["budget"] * 2
    attempts = list(audit_of(tmp_path).attempts())
    assert attempts[:12] == recorded
    assert set(Counter(attempt.call_id for attempt in attempts).values()) == {1}
    assert (len(server.requests), len(attempts)) == (40, 40 - 4)


def test_a_worker_that_cannot_see_the_runs_lock_does_nothing(tmp_path):
    for lease in (Lease(tmp_path / "elsewhere"), Lease.new(Outputs(tmp_path))):
        with pytest.raises(BadInputError, match="same path"), lease.taken():
            pass


def test_a_wrong_scheduler_is_bad_input(tmp_path, monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_S", 0.2)
    with pytest.raises(BadInputError, match="such as"):
        Workers(scheduler="http://localhost")
    with Provider() as server:
        workers = Workers(scheduler=server.url.split("/")[2])
        with pytest.raises(BadInputError, match="No Dask scheduler"):
            cluster_of(workers, Outputs(tmp_path), Cluster).__enter__()


@pytest.mark.slow
def test_the_command_with_workers_publishes_a_single_processs_marts(tmp_path, monkeypatch):
    monkeypatch.setenv("WORKER_KEY", KEY)
    with Provider() as server:
        study = DESIGN + SIMULATED + model("m", server)
        alone, spread = (write_study(tmp_path / name, study) for name in ("alone", "spread"))
        for folder in (alone, spread):
            collect(folder, audit_id="earlier")  # so that there are two fits to spread
        expected = run(alone, audit_id="a")
        asked = len(server.requests)
        server.hold_until_in_flight = 100
        command = [*CLI, "run", spread, "--audit", "a", "--workers", "2"]
        with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            until(lambda: len(server.requests) > asked or process.poll() is not None)
            family = [process, *process.children(recursive=True)]
            sockets = [each for member in family for each in member.net_connections()]
            server.hold_until_in_flight = 0
            _, errors = process.communicate()
    assert process.returncode == expected.exit_code, errors
    assert all(" done, " in line for line in without_waiting(errors).splitlines()), errors
    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    for mart in ("fct_estimates", "fct_selection_panel", "fct_model_agreement", "fct_history"):
        rows = [query(folder, f"from {mart} order by all") for folder in (alone, spread)]
        assert not rows[0].empty
        assert rows[0].equals(rows[1]), mart
