"""The sections on running a study over time: `[schedule]`, `[drift]`, `[alerts]` and `[report]`."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import Field, field_validator

from citeaudit.core.records import now
from citeaudit.core.study.section import Section, unknown
from citeaudit.core.study.values import BaseUrl, Listed

MOST_WORKERS = 256
SCHEDULER_PATTERN = r"^((tcp|tls)://)?([A-Za-z0-9._-]+|\[[0-9a-fA-F:]+\]):[0-9]{1,5}$"


class ScheduleSettings(Section):
    cron: str = "0 6 1 * *"
    timezone: str = "UTC"
    resume_minutes: float = Field(60, ge=1)
    workers: int = Field(1, ge=1, le=MOST_WORKERS)
    scheduler: str | None = Field(None, pattern=SCHEDULER_PATTERN)

    def last_due(self, at: datetime) -> datetime:
        """The latest scheduled time, in the study's time zone."""
        # Nearly a minute on, because a scheduled run may start just before its time.
        local = (at + timedelta(seconds=59)).astimezone(ZoneInfo(self.timezone))
        return next(CronSim(self.cron, local, reverse=True))

    def next_due(self, after: datetime) -> datetime:
        return next(CronSim(self.cron, after.astimezone(ZoneInfo(self.timezone))))

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        try:
            is_valid = len(cron.split()) == 5 and next(CronSim(cron, now()), None)
        except CronSimError:
            is_valid = False
        if not is_valid:
            raise ValueError("cron takes five fields, such as '0 6 1 * *' for 06:00 on the first")
        return cron

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if name != "UTC" and name not in (zones := available_timezones()):
            raise ValueError(unknown("time zone", name, zones))
        return name


class DriftSettings(Section):
    # The share of years in which unchanged models may raise any drift alert.
    false_alarm_rate: float = Field(0.025, gt=0, le=0.5)
    audits_per_year: int = Field(12, ge=1, le=366)
    min_change_pp: float = Field(1.0, ge=0, le=100)
    fresh_per_field: int = Field(0, ge=0, le=2000)
    fresh_days: int = Field(90, ge=1, le=3650)


class AlertSettings(Section):
    max_invalid_rate: float = Field(0.05, ge=0, le=1)
    # Apprise URLs hold tokens, so they are left out of all that is stored or printed.
    notify: Listed[str] = Field((), exclude=True, repr=False, max_length=50)
    digest: Listed[str] = Field((), exclude=True, repr=False, max_length=50)
    heartbeat: str | None = Field(None, exclude=True, repr=False)
    report_url: BaseUrl | None = None  # where reports/ is served


class ReportSettings(Section):
    published_figures: bool = False  # the published studies' figures, beside this audit's
    examples: int = Field(3, ge=0, le=20)  # of each kind
