"""Writes an audit's open prompts as files, to be put to a product that has no API."""

import hashlib
from pathlib import Path

import orjson

from citeaudit.core.errors import BadInputError
from citeaudit.core.hiding import without
from citeaudit.core.spreadsheet import write_csv
from citeaudit.core.study.file import Study
from citeaudit.experiments.kinds import design_of, experiments, stages_of
from citeaudit.pipeline.collect.freezing import record_start, refuse_changes
from citeaudit.warehouse.audits import Audit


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
        audit.note_start(is_by_hand=True)

    stages, by_name = stages_of(running), {model.name: model for model in models}
    calls = audit.open_calls(m for m in models if m.is_imported or not imported)
    # A prompt is longer than a spreadsheet's cell may be, so the sheet names a file.
    (folder / "prompts").mkdir(parents=True, exist_ok=True)
    rows = [["call_id", "model_name", "prompt_file", "answer", "model_version"]]
    with (folder / "prompts.jsonl").open("wb") as lines:
        for call in calls:
            model, label = by_name[call.model_name], call_label(call.call_id)
            prompt = without(stages[call.stage], model.hide).prompt(call.item_id)
            text = model.with_system(prompt.text)
            name = f"prompts/{hashlib.sha256(text.encode()).hexdigest()[:16]}.txt"
            (folder / name).write_text(text, "utf-8", newline="")
            record = {"call_id": label, "model_name": call.model_name, "prompt": text}
            lines.write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
            rows.append([label, call.model_name, name, "", ""])
    # Without the byte-order mark, Excel would save the answers in a legacy encoding.
    with sheet.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, rows)
    return len(calls)


def call_label(call_id: str) -> str:
    """With a prefix, so that no spreadsheet takes an id such as 12e34… for a number."""
    return f"call-{call_id}"
