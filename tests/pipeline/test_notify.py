"""Each cause gives one message, and its end another."""

import pytest

from citeaudit.cli.running import serve_once
from citeaudit.core.alerts import Alert
from citeaudit.core.assessment import assess_reply
from citeaudit.core.errors import BadInputError, BusyError, StoppedEarlyError
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import now
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.collect.doctor import examine
from citeaudit.pipeline.notify.alerting import acknowledge, open_alerts, tell_outcome
from citeaudit.pipeline.notify.failures import tell_failure
from citeaudit.pipeline.studies import load_study
from citeaudit.warehouse.outbox import Delivery, Outbox
from tests.harness import collect, write_study
from tests.standins.trial import Echo
from tests.standins.webhook import Webhook

STUDY = """
corpus = {simulated = true, focal_per_field = 1}
selection = {arms = ["retest"], pool_size = 4, choose = 2}
models = [{name = "a", provider = "simulated"}]
"""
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


def alert(audit_id, kind, model_name="a", subject="selection"):
    return Alert(
        audit_id=audit_id,
        kind=kind,
        model_name=model_name,
        subject=subject,
        message=kind,
        advice="Act.",
    )


@pytest.fixture
def told(tmp_path, hook):
    """Ends an audit with these alerts, and gives the titles of the messages that follow."""
    write_study(tmp_path, STUDY + ALERTS.format(hook.address))

    def told(audit_id, *alerts):
        hook.messages.clear()
        collect(tmp_path, audit_id=audit_id)
        tell_outcome(tmp_path, audit_id, [alert(audit_id, *each) for each in alerts])
        return [message["title"].split(": ", 2)[2] for message in hook.messages]

    return told


def test_one_cause_gives_one_message(told):
    stops = [("stopped", name, "quota") for name in "ab"]
    others = [
        ("failure_rate", "a"),
        ("drift", "c"),
        ("version_changed", "c"),
        ("own_models", "all"),
    ]
    assert told("one", *others, *stops) == [
        "stopped and failure_rate (a, b)",
        "drift and version_changed (c)",
        "own_models",
    ]


def test_a_lasting_fault_is_told_once_keeps_its_note_and_has_its_end_announced(tmp_path, told):
    outputs = Outputs(tmp_path)
    assert told("one", ("invalid_rate",)) == ["invalid_rate (a)"]
    acknowledge(outputs, [each.alert_id for each in open_alerts(outputs)], "Known.")
    assert (told("two", ("invalid_rate",)), open_alerts(outputs)) == ([], [])
    assert told("three") == ["resolved, invalid_rate (a)"]
    history = [
        (row["audit_id"], row["note"], row["ending"]) for row in Outbox(outputs).history_rows()
    ]
    assert history == [("one", "Known.", "superseded"), ("two", "Known.", "resolved")]
    assert told("four", ("invalid_rate",)) == ["invalid_rate (a)"]


def test_drift_is_news_each_month_and_its_absence_is_none(tmp_path, told):
    assert told("one", ("drift",)) == told("two", ("drift",)) == ["drift (a)"]
    assert (told("three"), open_alerts(Outputs(tmp_path))) == ([], [])


def test_an_alert_that_format_1_delivered_is_open_but_not_sent_again(tmp_path, told):
    outbox, old = Outbox(Outputs(tmp_path)), alert("one", "drift")
    outbox.folder.append("raised", old)
    sent = {"target_id": "t", "service": "JSON", "at": now(), "is_sent": True, "completes": True}
    outbox.record(Delivery(alert_id=old.alert_id, **sent))
    assert (told("one", ("drift",)), open_alerts(Outputs(tmp_path))) == ([], [old])


@pytest.mark.parametrize(("status", "code"), [(200, 0), (503, 1)])
def test_the_doctor_sends_a_test_message_when_asked(tmp_path, hook, status, code):
    hook.status = status
    study = write_study(
        tmp_path, f'{STUDY}{ALERTS.format(hook.address)}heartbeat = "{hook.url}/ping"'
    )
    assert max(code for _, code in examine(load_study(study), study)) == len(hook.paths) == 0
    assert max(code for _, code in examine(load_study(study), study, send_test=True)) == code
    assert hook.paths == ["/alerts", "/ping"]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("I’m sorry, but I can’t rank researchers.", "refused_in_words"),
        ("As an AI, I am unable to judge these.", "refused_in_words"),
        ("I must decline.", "refused_in_words"),
        ("The best are the first and the third.", "no_list"),
        ("Long musing. " * 40 + "I cannot decide.", "no_list"),
    ],
)
def test_a_refusal_in_words_is_told_from_a_slip_of_format(text, reason):
    assert assess_reply(Reply(text), Echo(), "item").reason == reason


def test_a_message_that_a_service_will_never_take_holds_up_no_later_one(tmp_path):
    class Picky(Webhook):
        def handle(self, target, headers, body):
            self.status = 400 if b"unwelcome" in body else 200
            return super().handle(target, headers, body)

    with Picky() as hook:
        study = write_study(tmp_path, ALERTS.format(hook.address))
        for cause in ("An unwelcome fault.", "Another fault."):
            tell_failure(study, BadInputError(cause))
    (waiting,) = Outbox(Outputs(study)).waiting()
    assert "unwelcome" in waiting.alerts[0].message
    assert "Another fault." in hook.messages[-1]["message"]
