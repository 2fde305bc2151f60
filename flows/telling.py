"""What a run tells Prefect and its operator: logs, artifacts, its last state and its failure."""

import logging
import textwrap
from contextlib import suppress
from pathlib import Path
from typing import Any

from prefect import State, get_client, get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.exceptions import MissingContextError, ObjectNotFound
from prefect.states import Completed, Crashed, Failed

from citeaudit.core.errors import BadInputError, CiteauditError, ExitCode
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline import log
from citeaudit.pipeline.notify.failures import tell_failure, tell_if_killed
from citeaudit.pipeline.outcome import Outcome
from citeaudit.warehouse.reading import open_warehouse


class _RunLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with suppress(MissingContextError):
            get_run_logger().info(record.getMessage())


log.addHandler(_RunLog())


def ending(outcome: Outcome) -> State[Any]:
    alerts = sorted(outcome.alerts, key=lambda alert: alert.kind != "stopped")
    for line in (lines := [f"{alert.message} {alert.advice}" for alert in alerts]):
        get_run_logger().warning(line)
    message = " ".join(lines) or None
    if outcome.exit_code == ExitCode.STOPPED_EARLY:
        return Failed(name="Stopped", message=message, data=outcome)
    name = "PublishedWithAlerts" if outcome.alerts else "Completed"
    return Completed(name=name, message=message, data=outcome)


def alert_on_failure(flow: Any, flow_run: Any, state: State[Any]) -> None:
    """Whoever started a run by hand sees its bad input, and their own Ctrl-C, at once."""
    study, options = Path(flow_run.parameters["study"]), flow_run.parameters.get("options", {})
    if state.data is None:  # the flow's process has died, and this is the one that started it
        if not tell_if_killed(study):
            tell_failure(study, CiteauditError(state.message))
        return
    error = state.result(raise_on_failure=False)
    is_seen = options.get("is_watched") and isinstance(error, BadInputError | KeyboardInterrupt)
    if isinstance(error, BaseException) and not is_seen:
        tell_failure(study, error, options.get("audit_id"))


def close_killed_run(study: Path) -> None:
    """Or Prefect would show it as running for ever."""
    if run_id := tell_if_killed(study):
        with get_client(sync_client=True) as client, suppress(ObjectNotFound):
            client.set_flow_run_state(run_id, Crashed(message="Its process was killed."), True)


def leave_artifacts(outputs: Outputs, outcome: Outcome) -> None:
    lines = [line for line, _ in outcome.lines()]
    # An indented block, in which a model's words are not Markdown.
    block = textwrap.indent("\n\n".join(textwrap.fill(line, 100) for line in lines), "    ")
    heading = f"# Audit {outcome.audit_id}: {outcome.exit_code.name.lower().replace('_', ' ')}"
    create_markdown_artifact(f"{heading}\n\n{block}", key="citeaudit-summary")
    with open_warehouse(outputs.warehouse) as db:
        query = "from fct_quality_checks where audit_id = $1 order by passed, check_name"
        checks = db.sql(query, params=[outcome.audit_id]).to_arrow_table().to_pylist()
    create_table_artifact(checks, key="citeaudit-checks")
