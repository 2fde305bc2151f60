"""The `[analysis]` section."""

from pydantic import Field

from citeaudit.core.study.section import Section


class AnalysisSettings(Section):
    draws: int = Field(5000, ge=100, le=100_000)
    seed: int = Field(0, ge=0)
    margin_pp: float = Field(1.0, gt=0)
