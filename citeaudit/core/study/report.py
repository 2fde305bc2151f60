"""The `[report]` section."""

from pydantic import Field

from citeaudit.core.study.section import Section


class ReportSettings(Section):
    published_figures: bool = False  # the published studies' figures, beside this audit's
    examples: int = Field(3, ge=0, le=20)  # of each kind
