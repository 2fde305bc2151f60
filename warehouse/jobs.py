"""Batch jobs as the raw store keeps them, so that they outlive the run that sent them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.wire import Usage
from citeaudit.core.records import Record, digest
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit


class JobRow(Record):
    attempt_id: str  # also its id in the job
    call_id: str
    reserved_usd: float
    most: Usage | None = None  # that it can use; format 1 has only the dollars
    settings_index: int


class Job(Record):
    """Written before the job goes out. Its rows take the place of intents."""

    job_id: str
    model_name: str
    at: datetime
    address: str
    protocol: str
    settings_id: str
    settings: tuple[dict[str, Any], ...]  # the distinct requests, without their prompts
    rows: tuple[JobRow, ...]


class JobEvent(Record):
    """The provider has the job, or is known to have done none of it."""

    job_id: str
    at: datetime
    event: Literal["accepted", "dropped"]
    provider_id: str | None = None
    message: str = ""


@dataclass
class OpenJob:
    job: Job
    rows: dict[str, JobRow]  # those with no attempt recorded, by its id
    provider_id: str | None = None  # None while we do not know whether it arrived

    @property
    def model_name(self) -> str:
        return self.job.model_name


def open_jobs(audit: Audit) -> list[OpenJob]:
    jobs = list(audit.records("batch_jobs", Job))
    if not jobs:
        return []
    latest = {event.job_id: event for event in audit.records("batch_events", JobEvent)}
    recorded = {row["attempt_id"] for row in audit.rows("attempts")}
    found = []
    for job in jobs:
        event = latest.get(job.job_id)
        rows = {row.attempt_id: row for row in job.rows if row.attempt_id not in recorded}
        if rows and (event is None or event.event == "accepted"):
            found.append(OpenJob(job, rows, event.provider_id if event else None))
    return found


def refuse_other_settings(out: Sequence[OpenJob], models: Sequence[ModelSettings]) -> None:
    """A job's answers would be credited to settings that did not make them."""
    current = {model.name: (model.address, digest(model.answer_settings())) for model in models}
    for job in (each.job for each in out if each.model_name in current):
        if current[job.model_name] != (job.address, job.settings_id):
            raise BadInputError(
                f"Model '{job.model_name}' has changed since it sent a batch job that is still to "
                "be collected. Undo that, or give the new model another name."
            )
