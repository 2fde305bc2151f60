"""Reads an audit's calls and attempts anew, into files of rows. Several processes can share it."""

import re
import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from citeaudit.core.assessment import assess
from citeaudit.core.attempts import Attempt
from citeaudit.core.hiding import without
from citeaudit.core.stages import PlannedCall, Stage
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.tables import write_rows

MAX_ANSWER_TEXT = 2000

_ITEM_ID, _CALL_ID = re.compile(rb'"item_id":"([^"]*)'), re.compile(rb'"call_id":"(\w+)"')


class Share(NamedTuple):
    """Some of the items, with all their calls, so that no prompt is rendered twice."""

    folder: Path
    number: int = 0
    of: int = 1

    def file(self, table: str) -> Path:
        return self.folder / f"{table}-{self.number}.jsonl"

    def has_call(self, line: bytes) -> bool:
        item = _ITEM_ID.search(line)
        return zlib.crc32(item[1] if item else b"") % self.of == self.number


class _Item(NamedTuple):
    """What all calls that show one item have in common."""

    stage: Stage
    item_id: str
    sha256: str
    characters: int


def write_share(audit: Audit, stages: Mapping[str, Stage], share: Share) -> Share:
    items: dict[str, _Item] = {}
    sources: list[dict[str, Any]] = []
    write_rows(share.file("calls"), _calls(audit, stages, share, items))
    write_rows(share.file("attempts"), _attempts(audit, items, sources))
    write_rows(share.file("sources"), sources)
    return share


def _calls(
    audit: Audit, stages: Mapping[str, Stage], share: Share, items: dict[str, _Item]
) -> Iterator[dict[str, Any]]:
    """Also notes each call's item in `items`."""

    @cache
    def rendered(name: str, item_id: str, hidden: tuple[str, ...]) -> _Item:
        stage = without(stages[name], hidden)
        prompt = stage.prompt(item_id)
        return _Item(stage, item_id, prompt.sha256, len(prompt.text))

    hidden = {name: model.hide for name, model in audit.models().items()}
    for call in audit.records("calls", PlannedCall, share.has_call):
        item = items[call.call_id] = rendered(call.stage, call.item_id, hidden[call.model_name])
        yield vars(call) | {"rendered_sha256": item.sha256, "prompt_characters": item.characters}


def _attempts(
    audit: Audit, items: Mapping[str, _Item], sources: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Also adds each reply's sources to `sources`."""

    def may_be_ours(line: bytes) -> bool:
        call_id = _CALL_ID.search(line)
        return not call_id or call_id[1].decode() in items

    for attempt in audit.records("attempts", Attempt, may_be_ours):
        if not (item := items.get(attempt.call_id)):
            continue
        assessment = assess(attempt, item.stage, item.item_id, item.characters)
        is_valid = assessment.outcome == "valid"
        for position, source in enumerate(assessment.sources, start=1):
            sources.append(vars(source) | {"attempt_id": attempt.attempt_id, "position": position})
        yield {
            "attempt_id": attempt.attempt_id,
            "call_id": attempt.call_id,
            "model_name": attempt.model_name,
            "sequence": attempt.sequence,
            "started_at": attempt.started_at,
            "duration_s": attempt.duration_s,
            "http_status": attempt.http_status,
            "outcome": assessment.outcome,
            "reason": assessment.reason,
            "answer": assessment.answer,
            "answer_text": None if is_valid else assessment.text[:MAX_ANSWER_TEXT],
            "model_version": assessment.model_version,
            "input_tokens": assessment.input_tokens,
            "output_tokens": assessment.output_tokens,
            "cached_tokens": assessment.cached_tokens,
            "reasoning_tokens": assessment.reasoning_tokens,
            "stated_cost_usd": assessment.stated_usd,
            "web_searches": assessment.web_searches,
        }
