"""One audit's folder in the raw store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, Literal

from pydantic import RootModel, ValidationError

from citeaudit.core.attempts import Attempt
from citeaudit.core.call_states import CallState, call_states
from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import Record, now
from citeaudit.core.stages import PlannedCall, Stage, call_id
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import S, Section
from citeaudit.warehouse.raw import FORMAT_VERSION, R, RawFolder, RawStore, damaged


class Manifest(Record):
    """What was fixed before the audit's first call."""

    study_name: str
    created_at: datetime
    citeaudit_version: str
    design: dict[str, Any]


class Stop(Record):
    """Why a model, or with no model the whole run, was left unfinished."""

    model_name: str | None = None
    reason: str
    message: str


class RunEvent(Record):
    """A run's start, the end of its calls and lookups, or its publication."""

    event: Literal["started", "collected", "published"]
    at: datetime
    is_complete: bool = False
    stops: tuple[Stop, ...] = ()


class Audit(RawFolder):
    def __init__(self, store: RawStore, audit_id: str) -> None:
        super().__init__(store.path / "audits" / audit_id)
        self.store = store
        self.audit_id = audit_id

    @property
    def exists(self) -> bool:
        return self.is_frozen("manifest")

    def manifest(self) -> Manifest:
        return self.frozen("manifest", Manifest)[0]

    def began_at(self) -> datetime:
        """Known for a damaged audit too, which must not stand in the way of the others."""
        try:
            return self.manifest().created_at
        except CiteauditError:
            return self.first_written_at()

    def settings(self, log: str, section: type[S]) -> list[S]:
        """Each record is read as the format that wrote it. Those of format 1 do not name it."""
        try:
            return [
                section.model_validate(row, context={"format": row.pop("format", 1)})
                for row in self.rows(log)
            ]
        except ValidationError as error:
            raise damaged(self.path / log) from error

    def record_settings(self, log: str, *sections: Section) -> None:
        dumps = (each.model_dump(mode="json") | {"format": FORMAT_VERSION} for each in sections)
        self.append(log, *map(RootModel, dumps))

    def models(self) -> dict[str, ModelSettings]:
        """Each model's latest recorded settings, in the order in which they joined."""
        return {model.name: model for model in self.settings("models", ModelSettings)}

    def frozen_input(self, folder: RawFolder, name: str, kind: type[R]) -> list[R]:
        """What was frozen before the audit began. It is never read or fetched a second time."""
        if self.exists and not folder.is_frozen(name):
            raise CiteauditError(f"{folder.path} lacks {name}.jsonl.gz. Restore it from a backup.")
        return folder.frozen(name, kind)

    def calls(self) -> list[PlannedCall]:
        return list(self.records("calls", PlannedCall))

    def attempts(self) -> Iterator[Attempt]:
        return self.records("attempts", Attempt)

    def call_states(self) -> defaultdict[str, CallState]:
        return call_states(self.rows("attempts"))

    def open_calls(self, models: Iterable[ModelSettings]) -> list[PlannedCall]:
        """The planned calls that a run would still ask of these models."""
        states, limits = self.call_states(), {model.name: model.max_attempts for model in models}
        return [
            PlannedCall(**row)
            for row in self.rows("calls")
            if states[row["call_id"]].is_open(limits.get(row["model_name"], 0))
        ]

    def plan(
        self,
        stage_name: str,
        stage: Stage,
        items: dict[str, tuple[str, ...]],
        model_names: Iterable[str],
    ) -> int:
        """Plan each item for each model, unless it is planned already; return how many are new.

        `items` maps an item's id to the ids of the attempts that it derives from.
        """
        planned = {row["call_id"] for row in self.rows("calls")}
        names = list(model_names)
        calls = []
        for item_id, derived_from in items.items():
            ids = {name: call_id(self.audit_id, stage_name, item_id, name) for name in names}
            if new := [name for name in names if ids[name] not in planned]:
                prompt_sha256 = stage.prompt(item_id).sha256
                calls += [
                    PlannedCall(
                        call_id=ids[name],
                        stage=stage_name,
                        item_id=item_id,
                        model_name=name,
                        prompt_sha256=prompt_sha256,
                        derived_from=derived_from,
                    )
                    for name in new
                ]
        self.append("calls", *calls)
        return len(calls)

    def last_event(self) -> RunEvent:
        events = list(self.records("runs", RunEvent))
        return events[-1] if events else RunEvent(event="started", at=self.manifest().created_at)

    def note_start(self) -> None:
        self.append("runs", RunEvent(event="started", at=now()))

    def note_collected(self, is_complete: bool, stops: Iterable[Stop]) -> None:
        event = RunEvent(event="collected", at=now(), is_complete=is_complete, stops=tuple(stops))
        self.append("runs", event)

    def note_published(self) -> None:
        ending = self.last_event()
        self.append("runs", ending.model_copy(update={"event": "published", "at": now()}))


def all_audits(store: RawStore) -> list[Audit]:
    """Oldest first."""
    audits = (Audit(store, path.name) for path in (store.path / "audits").glob("*"))
    return sorted((audit for audit in audits if audit.exists), key=Audit.began_at)
