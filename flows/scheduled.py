"""The flow that a schedule runs, and the deployments that `serve` makes of it."""

from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from prefect import flow, serve
from prefect.schedules import Cron, Interval
from prefect.types.entrypoint import EntrypointType

from citeaudit.core.errors import CiteauditError, ExitCode
from citeaudit.core.records import digest, now
from citeaudit.core.study.file import Study, load_study
from citeaudit.pipeline.due import due_audits
from citeaudit.pipeline.options import RunOptions, Workers
from citeaudit.pipeline.workers.leases import sole_run
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.raw import RawStore


@flow(name="citeaudit-schedule", log_prints=True, persist_result=False)
def tend(study: str, fired: bool = True) -> int:
    """Resume what was cut short, run the month's audit if it is due, and send waiting alerts.

    Args:
        study: The study file or its folder. It is read anew each time.
        fired: False for the frequent runs that only pick up what was missed.
    """
    loaded = load_study(Path(study))
    store = RawStore(loaded.outputs.raw)
    if not due_audits(store, loaded.schedule, now(), fired=fired) and not Outbox(store).waiting():
        return ExitCode.DONE

    from citeaudit.flows.audit import run_audit
    from citeaudit.pipeline.notify import Attendant

    with sole_run(loaded.outputs, print) as scratch:
        attendant = Attendant(loaded, scratch, print)
        attendant.send([])
        code = ExitCode.DONE
        due = due_audits(store, loaded.schedule, now(), fired=fired)
        workers = Workers(loaded.schedule.workers, loaded.schedule.scheduler)
        for audit_id in due:
            run = partial(run_audit, loaded, RunOptions(audit_id, workers=workers), scratch, print)
            try:
                code = attendant.attend(audit_id, run, is_watched=False).exit_code
            except CiteauditError as error:
                if audit_id == due[-1]:
                    raise
                print(error)  # last month's trouble must not cost this month's audit
            print(f"Audit {audit_id} ended: {code.name.lower().replace('_', ' ')}.")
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
