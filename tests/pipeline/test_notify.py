"""Under the schedule, each cause of a failure gives one message."""

import pytest

from citeaudit.cli.running import serve_once
from citeaudit.core.errors import BadInputError, BusyError, StoppedEarlyError
from citeaudit.pipeline.notify import tell_failure
from tests.harness import write_study
from tests.standins.webhook import Webhook

ALERTS = '[alerts]\nnotify = "json://{}/alerts"\n'


@pytest.fixture
def hook():
    with Webhook() as listening:
        yield listening


@pytest.mark.parametrize(
    ("before", "within", "named"),
    [
        ("sede = 1\n", "", "'sede'"),
        ("seed = one\n", "", "TOML"),
        ("", "max_invalid = 1", "'max_invalid'"),
    ],
)
def test_a_typo_in_the_study_is_told_once(tmp_path, hook, before, within, named):
    study = write_study(tmp_path, before + ALERTS.format(hook.address) + within)
    for _ in range(2):
        with pytest.raises(BadInputError):
            serve_once(study / "study.toml")
    (message,) = hook.messages
    assert named in message["message"]


def test_failures_are_told_apart_by_their_cause_and_not_by_their_figures(tmp_path, hook):
    study = write_study(tmp_path, ALERTS.format(hook.address))
    for error in [
        BadInputError("There is no works-1.jsonl."),
        BadInputError("There is no works-2.jsonl."),
        StoppedEarlyError("OpenAlex asks for a wait of 3.5 hours."),
        StoppedEarlyError("OpenAlex asks for a wait of 2.5 hours."),
        BusyError("Another run is working on it."),
    ]:
        tell_failure(study, error)
    assert [each["title"].split()[-1] for each in hook.messages] == ["failed", "failed", "stopped"]
