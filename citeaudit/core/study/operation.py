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
    """When an audit begins. An audit is named after its month, so a schedule that fires more often
    finds the month's audit done."""
    timezone: str = "UTC"
    """The time zone of `cron`, such as `Europe/Berlin`."""
    resume_minutes: float = Field(60, ge=1)
    """How often `serve` looks for work that is unfinished or overdue."""
    workers: int = Field(1, ge=1, le=MOST_WORKERS)
    """As `--workers` does for `run`."""
    scheduler: str | None = Field(None, pattern=SCHEDULER_PATTERN)
    """As `--scheduler` does for `run`."""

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
    false_alarm_rate: float = Field(0.025, gt=0, le=0.5)
    """The share of years in which unchanged models may raise any drift alert."""
    audits_per_year: int = Field(12, ge=1, le=366)
    """The audits over which that rate is spread. Raise it if you audit more often."""
    min_change_pp: float = Field(1.0, ge=0, le=100)
    """The smallest change that raises an alert, in percentage points."""
    fresh_per_field: int = Field(0, ge=0, le=2000)
    """Adds to each audit this many pools of recent papers from each of the six fields."""
    fresh_days: int = Field(90, ge=1, le=3650)
    """How many days before the audit those papers may have appeared."""


class AlertSettings(Section):
    max_invalid_rate: float = Field(0.05, ge=0, le=1)
    """An alert is raised if a larger share of a model's first answers are invalid, or of its calls
    got no answer."""
    # Apprise URLs hold tokens, so they are left out of all that is stored or printed.
    notify: Listed[str] = Field((), exclude=True, repr=False, max_length=50)
    """Apprise URLs that are told what needs a person, and later that it is resolved."""
    digest: Listed[str] = Field((), exclude=True, repr=False, max_length=50)
    """Apprise URLs that get one message for each complete audit, with its findings, its cost, and
    the models that joined or left."""
    heartbeat: str | None = Field(None, exclude=True, repr=False)
    """An address that is pinged after every tick and run, as Healthchecks expects. It gets `/start`
    as a scheduled audit begins, and `/fail` while the study has a problem. Give the monitor a grace
    time that is longer than an audit."""
    report_url: BaseUrl | None = None
    """Where you serve `reports/`, so that messages can link into it."""


class ReportSettings(Section):
    published_figures: bool = False
    """Sets the published studies' figures, from `seeds/published_*.csv`, beside yours."""
    examples: int = Field(3, ge=0, le=20)
    """How many cases each sample of evidence shows. With 0, no prompt or answer is quoted."""
