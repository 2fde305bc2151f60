"""One audit's folder in the raw store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from operator import getitem
from typing import Any, Literal

import orjson
from pydantic import RootModel, ValidationError

from citeaudit.core.attempts import Attempt
from citeaudit.core.call_states import CallState, call_states
from citeaudit.core.errors import CiteauditError
from citeaudit.core.hiding import without
from citeaudit.core.records import Record, digest, now
from citeaudit.core.stages import PlannedCall, Stage, call_id
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import S, Section
from citeaudit.warehouse.raw import FORMAT_VERSION, LineTest, R, RawFolder, RawStore, T, damaged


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
    sizes: dict[str, int] | None = None  # of the audit's files, unless they are as last noted
    accepts_loss: bool = False  # what was lost before this may be asked again
    is_by_hand: bool = False  # an export of prompts, an import or a withdrawal, and no run


class Renaming(Record):
    """The segments that were written before it know these models by their old names."""

    names: dict[str, str]
    segments: frozenset[str]


class Withdrawal(Record):
    """An imported answer that counts no longer. Its own record stays as it is."""

    attempt_id: str
    call_id: str
    model_name: str
    at: datetime
    note: str = ""


# A call whose item is an answer, as a judge's is, goes when that answer is withdrawn.
_WITHDRAWN_BY = {"attempts": "attempt_id", "calls": "item_id"}
_NAMING = {"models": "name"} | dict.fromkeys(
    ("calls", "intents", "attempts", "batch_jobs", "withdrawals"), "model_name"
)


class Audit(RawFolder):
    def __init__(self, store: RawStore, audit_id: str) -> None:
        super().__init__(store.path / "audits" / audit_id)
        self.store = store
        self.audit_id = audit_id
        self._unrecorded: list[Renaming] = []

    @property
    def exists(self) -> bool:
        return self.is_frozen("manifest") or bool(self.segments("calls"))

    def manifest(self) -> Manifest:
        for manifest in self.frozen("manifest", Manifest):
            return manifest
        raise damaged(self.path / "manifest.jsonl.gz")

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

    def renamings(self) -> list[Renaming]:
        return [*self.records("renamings", Renaming), *self._unrecorded]

    def rename(self, names: dict[str, str]) -> None:
        """This object reads the new names at once, and any other does after `record_renamings`."""
        segments = frozenset(segment for log in _NAMING for segment in self.segments(log))
        self._unrecorded += [Renaming(names=names, segments=segments)] if names else []

    def record_renamings(self) -> None:
        self.append("renamings", *self._unrecorded)
        self._unrecorded = []

    def _lines(self, segment: str) -> Iterator[bytes]:
        key = _NAMING.get(segment.partition("/")[0])
        later = [each.names for each in self.renamings() if segment in each.segments] if key else []

        def with_new_names(line: bytes) -> bytes:
            row = orjson.loads(line)
            names = {k: renamed(row[k], later) for k in (key, "variant_of") if row.get(k)}
            return orjson.dumps(row | names)

        lines = super()._lines(segment)
        return map(with_new_names, lines) if later else lines

    def withdrawals(self) -> list[Withdrawal]:
        return list(self.records("withdrawals", Withdrawal))

    def withdrawn(self) -> set[str]:
        return {each.attempt_id for each in self.withdrawals()}

    def rows(self, log: str) -> Iterator[dict[str, Any]]:
        """Without what is withdrawn, as are `records`. `rows_in` and `count` leave nothing out."""
        return self._standing(log, super().rows(log), getitem)

    def records(self, log: str, kind: type[R], only: LineTest | None = None) -> Iterator[R]:
        return self._standing(log, super().records(log, kind, only), getattr)

    def _standing(self, log: str, rows: Iterator[T], get: Callable[[Any, str], Any]) -> Iterator[T]:
        if log not in _WITHDRAWN_BY or not (withdrawn := self.withdrawn()):
            return rows
        return (row for row in rows if get(row, _WITHDRAWN_BY[log]) not in withdrawn)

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
        ids, planned = set(), set()
        for row in self.rows("calls"):
            ids.add(row["call_id"])
            planned.add((row["stage"], row["item_id"], row["model_name"]))
        names, calls = list(model_names), []
        shown = {name: without(stage, model.hide) for name, model in self.models().items()}
        for item_id, derived_from in items.items():
            new = [name for name in names if (stage_name, item_id, name) not in planned]
            prompts: dict[int, str] = {}  # most models are shown the same one
            for name in new:
                if id(own := shown.get(name, stage)) not in prompts:
                    prompts[id(own)] = own.prompt(item_id).sha256
                own_id = call_id(self.audit_id, stage_name, item_id, name)
                while own_id in ids:  # a model that was renamed keeps the ids of its old name
                    own_id = digest(own_id)
                calls.append(
                    PlannedCall(
                        call_id=own_id,
                        stage=stage_name,
                        item_id=item_id,
                        model_name=name,
                        prompt_sha256=prompts[id(own)],
                        derived_from=derived_from,
                    )
                )
        self.append("calls", *calls)
        return len(calls)

    def events(self) -> list[RunEvent]:
        return list(self.records("runs", RunEvent))

    def last_event(self) -> RunEvent:
        return (self.events() or [RunEvent(event="started", at=self.manifest().created_at)])[-1]

    def noted_sizes(self) -> dict[str, int]:
        """What its files held when a run last began or ended. Format 1 noted nothing."""
        return next((event.sizes for event in reversed(self.events()) if event.sizes), {})

    def is_complete(self) -> bool:
        """In format 1, a run that left some of the study's models out still called it complete."""
        named = {
            model["name"] for study in list(self.rows("studies"))[-1:] for model in study["models"]
        }
        return self.last_event().is_complete and named <= self.models().keys()

    def note_start(self, *, accepts_loss: bool = False, is_by_hand: bool = False) -> None:
        self._note(event="started", accepts_loss=accepts_loss, is_by_hand=is_by_hand)

    def note_collected(self, is_complete: bool, stops: Iterable[Stop]) -> None:
        self._note(event="collected", is_complete=is_complete, stops=tuple(stops))

    def note_published(self) -> None:
        ending = self.last_event()
        self._note(event="published", is_complete=ending.is_complete, stops=ending.stops)

    def _note(self, **event: Any) -> None:
        sizes, noted = self.sizes("runs"), self.noted_sizes()
        if not event.get("accepts_loss"):  # or a file that shrank during the run would pass
            sizes = noted | {name: max(size, noted.get(name, 0)) for name, size in sizes.items()}
        self.append("runs", RunEvent(at=now(), sizes=None if sizes == noted else sizes, **event))


def renamed(name: str, renamings: Iterable[dict[str, str]]) -> str:
    for names in renamings:
        name = names.get(name, name)
    return name


def all_audits(store: RawStore) -> list[Audit]:
    """Oldest first."""
    audits = (Audit(store, path.name) for path in (store.path / "audits").glob("*"))
    return sorted((audit for audit in audits if audit.exists), key=Audit.began_at)
