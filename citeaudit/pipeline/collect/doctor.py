"""Tries everything outside that a run depends on. Writes nothing."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError, ExitCode
from citeaudit.core.releases import newest_first
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.watch import WatchSettings, name_for
from citeaudit.experiments.kinds import kinds_of
from citeaudit.ingest.calls.endpoint import RequestError
from citeaudit.ingest.calls.probe import explained, probe
from citeaudit.ingest.functions.processes import check_function
from citeaudit.ingest.model_lists import fetch_list
from citeaudit.ingest.openalex.connection import Connection
from citeaudit.pipeline.collect.collecting import check_models
from citeaudit.pipeline.collect.freezing import refuse_unhonoured
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.warehouse.outbox import Notice

Check = tuple[str, Callable[[], str]]  # its subject, and what says how it stands or raises why not


def examine(study: Study, file: Path, send_test: bool = False) -> Iterator[tuple[str, ExitCode]]:
    """A line on each thing that was tried, with the exit code that it calls for."""
    for subject, check in (*_checks(study), *_alert_checks(Notifier(file), send_test)):
        try:
            yield f"{subject}: {check()}", ExitCode.DONE
        except CiteauditError as error:
            is_input = isinstance(error, BadInputError)
            yield f"{subject}: {error}", ExitCode.BAD_INPUT if is_input else ExitCode.FAILED


def _checks(study: Study) -> Iterator[Check]:
    for model in study.models:
        yield f"model {model.name}", partial(_model, study, model)
    for number, watch in enumerate(study.watch, start=1):
        yield f"watch #{number}", partial(_watch, watch)
    for setting, source in (each for kind in kinds_of(study) for each in kind.inputs(study)):
        yield (
            setting,
            partial(_file, source) if isinstance(source, Path) else partial(_openalex, source),
        )


def _model(study: Study, model: ModelSettings) -> str:
    if model.is_imported:
        return "Its answers come through `citeaudit import`."
    refuse_unhonoured(study, [model])
    check_models(study, [model], study.budget_usd)
    if model.is_function:
        return f"{check_function(study.located(model))} loads. It was not called."
    return f"This {model.provider} model loads." if model.is_offline else probe(model)


def _watch(watch: WatchSettings) -> str:
    try:
        listed = fetch_list(watch).models
    except RequestError as error:
        if error.failure.reason == "model_not_found":
            raise BadInputError(f"{watch.address} has no list of models ({error}).") from None
        raise explained(watch.model_for("its models", "watched"), error.failure) from None
    matching = newest_first(watch, listed)
    found = f"{len(matching)} of {len(listed)} listed models match."
    if not matching:
        return f"{found} It waits for one that does."
    try:
        tried = probe(watch.model_for(matching[0], name_for(matching[0], watch.address, ())))
    except CiteauditError as error:
        raise type(error)(f"{found} The newest, {matching[0]}, fails. {error}") from None
    return f"{found} The newest: {tried}"


def _file(path: Path) -> str:
    try:
        if path.is_dir():
            is_empty = not any(path.iterdir())
        else:
            with path.open("rb") as file:
                is_empty = not file.read(1)
    except OSError as error:
        raise BadInputError(f"Cannot read {path}: {error.strerror}.") from None
    if is_empty:
        raise BadInputError(f"{path} is empty.")
    return f"{path} can be read."


def _openalex(base_url: str) -> str:
    with Connection(base_url) as connection:
        connection.get("works", {"select": "id", "per_page": 1})
    return f"OpenAlex answers at {base_url}."


def _alert_checks(notifier: Notifier, send_test: bool) -> Iterator[Check]:
    for key in filter(notifier.has, ("notify", "digest")):
        yield f"alerts.{key}", partial(_targets, notifier, key, send_test)
    if notifier.has("heartbeat"):
        yield "alerts.heartbeat", partial(_heartbeat, notifier, send_test)


def _targets(notifier: Notifier, key: str, send_test: bool) -> str:
    targets = notifier.targets(key)
    if not send_test:
        return f"Understood, all {len(targets)}. Nothing was sent; --send-test would."
    alert = Alert(audit_id="doctor", kind="test", message="This is a test message.", advice="")
    message = notifier.message(Notice(notice_id="", event="raised", at=None, alerts=(alert,)))
    if failed := [f"#{n} ({t.service})" for n, t in enumerate(targets, 1) if not t.send(message)]:
        raise CiteauditError(f"The test message did not reach {', '.join(failed)}.")
    return f"The test message reached all {len(targets)}."


def _heartbeat(notifier: Notifier, send_test: bool) -> str:
    if not (notifier.heartbeat and send_test):
        return "Understood. It was not pinged; --send-test would."
    if not notifier.heartbeat.ping():
        raise CiteauditError("It did not take the ping.")
    return "It took the ping."
