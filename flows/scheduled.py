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
from citeaudit.pipeline.health import beat
from citeaudit.pipeline.notify.alerting import end_failures, tell
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.options import RunOptions, Workers
from citeaudit.pipeline.publish.alert_marts import publish_alert_marts
from citeaudit.pipeline.schedule import due_audits, has_work, missed_alerts
from citeaudit.pipeline.state import with_open_jobs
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
    file = Path(study)
    with environment(proxy_variables()):
        loaded = load_study(file)
        code = _work(loaded, file, fired) if has_work(loaded, file, now(), fired=fired) else 0
        beat(file)
    return code


def _work(study: Study, file: Path, fired: bool) -> ExitCode:
    from citeaudit.flows.audit import collect_open_jobs, run_audit

    code, workers = ExitCode.DONE, Workers(study.schedule.workers, study.schedule.scheduler)
    with sole_run(study.outputs):
        if due := due_audits(study, now(), fired=fired):
            Notifier(file).ping("start")
            for alert in (missed := missed_alerts(study, now())):
                log.info(f"Alert: {alert.in_words(study.folder)}")
            tell(file, missed)
        elif with_open_jobs(RawStore(study.outputs.raw)):  # collecting them may be what failed
            Notifier(file).deliver()
        else:
            end_failures(file)
        publish_alert_marts(study.outputs)
        collect_open_jobs(file, due)
        for audit_id in due:
            try:
                outcome = run_audit(file, RunOptions(audit_id, workers=workers))
            except Exception as error:
                if audit_id == due[-1]:
                    raise
                log.info(in_words(error))  # last month's trouble must not cost this month's audit
                continue
            code = outcome.exit_code
            log.info("\n".join(line for line, _ in outcome.lines()))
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
