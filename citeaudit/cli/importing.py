"""`citeaudit import` and `citeaudit withdraw`."""

from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from textwrap import shorten
from typing import Any

from citeaudit.cli.terminal import say
from citeaudit.core.errors import BadInputError
from citeaudit.core.study.file import Study
from citeaudit.core.waiting import step
from citeaudit.pipeline.share.handover import call_label
from citeaudit.pipeline.share.importing import (
    PASSED_OVER,
    STILL_ANSWERED,
    Import,
    Taken,
    read_answers,
)
from citeaudit.pipeline.workers.leases import sole_run

_SHOWN = 200  # characters of an invalid answer
_SUBJECT = 100  # characters
_WHOLE, _LINES = 3, 2  # readings shown whole, and lines of each later one
_ADVICE = {
    PASSED_OVER: "With --replace, an answer that differs takes the place of the earlier one.",
    STILL_ANSWERED: "A blank cell withdraws nothing. `citeaudit withdraw` does.",
}


def import_file(study: Study, file: Path, *, is_dry_run: bool, replaces: bool) -> None:
    """A bad row refuses the file before any is recorded."""
    with nullcontext() if is_dry_run else sole_run(study.outputs), step("Reading the answers"):
        rows = read_answers(file)
        changes = Import(study, (row["call_id"] for row in rows), str(file))
        taken = [changes.take(row, replaces=replaces) for row in rows]
        doubts = list(changes.doubts())
        if not is_dry_run:
            changes.record()
    if is_dry_run:
        _show(changes, taken)
    outcomes = Counter(each.outcome for each in taken)
    for outcome, count in sorted(outcomes.items()):
        say(f"{count:,} {outcome}")
    for note in (*changes.notes(), *(_ADVICE[each] for each in outcomes if each in _ADVICE)):
        say(note)
    for doubt in doubts:
        say(f"Check the pasting. {doubt}", "yellow")
    if is_dry_run:
        say("This was a dry run, and nothing was recorded.", "bold")
    elif changes.attempts:
        say(f"`citeaudit run --audit {changes.audit.audit_id}` publishes them.")
    else:
        say("Nothing new was recorded.")


def withdraw_answers(study: Study, call_ids: list[str], file: Path | None, note: str) -> None:
    if bool(call_ids) == bool(file):
        raise BadInputError("Name either the calls, or with --file the file that was imported.")
    rows = read_answers(file) if file else []
    with sole_run(study.outputs):
        named = [*call_ids, *(row["call_id"] for row in rows)]
        changes = Import(study, named, str(file or "The command"))
        wanted = [*call_ids, *(row["call_id"] for row in rows if changes.holds(row))]
        count = sum(changes.withdraw(call_id, note) for call_id in wanted)
        if not count:
            what = f"No answer in {file} is" if file else "None of these calls has an answer"
            raise BadInputError(f"{what} on record, so nothing was withdrawn.")
        changes.record()
    say(f"{count:,} withdrawn. raw/ keeps them, and their calls are open again.")
    for line in changes.notes():
        say(line)
    say(f"Import others. `citeaudit run --audit {changes.audit.audit_id}` publishes the change.")


def _show(changes: Import, taken: list[Taken]) -> None:
    """The first few readings whole, and of the others their start."""
    whole = cut = 0
    for each in (each for each in taken if each.outcome != "left blank"):
        say(f"{call_label(each.call.call_id)}, {each.call.model_name}: {each.outcome}", "bold")
        say(f"  Asked: {shorten(changes.subject(each.call), _SUBJECT, placeholder='…')}")
        if not (read := each.read):
            continue
        lines = _lines(read.answer) if read.outcome == "valid" else [read.text[:_SHOWN]]
        whole += len(lines) > _LINES
        if len(lines) > _LINES and whole > _WHOLE:
            lines = [*(line[:_SHOWN] for line in lines[:_LINES]), f"and {len(lines) - _LINES} more"]
            cut += 1
        for line in lines or ["(nothing)"]:
            say(f"  {' '.join(line.split())}")
    if cut:
        say(f"{cut:,} readings are cut short. To see one whole, try a file with that row alone.")


def _lines(answer: Any) -> list[str]:
    """A line for each record in it, such as a reference, and one for the rest."""
    if isinstance(answer, list | tuple) and any(isinstance(each, dict) for each in answer):
        return [f"{number}. {_words(each)}" for number, each in enumerate(answer, start=1)]
    if isinstance(answer, dict):
        lists = {name: value for name, value in answer.items() if isinstance(value, list | tuple)}
        rest = {name: value for name, value in answer.items() if name not in lists}
        return [line for part in (_words(rest), *lists.values()) for line in _lines(part)]
    return [words] if (words := _words(answer)) else []


def _words(value: Any) -> str:
    if isinstance(value, dict):
        shown = (each for each in value.items() if each[0] != "raw" or "title" not in value)
        return "; ".join(f"{name}: {said}" for name, v in shown if (said := _words(v)))
    if isinstance(value, list | tuple):
        return ", ".join(map(_words, value))
    return "" if value is None else str(value)
