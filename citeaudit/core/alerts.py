"""Something that needs a person."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, computed_field

from citeaudit.core.records import Record, digest
from citeaudit.core.user_text import without_controls

_SEVERITIES = {
    **dict.fromkeys(["failed", "stopped", "not_rebuilt", "whole_prompts"], "critical"),
    **dict.fromkeys(["model_retired", "batch_pending", "digest", "test"], "info"),
}


class Alert(Record):
    audit_id: str
    kind: str
    model_name: str = "all"
    subject: str = ""  # tells apart two alerts of one kind about one model
    message: Annotated[str, AfterValidator(without_controls)]  # it may quote a server
    advice: str
    example_call_ids: tuple[str, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def alert_id(self) -> str:
        """Leaves out the figures, which move as an audit is resumed."""
        return digest(self.audit_id, self.kind, self.model_name, self.subject)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def severity(self) -> str:
        """`critical` if numbers are missing or unfit for use, and `info` if nobody need act."""
        is_waiting = (self.kind, self.subject) == ("stopped", "batch_pending")
        return _SEVERITIES.get(self.subject if is_waiting else self.kind, "warning")

    @property
    def can_end(self) -> bool:
        """Some alerts tell of a moment, and not of something that is wrong until it is mended."""
        return self.severity != "info" and self.kind not in ("killed", "missed")

    def in_words(self, study: Path) -> str:
        return naming_study(f"{self.message} {self.advice}", study)


class Message(NamedTuple):
    title: str
    body: str
    type: str  # Apprise's: info, success, warning or failure
    fields: dict[str, Any]  # a JSON webhook gets these beside the text


def naming_study(text: str, study: Path) -> str:
    """Makes the commands in a text ready to paste. The marts and reports hold no user's path."""
    path = shlex.quote(str(study))
    return re.sub(r"(`citeaudit \w+)( STUDY)?", lambda found: f"{found[1]} {path}", text)
