"""What is remembered between runs must go stale when it should."""

import os

import pytest

from citeaudit.core.alerts import Alert
from citeaudit.pipeline import idle, progress
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.outcome import Outcome
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.checksums import take_inventory
from tests.harness import collect, write_study
from tests.standins.provider import Provider

STUDY = """
[corpus]
simulated = true
focal_per_field = 1
[selection]
arms = ["retest"]
template = "prompt.txt"
[[models]]
name = "m"
provider = "openai-compatible"
model = "m"
base_url = "{url}"
price = {{ input = 1, output = 1 }}
"""
PROMPT = "$manuscript\n\n$candidates\n\nChoose $choose of $pool_size. $request"


class Finished:
    """A complete audit, with stand-ins for what a build would have written."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "study.toml"
        with Provider() as provider:
            write_study(folder, STUDY.format(url=provider.url))
            (folder / "prompt.txt").write_text(PROMPT)
            self.audit = collect(folder, audit_id="first").audit
        self.audit.note_published()
        self.outputs = load_study(folder).outputs
        (page := self.outputs.reports / "first/index.html").parent.mkdir(parents=True)
        for path in (page, self.outputs.warehouse):
            path.write_text("built")
        self.outcome = Outcome("first", page, ["A finding."], [alert("invalid_rate")])

    def keep(self, outcome=None):
        study = load_study(self.file)
        inputs = idle.inputs_of(study, self.file)
        idle.keep_outcome(study, self.audit, inputs, outcome or self.outcome)

    def recall(self, audit=None, **options):
        study = load_study(self.file)
        audit, inputs = audit or self.audit, idle.inputs_of(study, self.file)
        return idle.last_outcome(study, self.file, audit, inputs, RunOptions(**options))


def alert(kind):
    return Alert(audit_id="first", kind=kind, message="Something happened.", advice="Look.")


@pytest.fixture
def finished(tmp_path):
    return Finished(tmp_path)


def append(path, text):
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write(text)


def overwrite_unseen(path):
    """With the same size and the same time of last change."""
    before = path.stat()
    path.write_bytes(b"x" * before.st_size)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


CHANGES = {
    "study": lambda f: append(f.file, "max_attempts = 2\n"),
    "named file": lambda f: append(f.folder / "prompt.txt", "More."),
    "own model": lambda f: append(f.outputs.own_models / "mine.sql", "select 1"),
    "answers": lambda f: overwrite_unseen(f.audit.path / f.audit.segments("attempts")[0]),
    "warehouse": lambda f: f.outputs.warehouse.unlink(),
    "report": lambda f: f.outcome.report.unlink(),
    "killed run": lambda f: f.outputs.running.write_text("first 1"),
    "torn memory": lambda f: f.outputs.last_outcome.write_bytes(b"\x1f\x8b"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_run_has_nothing_to_do_only_until_something_changes(finished, change):
    finished.keep()
    take_inventory(finished.outputs)  # as every run does when it lets go of the study
    assert finished.recall() == finished.outcome
    CHANGES[change](finished)
    assert finished.recall() is None


def test_another_audit_option_or_version_has_work_to_do(finished, monkeypatch):
    finished.keep()
    assert finished.recall(Audit(finished.audit.store, "second")) is None
    for option in ({"budget_usd": 0}, {"model_names": ["m"]}, {"accepts_loss": True}):
        assert finished.recall(**option) is None
    monkeypatch.setattr(idle, "code_version", lambda: "newer")
    assert finished.recall() is None


def test_a_run_that_left_work_behind_is_not_remembered(finished):
    finished.keep(Outcome("first", finished.outcome.report, [], [alert("own_models")]))
    assert finished.recall() is None
    finished.audit.note_start()
    finished.keep()
    assert finished.recall() is None


def test_calls_are_counted_again_after_a_new_price_or_record(finished, monkeypatch):
    audit, [model] = finished.audit, load_study(finished.file).models
    [first] = progress.progress_of(audit, [model])
    with monkeypatch.context() as patched:
        patched.setattr(progress, "model_progress", None)
        assert progress.progress_of(audit, [model]) == [first]
    dearer = model.model_copy(update={"price": type(model.price)(input=2, output=2)})
    [repriced] = progress.progress_of(audit, [dearer])
    assert repriced.spend.certain_usd == pytest.approx(2 * first.spend.certain_usd)
    audit.append("calls", audit.calls()[0].model_copy(update={"call_id": "new"}))
    assert progress.progress_of(audit, [dearer])[0].pending == 1
