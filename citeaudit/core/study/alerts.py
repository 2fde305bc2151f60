"""The `[alerts]` section."""

from pydantic import Field

from citeaudit.core.study.section import Section
from citeaudit.core.study.values import Listed


class AlertSettings(Section):
    max_invalid_rate: float = Field(0.05, ge=0, le=1)
    # Apprise URLs hold tokens, so they are left out of all that is stored or printed.
    notify: Listed[str] = Field((), exclude=True, repr=False, max_length=50)
