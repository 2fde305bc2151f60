import os
import subprocess
import sys

import psutil
import pytest

from citeaudit.core.caches import cached_bytes
from citeaudit.core.cores import on_every_core
from citeaudit.core.errors import StoppedEarlyError

_UNGUARDED_SCRIPT = """
import os, time
from citeaudit.core.cores import processes
with processes(1) as process:
    print(process.submit(os.getpid).result(), flush=True)
    time.sleep(600)
"""


def test_results_keep_their_order_and_errors_their_kind():
    results = on_every_core(int, [*map(str, range(40)), "x"], is_large=True)
    assert [next(results) for _ in range(40)] == list(range(40))
    with pytest.raises(ValueError, match="'x'"):
        next(results)


def test_a_killed_process_stops_the_job_in_words():
    with pytest.raises(StoppedEarlyError, match="lack of memory"):
        list(on_every_core(os._exit, [1], is_large=True))


def test_a_process_runs_no_script_again_and_ends_with_a_killed_parent(tmp_path):
    (script := tmp_path / "script.py").write_text(_UNGUARDED_SCRIPT)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        assert parent.stdout.read() == b""  # the pipe ends once all who hold it have gone
    assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE


def test_cached_bytes_are_made_again_under_a_new_name_or_if_torn(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cached_bytes("v1", lambda: b"one\n") == b"one\n"
    assert cached_bytes("v1", lambda: b"other") == b"one\n"
    assert cached_bytes("v2", lambda: b"two") == b"two"
    file = tmp_path / "citeaudit/v1.gz"
    file.write_bytes(file.read_bytes()[:-3])
    assert cached_bytes("v1", lambda: b"again") == b"again"
