"""The `[drift]` section."""

from pydantic import Field

from citeaudit.core.study.section import Section


class DriftSettings(Section):
    # The share of years in which unchanged models may raise any drift alert.
    false_alarm_rate: float = Field(0.025, gt=0, le=0.5)
    audits_per_year: int = Field(12, ge=1, le=366)
    min_change_pp: float = Field(1.0, ge=0, le=100)
    fresh_per_field: int = Field(0, ge=0, le=2000)
    fresh_days: int = Field(90, ge=1, le=3650)
