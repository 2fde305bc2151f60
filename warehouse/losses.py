"""Finds what raw/ has lost, so that it is neither published without nor bought again."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import Any

import duckdb

from citeaudit.core.call_states import call_states
from citeaudit.core.errors import CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.models import ModelSettings
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.bundles import derived_tables
from citeaudit.warehouse.raw import RawStore, damaged
from citeaudit.warehouse.reading import open_warehouse


def refuse_lost_audits(outputs: Outputs) -> None:
    """The warehouse and the reports are then the last copy of those audits."""
    reported = {page.parent.name for page in outputs.reports.glob("[!_]*/index.html")}
    kept = {audit.audit_id for audit in all_audits(RawStore(outputs.raw))}
    if lost := sorted((reported | published_attempts(outputs).keys()) - kept):
        raise CiteauditError(
            f"{outputs.raw} lacks what the warehouse or the reports know of: audit "
            f"{', '.join(lost)}. Restore raw/ from a backup. To go on without, first move "
            "warehouse.duckdb and reports/ out of the study's folder."
        )


def refuse_damage(audit: Audit, *, accepts_loss: bool = False, is_quick: bool = False) -> None:
    """A quick look compares only the sizes of the files, and reads no attempt."""
    audit.manifest()
    for log in ("studies", "models"):
        if not audit.count(log):
            raise damaged(audit.path / log)
    if not accepts_loss and not derived_tables(audit).exists():
        for loss in _losses(audit, is_quick):
            raise CiteauditError(
                f"Audit {audit.audit_id} is damaged: {loss}. Restore {audit.path} from a backup. "
                f"If there is none, `citeaudit run --audit {audit.audit_id} --accept-loss` pays "
                "again for the answers that are lost."
            )


def published_attempts(outputs: Outputs) -> dict[str, int]:
    """How many the warehouse has of each audit. It has none if it cannot be read."""
    with suppress(CiteauditError, duckdb.Error), open_warehouse(outputs.warehouse) as db:
        joined = "dim_audits left join fct_attempts using (audit_id)"
        return dict(
            db.execute(f"select audit_id, count(attempt_id) from {joined} group by all").fetchall()
        )
    return {}


def _losses(audit: Audit, is_quick: bool) -> Iterator[str]:
    sizes, noted, events = audit.sizes("runs"), audit.noted_sizes(), audit.events()
    for name, size in noted.items():
        if name not in sizes:
            yield f"{name} is missing"
        elif sizes[name] < size:
            yield f"{name} has {sizes[name]:,} of its {size:,} bytes"
    if is_quick:
        return
    if sizes.keys() - noted.keys():  # a killed run wrote them, or one of format 1
        yield from _contradictions(audit, noted)
    since_publication = list(takewhile(lambda each: each.event != "published", reversed(events)))
    if not any(each.accepts_loss for each in since_publication):
        published = published_attempts(Outputs(audit.store.path.parent)).get(audit.audit_id, 0)
        if (kept := audit.count("attempts")) < published:
            yield f"attempts/ has {kept:,} of the {published:,} records that were published"


def _contradictions(audit: Audit, noted: dict[str, int]) -> Iterator[str]:
    """What the records say of each other, in the segments whose sizes were never noted."""

    def unnoted(log: str) -> list[str]:
        return [segment for segment in audit.segments(log) if segment not in noted]

    # A run may be writing. Intents are read first and calls last, so nothing seems to be missing.
    intents = [list(audit.rows_in(segment)) for segment in unnoted("intents")]
    asked, accounted = {row["call_id"] for sent in intents for row in sent}, set()

    def attempts() -> Iterator[dict[str, Any]]:
        for segment in audit.segments("attempts"):
            for row in audit.rows_in(segment):
                accounted.add(row["attempt_id"])
                if segment not in noted:
                    asked.add(row["call_id"])
                yield row

    states, limits, waiting = call_states(attempts()), _limits_if_complete(audit, noted), 0
    for row in audit.rows_in(*audit.segments("calls")):
        asked.discard(row["call_id"])
        waiting += states[row["call_id"]].is_open(limits.get(row["model_name"], 0))
    if asked:
        yield f"calls/ lacks {len(asked):,} calls that were asked"
    heard_of = {row["job_id"] for row in audit.rows_in(*unnoted("batch_events"))}
    jobs = list(audit.rows("batch_jobs"))
    if unknown := heard_of - {job["job_id"] for job in jobs}:
        yield f"batch_jobs/ lacks {len(unknown):,} jobs that were sent"

    accounted |= {row["attempt_id"] for job in jobs for row in job["rows"]}
    in_flight: defaultdict[str, int] = defaultdict(int)  # the most that a kill can leave unrecorded
    for model in audit.settings("models", ModelSettings):
        in_flight[model.name] = max(in_flight[model.name], model.concurrency)
    for sent in intents:
        for name, count in Counter(
            r["model_name"] for r in sent if r["attempt_id"] not in accounted
        ).items():
            if count > in_flight[name]:
                yield f"attempts/ lacks the replies to {count:,} requests of '{name}'"
    if waiting:
        yield f"it was complete, but attempts/ lacks the answers to {waiting:,} calls"


def _limits_if_complete(audit: Audit, noted: dict[str, int]) -> dict[str, int]:
    """Each model's `max_attempts`, if a run of format 1 said that no call was left to ask."""
    # Calls that `export --prompts` planned after the last run do not belie its verdict.
    last_run = max((name.partition("/")[2] for name in audit.segments("runs")), default="")
    is_as_run = all(name.partition("/")[2] < last_run for name in audit.segments("calls"))
    if noted or not is_as_run or not audit.last_event().is_complete:
        return {}
    named = {model["name"] for model in list(audit.rows("studies"))[-1]["models"]}
    return {name: model.max_attempts for name, model in audit.models().items() if name in named}
