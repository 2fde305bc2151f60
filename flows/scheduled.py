"""The flow that a schedule runs, and the deployments that `serve` makes of it."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from prefect import flow, serve
from prefect.schedules import Cron, Interval
from prefect.types.entrypoint import EntrypointType

from citeaudit.core.environment import environment
from citeaudit.core.errors import ExitCode, in_words
from citeaudit.core.proxies import proxy_variables
from citeaudit.core.records import digest, now
from citeaudit.core.study.file import Study
from citeaudit.flows.telling import alert_on_failure
from citeaudit.pipeline import log
from citeaudit.pipeline.notify import send
from citeaudit.pipeline.options import RunOptions, Workers
from citeaudit.pipeline.state import due_audits, has_work
from citeaudit.pipeline.studies import load_study
from citeaudit.pipeline.workers.leases import sole_run
from citeaudit.warehouse.raw import RawStore


@flow(
    name="citeaudit-schedule",
    on_failure=[alert_on_failure],
    on_crashed=[alert_on_failure],
    retries=0,
    persist_result=False,
)
def tend(study: str, fired: bool = True) -> int:
    """Resume what was cut short, run the month's audit if it is due, and send waiting alerts.

    Args:
        study: The study file or its folder. It is read anew each time.
        fired: False for the frequent runs that only pick up what was missed.
    """
    file, code = Path(study), ExitCode.DONE
    loaded = load_study(file)
    if not has_work(loaded, fired=fired):
        return code

    from citeaudit.flows.audit import collect_open_jobs, run_audit
    from citeaudit.pipeline.publish.additions import publish_deliveries

    with sole_run(loaded.outputs), environment(proxy_variables()):
        send(file)
        publish_deliveries(loaded.outputs)
        due = due_audits(RawStore(loaded.outputs.raw), loaded.schedule, now(), fired=fired)
        collect_open_jobs(file, due)
        workers = Workers(loaded.schedule.workers, loaded.schedule.scheduler)
        for audit_id in due:
            try:
                code = run_audit(file, RunOptions(audit_id, workers=workers)).exit_code
                log.info(f"Audit {audit_id} ended: {code.name.lower().replace('_', ' ')}.")
            except Exception as error:
                if audit_id == due[-1]:
                    raise
                log.info(in_words(error))  # last month's trouble must not cost this month's audit
    return code


def serve_study(study: Study, file: Path) -> None:
    """Block, running the study's two deployments one at a time."""
    schedule = study.schedule
    resuming = Interval(
        timedelta(minutes=schedule.resume_minutes), anchor_date=now() + timedelta(seconds=20)
    )
    deployments: list[Any] = [
        tend.to_deployment(
            f"{name}-{digest(str(file))[:8]}",
            description=study.name,
            schedule=when,
            parameters={"study": str(file), "fired": fired},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for name, when, fired in [
            ("monthly", Cron(schedule.cron, timezone=schedule.timezone), True),
            ("resume", resuming, False),
        ]
    ]
    serve(*deployments, limit=1, print_starting_message=False)
