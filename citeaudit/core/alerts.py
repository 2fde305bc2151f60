"""Something that needs a person."""

from pydantic import computed_field

from citeaudit.core.records import Record, digest


class Alert(Record):
    audit_id: str
    kind: str
    model_name: str = "all"
    subject: str = ""  # tells apart two alerts of one kind about one model
    message: str
    advice: str
    example_call_ids: tuple[str, ...] = ()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def alert_id(self) -> str:
        """Leaves out the figures, which move as an audit is resumed."""
        return digest(self.audit_id, self.kind, self.model_name, self.subject)
