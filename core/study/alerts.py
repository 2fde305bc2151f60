"""The `[alerts]` section."""

from pydantic import Field

from citeaudit.core.study.section import Section


class AlertSettings(Section):
    max_invalid_rate: float = Field(0.05, ge=0, le=1)
