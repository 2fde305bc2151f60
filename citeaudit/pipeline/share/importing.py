"""Takes in the answers of a product that has no API, and withdraws those that were mistaken."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from citeaudit.core.assessment import Assessment, assess_reply
from citeaudit.core.attempts import Attempt
from citeaudit.core.call_states import call_states
from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import digest, now
from citeaudit.core.stages import PlannedCall, Prompt
from citeaudit.core.study.file import Study
from citeaudit.core.user_tables import Row, iter_table
from citeaudit.experiments.kinds import stages_of
from citeaudit.pipeline.share.handover import call_label
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.warehouse.audits import Audit, Withdrawal, all_audits
from citeaudit.warehouse.jobs import open_jobs
from citeaudit.warehouse.losses import refuse_damage
from citeaudit.warehouse.raw import RawStore

PASSED_OVER = "passed over, since the call has its answer"
STILL_ANSWERED = "left blank, though the call has an answer"

# A reply that begins with - or = is taken for a formula, and its cell is saved as an error.
_NO_ANSWER = re.compile(
    r"#(NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!|ERROR!|SPILL!)|Err:\d+|TODO|TBD|[-?.…]+", re.IGNORECASE
)
_MOST_NAMED = 5
_OPENING = 200  # characters of a prompt, by which it is known in an answer
_FULL_CELL = 32_767  # characters, after which Excel drops the rest


@dataclass(frozen=True)
class Taken:
    """What became of one row."""

    call: PlannedCall
    outcome: str
    read: Assessment | None = None  # if it gave a new answer


class Import:
    """Changes to the imported answers of the audit that has these calls. `record` makes them."""

    def __init__(self, study: Study, call_ids: Iterable[str], source: str) -> None:
        self.audit = _audit_of(RawStore(study.outputs.raw), set(map(_plain_id, call_ids)), source)
        refuse_damage(self.audit)
        self._source = source
        self._calls = {call.call_id: call for call in self.audit.calls()}
        self._models = self.audit.models() | {model.name: model for model in study.models}
        self._stages = stages_of(stored_experiments(self.audit))
        self._used_ids = self.audit.withdrawn()
        self._standing: defaultdict[str, list[Attempt]] = defaultdict(list)
        for row in self.audit.rows("attempts"):
            if self._models[row["model_name"]].is_imported:
                self._standing[row["call_id"]].append(Attempt(**row))
        self._named: set[str] = set()  # the calls for which the file has had an answer
        self.attempts: list[Attempt] = []
        self.withdrawals: list[Withdrawal] = []

    def take(self, row: Row, *, replaces: bool = False) -> Taken:
        call, text = self._call(row["call_id"]), row["answer"]
        model, standing = self._models[call.model_name], self._standing[call.call_id]
        if fault := _fault_in(row):
            raise BadInputError(f"{self._source}: the answer to call {call.call_id} {fault}")
        if not text:
            return Taken(call, STILL_ANSWERED if standing and replaces else "left blank")
        if _NO_ANSWER.fullmatch(text):
            return Taken(call, "left open, since the cell holds an error or a placeholder")
        is_first = call.call_id not in self._named
        self._named.add(call.call_id)
        if self.holds(row):
            return Taken(call, "imported before")
        replaced = self.withdraw(call.call_id, "replaced") if replaces and is_first else 0
        state = call_states(map(vars, standing))[call.call_id]
        if not state.is_open(model.max_attempts):
            return Taken(call, PASSED_OVER)
        reply = Reply(text, model_version=row.get("model_version") or model.model or None)
        read = assess_reply(reply, self._stages[call.stage], call.item_id)
        standing.append(self._attempt(call, read, state.attempts + 1))
        self.attempts.append(standing[-1])
        outcome = f"invalid ({read.reason})" if read.reason else "valid"
        return Taken(call, outcome + ", in place of an earlier answer" * bool(replaced), read)

    def subject(self, call: PlannedCall) -> str:
        """The question or manuscript that a call is about, or else its whole prompt."""
        prompt = self._prompt(call)
        return _spaced(prompt.given.get("question") or prompt.given.get("query") or prompt.text)

    def doubts(self) -> Iterator[str]:
        """New answers that look like mistakes in pasting."""
        new = {each.attempt_id for each in self.attempts}
        alike: defaultdict[str, list[Attempt]] = defaultdict(list)
        for each in self.attempts:
            opening = _spaced(self._prompt(self._calls[each.call_id]).text)[:_OPENING]
            if opening in _spaced(each.body):
                yield f"The answer to {call_label(each.call_id)} holds its own prompt."
        for each in chain.from_iterable(self._standing.values()):
            if each.outcome == "valid":  # a refusal may well be the same each time
                alike[_spaced(each.body)].append(each)
        for same in alike.values():
            if len(same) > 1 and any(each.attempt_id in new for each in same):
                calls = [self._calls[each.call_id] for each in same]
                if len(set(map(self.subject, calls))) > 1:
                    named = ", ".join(call_label(call.call_id) for call in calls[:_MOST_NAMED])
                    named += ", …" * (len(calls) > _MOST_NAMED)
                    yield f"{len(calls):,} calls on different subjects have one answer: {named}"

    def holds(self, row: Row) -> bool:
        """Whether the row's answer stands, even if a spreadsheet has changed its line ends."""
        standing = self._standing[self._call(row["call_id"]).call_id]
        return any(each.body.split() == row["answer"].split() for each in standing)

    def withdraw(self, call_id: str, note: str) -> int:
        """Returns how many answers the call had."""
        call = self._call(call_id)
        standing, about = self._standing[call.call_id], {"at": now(), "note": note}
        self.withdrawals += [
            Withdrawal(
                attempt_id=each.attempt_id,
                call_id=call.call_id,
                model_name=call.model_name,
                **about,
            )
            for each in standing
        ]
        self._used_ids.update(each.attempt_id for each in standing)
        count = len(standing)
        standing.clear()
        return count

    def notes(self) -> list[str]:
        """On the calls that were planned from the withdrawn answers."""
        withdrawn = {each.attempt_id for each in self.withdrawals}
        later = [call for call in self._calls.values() if withdrawn.intersection(call.derived_from)]
        judging = sum(call.item_id in withdrawn for call in later)
        frozen = len(later) - judging
        return [
            *[f"{judging:,} calls that judged those answers are dropped too."] * bool(judging),
            *[f"{frozen:,} calls were planned from those answers, and stay."] * bool(frozen),
        ]

    def record(self) -> None:
        if not self.attempts and not self.withdrawals:
            return
        withdrawn = {each.attempt_id for each in self.withdrawals}
        for job in open_jobs(self.audit) if withdrawn else ():
            if any(call.item_id in withdrawn for call in self._calls.values()):
                raise BadInputError(
                    f"Batch jobs of '{job.model_name}' are out, and may be judging these answers. "
                    "Collect them with `citeaudit run` first."
                )
        self.audit.store.create()
        self.audit.note_start(is_by_hand=True)
        self.audit.append("withdrawals", *self.withdrawals)
        self.audit.append("attempts", *self.attempts)
        # Again with the new files' sizes, so that the loss of one is noticed.
        self.audit.note_start(is_by_hand=True)

    def _prompt(self, call: PlannedCall) -> Prompt:
        return self._stages[call.stage].prompt(call.item_id)

    def _call(self, written: str) -> PlannedCall:
        if not (call := self._calls.get(_plain_id(written))):
            raise BadInputError(
                f"{self._source}: '{written[:80]}' is no call of audit {self.audit.audit_id}."
            )
        if not self._models[call.model_name].is_imported:
            raise BadInputError(
                f"{self._source}: call {call.call_id} belongs to '{call.model_name}', which "
                'citeaudit asks itself. Answers are imported only for provider = "imported".'
            )
        return call

    def _attempt(self, call: PlannedCall, read: Assessment, sequence: int) -> Attempt:
        attempt_id = digest(call.call_id, read.text.split())
        while attempt_id in self._used_ids:  # a withdrawn answer may be imported again
            attempt_id = digest(attempt_id)
        return Attempt(
            attempt_id=attempt_id,
            call_id=call.call_id,
            model_name=call.model_name,
            sequence=sequence,
            started_at=now(),
            duration_s=0,
            prompt_sha256=call.prompt_sha256,
            protocol="offline",
            settings={"imported_from": Path(self._source).name},
            body=read.text,
            outcome=read.outcome,
            reason=read.reason,
            model_version=read.model_version,
        )


def read_answers(file: Path) -> list[Row]:
    return list(iter_table(file, ["call_id", "answer"], aliases={"response": "answer"}))


def _fault_in(row: Row) -> str | None:
    # Typed without quotes, a list is cut at its commas and ends in another cell.
    is_open = row["answer"].count("[") > row["answer"].count("]")
    if is_open and any(cell.count("]") > cell.count("[") for cell in row.values()):
        return "runs on into the next column. Put it between double quotes."
    if len(row["answer"]) == _FULL_CELL:
        return "fills a spreadsheet's cell, which has cut off the rest. Give it as JSON Lines."
    return None


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _plain_id(written: str) -> str:
    return written.strip().lower().removeprefix("call-")


def _audit_of(store: RawStore, call_ids: set[str], source: str) -> Audit:
    for audit in reversed(all_audits(store)):
        if not call_ids.isdisjoint(row["call_id"] for row in audit.rows("calls")):
            return audit
    raise BadInputError(f"{source} names no planned call. `citeaudit export --prompts` lists them.")
