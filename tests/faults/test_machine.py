"""A second run, and a disk that fills, as the user meets them."""

import errno
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.lock import exclusive
from tests.harness import cli, collect, write_study
from tests.standins.provider import Provider

STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["gender"]
[[models]]
name = "remote"
provider = "openai-compatible"
model = "m"
base_url = "{url}"
concurrency = 1
"""
CALLS, EARLY = 36, 10


def test_a_second_run_is_refused_while_status_shows_the_first(tmp_path):
    is_held, is_released = threading.Event(), threading.Event()

    def hold(_):
        if len(server.requests) == EARLY + 1:
            is_held.set()
            is_released.wait(300)

    with Provider(fault=hold) as server, ThreadPoolExecutor() as threads:
        study = write_study(tmp_path, STUDY.format(url=server.url))
        with exclusive(Outputs(study)):
            first = threads.submit(collect, study)
            assert is_held.wait(300)
            status, second = cli("status", study, "--json"), cli("run", study)
            is_released.set()
            assert first.result().audit.last_event().is_complete
    assert (second.returncode, "Another run" in second.stderr) == (1, True)
    assert json.loads(status.stdout)["models"][0]["valid"] == EARLY
    assert len(server.requests) == CALLS


def test_a_full_disk_stops_the_run_at_once_and_says_so(tmp_path, monkeypatch):
    write = os.write

    def write_while_there_is_room(descriptor, data):
        if len(server.requests) > EARLY:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, data)

    with Provider() as server:
        study = write_study(tmp_path, STUDY.format(url=server.url))
        with monkeypatch.context() as patch:
            patch.setattr(os, "write", write_while_there_is_room)
            with pytest.raises(StoppedEarlyError, match=r"No space left.*Free some disk space"):
                collect(study)
        assert len(server.requests) == EARLY + 1
        assert len(list(collect(study).audit.attempts())) == CALLS
    assert len(server.requests) == CALLS + 1
