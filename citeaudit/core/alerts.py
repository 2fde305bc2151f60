"""Something that needs a person."""

from typing import Annotated

from pydantic import AfterValidator, computed_field

from citeaudit.core.records import Record, digest
from citeaudit.core.user_text import without_controls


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
