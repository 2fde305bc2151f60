"""Audits a product that has no API: its prompts go out as files, and its answers come back."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import orjson

from citeaudit.core.assessment import Assessment, assess_reply
from citeaudit.core.attempts import Attempt
from citeaudit.core.errors import BadInputError
from citeaudit.core.hiding import without
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import digest, now
from citeaudit.core.spreadsheet import write_csv
from citeaudit.core.stages import PlannedCall
from citeaudit.core.study.file import Study
from citeaudit.core.user_tables import Row, iter_table
from citeaudit.experiments.kinds import design_of, experiments, stages_of
from citeaudit.pipeline.collect.freezing import record_start, refuse_changes
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.losses import refuse_damage
from citeaudit.warehouse.raw import RawStore


@dataclass(frozen=True)
class Imported:
    audit_id: str
    outcomes: Counter[str]  # valid, each reason for being invalid, and why rows were passed over


def write_prompts(study: Study, audit: Audit, folder: Path) -> int:
    """Plan the audit without calling anything, and write its open calls. Returns their number.

    If the study has imported models, only their calls are written.
    """
    sheet = folder / "answers.csv"
    if sheet.exists():
        raise BadInputError(f"{sheet} exists, and may hold answers. Name another folder with --to.")
    imported = [model.name for model in study.models if model.is_imported]
    models, design = study.chosen(imported or None), design_of(study)
    renamings = audit.renamings()
    refuse_changes(audit, study, design)
    is_renamed = audit.renamings() != renamings
    audit.store.create()
    running = experiments(study, audit, design)
    for experiment in running:
        experiment.prepare()
    if not audit.exists or is_renamed or any(m.name not in audit.models() for m in study.models):
        record_start(audit, study, design)
    if sum(experiment.plan(list(study.models)) for experiment in running):
        audit.note_start()

    stages, by_name = stages_of(running), {model.name: model for model in models}
    calls = audit.open_calls(m for m in models if m.is_imported or not imported)
    # A prompt is longer than a spreadsheet's cell may be, so the sheet names a file.
    (folder / "prompts").mkdir(parents=True, exist_ok=True)
    rows = [["call_id", "model_name", "prompt_file", "answer", "model_version"]]
    with (folder / "prompts.jsonl").open("wb") as lines:
        for call in calls:
            model, name = by_name[call.model_name], _prompt_file(call)
            prompt = without(stages[call.stage], model.hide).prompt(call.item_id)
            text = model.with_system(prompt.text)
            (folder / name).write_text(text, "utf-8", newline="")
            record = {"call_id": _label(call), "model_name": call.model_name, "prompt": text}
            lines.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            rows.append([_label(call), call.model_name, name, "", ""])
    # Without the byte-order mark, Excel would save the answers in a legacy encoding.
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, rows)
    return len(calls)


def import_answers(study: Study, file: Path) -> Imported:
    """Record a file's answers as attempts. A bad row refuses the file before any is recorded."""
    rows = list(iter_table(file, ["call_id", "answer"], aliases={"response": "answer"}))
    ids = [row["call_id"].lower().removeprefix("call-") for row in rows]
    audit = _audit_of(RawStore(study.outputs.raw), ids, file)
    refuse_damage(audit)
    calls = {call.call_id: call for call in audit.calls()}
    models = audit.models() | {model.name: model for model in study.models}
    stages = stages_of(stored_experiments(audit))
    known, states = {row["attempt_id"] for row in audit.rows("attempts")}, audit.call_states()

    outcomes: Counter[str] = Counter()
    attempts = []
    for call_id, row in zip(ids, rows, strict=True):
        if call_id not in calls:
            raise BadInputError(f"{file}: '{call_id}' is no call of audit {audit.audit_id}.")
        call, state = calls[call_id], states[call_id]
        model = models[call.model_name]
        if not model.is_imported:
            raise BadInputError(
                f"{file}: call {call_id} belongs to '{model.name}', which citeaudit asks itself. "
                'Answers are imported for a model with provider = "imported".'
            )
        if _is_split(row):
            raise BadInputError(
                f"{file}: the answer to call {call_id} runs on into the next column. "
                "Put it between double quotes."
            )
        reply = Reply(row["answer"], model_version=row.get("model_version") or model.model or None)
        if not reply.text:
            outcomes["left blank"] += 1
        elif _attempt_id(call, reply) in known:
            outcomes["imported before"] += 1
        elif not state.is_open(model.max_attempts):
            outcomes["passed over, since the call has its answer"] += 1
        else:
            read = assess_reply(reply, stages[call.stage], call.item_id)
            state.add(read.outcome, read.reason)
            known.add(_attempt_id(call, reply))
            outcomes[f"invalid ({read.reason})" if read.reason else "valid"] += 1
            attempts.append(_attempt(call, reply, read, state.attempts, file))
    if attempts:
        audit.store.create()
        audit.note_start()
        audit.append("attempts", *attempts)
    return Imported(audit.audit_id, outcomes)


def _is_split(row: Row) -> bool:
    """Typed without quotes, a list is cut at its commas and ends in another cell."""
    is_open = row["answer"].count("[") > row["answer"].count("]")
    return is_open and any(cell.count("]") > cell.count("[") for cell in row.values())


def _attempt(
    call: PlannedCall, reply: Reply, read: Assessment, sequence: int, file: Path
) -> Attempt:
    return Attempt(
        attempt_id=_attempt_id(call, reply),
        call_id=call.call_id,
        model_name=call.model_name,
        sequence=sequence,
        started_at=now(),
        duration_s=0,
        prompt_sha256=call.prompt_sha256,
        protocol="offline",
        settings={"imported_from": file.name},
        body=reply.text,
        outcome=read.outcome,
        reason=read.reason,
        model_version=reply.model_version,
    )


def _attempt_id(call: PlannedCall, reply: Reply) -> str:
    """The same for an answer that a spreadsheet has saved again with other line ends."""
    return digest(call.call_id, reply.text.split())


def _audit_of(store: RawStore, call_ids: list[str], file: Path) -> Audit:
    for audit in reversed(all_audits(store)):
        if not {row["call_id"] for row in audit.rows("calls")}.isdisjoint(call_ids):
            return audit
    raise BadInputError(f"{file} names no planned call. `citeaudit export --prompts` lists them.")


def _label(call: PlannedCall) -> str:
    """With a prefix, so that no spreadsheet takes an id such as 12e34… for a number."""
    return f"call-{call.call_id}"


def _prompt_file(call: PlannedCall) -> str:
    return f"prompts/{call.prompt_sha256[:16]}.txt"
