"""Whole prompts and answers as two views, which read raw/ for the rows that a query keeps.

At the published sizes the texts would outweigh all the marts, so no build stores them.
"""

import re
import threading
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import TYPE_CHECKING

import orjson
from duckdb import DuckDBPyConnection
from duckdb.func import FunctionNullHandling

from citeaudit.core.study.location import Outputs

if TYPE_CHECKING:
    from citeaudit.core.attempts import Attempt
    from citeaudit.core.stages import Stage

VIEWS = ("prompt_texts", "answer_texts")

_SQL = """
    create temp view prompt_texts as
    select
        calls.*,
        nullif(models.settings ->> 'system', '') as system,
        read_prompt(audit_id, stage, item_id, coalesce(models.settings ->> 'hide', '[]')) as prompt
    from warehouse.marts.fct_calls as calls
    inner join warehouse.marts.dim_models as models using (audit_id, model_name);

    create temp view answer_texts as
    select *, read_answer(audit_id, attempt_id) as text, read_body(audit_id, attempt_id) as body
    from warehouse.marts.fct_attempts;
"""
_ATTEMPT_ID = re.compile(rb'"attempt_id": ?"([^"]+)"')
_AUDITS_IN_MEMORY = 2  # rows come audit by audit


def add_text_views(db: DuckDBPyConnection, outputs: Outputs) -> None:
    """`db` comes from `open_warehouse`. A text that raw/ lacks, as in a bundle, is null."""
    texts, lock = _Texts(outputs.raw), threading.Lock()

    def register(name: str, read: Callable[..., str | None], arguments: int) -> None:
        @wraps(read)  # DuckDB counts its parameters
        def one_at_a_time(*values: str) -> str | None:
            with lock:
                return read(*values)

        may_be_null = FunctionNullHandling.SPECIAL
        db.create_function(name, one_at_a_time, [str] * arguments, str, null_handling=may_be_null)

    register("read_prompt", texts.prompt, 4)
    register("read_answer", texts.answer, 2)
    register("read_body", texts.body, 2)
    db.execute(_SQL)


def names_a_text_view(query: str) -> bool:
    return any(view in query.lower() for view in VIEWS)


class _Texts:
    """Its imports wait for the first text, since most queries ask for none."""

    def __init__(self, raw: Path) -> None:
        self._raw = raw
        self._stages = lru_cache(_AUDITS_IN_MEMORY)(self._load_stages)
        self._places = lru_cache(_AUDITS_IN_MEMORY)(self._find_attempts)

    def prompt(self, audit_id: str, stage: str, item_id: str, hide: str) -> str | None:
        from citeaudit.core.hiding import without

        try:
            shown = without(self._stages(audit_id)[stage], tuple(orjson.loads(hide)))
            return shown.prompt(item_id).text
        except KeyError:  # also where the item is an answer that has since been withdrawn
            return None

    def answer(self, audit_id: str, attempt_id: str) -> str | None:
        from citeaudit.core.assessment import reply_of
        from citeaudit.core.providers.wire import Failure

        if not (attempt := self._attempt(audit_id, attempt_id)):
            return None
        if isinstance(reply := reply_of(attempt), Failure):
            return reply.message
        return reply.text if reply.scores is None else attempt.body

    def body(self, audit_id: str, attempt_id: str) -> str | None:
        attempt = self._attempt(audit_id, attempt_id)
        return attempt.body if attempt else None

    def _attempt(self, audit_id: str, attempt_id: str) -> "Attempt | None":
        from citeaudit.core.attempts import Attempt

        for path, offsets in self._places(audit_id).items():
            if (offset := offsets.get(attempt_id.encode())) is not None:
                with path.open("rb") as file:
                    file.seek(offset)
                    return Attempt.model_validate_json(file.readline())
        return None

    def _load_stages(self, audit_id: str) -> dict[str, "Stage"]:
        from citeaudit.experiments.kinds import stages_of
        from citeaudit.pipeline.studies import stored_experiments
        from citeaudit.warehouse.audits import Audit
        from citeaudit.warehouse.bundles import derived_tables
        from citeaudit.warehouse.raw import RawStore

        audit = Audit(RawStore(self._raw), audit_id)
        has_texts = audit.exists and not derived_tables(audit).exists()
        return stages_of(stored_experiments(audit)) if has_texts else {}

    def _find_attempts(self, audit_id: str) -> dict[Path, dict[bytes, int]]:
        """Where each attempt's line begins."""
        places: dict[Path, dict[bytes, int]] = {}
        for path in (self._raw / "audits" / audit_id / "attempts").glob("*.jsonl"):
            offset, places[path] = 0, {}
            with path.open("rb") as lines:
                for line in lines:
                    if line.endswith(b"\n") and (found := _ATTEMPT_ID.search(line)):
                        places[path][found[1]] = offset
                    offset += len(line)
        return places
