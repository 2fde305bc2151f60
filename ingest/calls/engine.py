"""Asks the planned calls that are still open, and records every attempt."""

import asyncio
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from citeaudit.core.assessment import assess_reply
from citeaudit.core.call_states import call_states, committed_usd
from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import now, seed_from
from citeaudit.core.stages import PlannedCall, Prompt, Stage
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.batches.caller import BatchCaller
from citeaudit.ingest.batches.jobs import OpenJob, open_jobs, refuse_other_settings
from citeaudit.ingest.calls.budget import Budget
from citeaudit.ingest.calls.caller import Caller
from citeaudit.ingest.calls.keys import api_key
from citeaudit.ingest.calls.ledger import Ledger
from citeaudit.ingest.calls.prices import price_of
from citeaudit.ingest.calls.progress import Progress
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id
from citeaudit.warehouse.audits import Audit, Stop

OnProgress = Callable[[str, Progress], None]

_TICK_S = 0.25  # between progress reports, and between flushes to the disk


def check_ready(models: Sequence[ModelSettings], budget_usd: float | None = None) -> None:
    """Refuse, before anything is paid for, a model that could not be asked or kept to a budget."""
    for model in models:
        if model.is_offline:
            _responder(model)
            continue
        api_key(model)
        if budget_usd is not None and price_of(model) is None:
            raise BadInputError(
                f"Model '{model.name}' has no known price, so the budget cannot be kept. Give it "
                "`price = { input = …, output = … }` in dollars per million tokens (0 if free)."
            )


def collect(
    audit: Audit,
    stages: Mapping[str, Stage],
    calls: Sequence[PlannedCall],
    models: Sequence[ModelSettings],
    *,
    budget_usd: float | None = None,
    on_progress: OnProgress | None = None,
    interrupt: threading.Event | None = None,
) -> list[Stop]:
    """Ask these models' open calls; return why any were left open.

    Ctrl-C reaches only the main thread. From another, set `interrupt`: no further request goes
    out, and those in flight are recorded.
    """
    states = call_states(audit.rows("attempts"))
    out = open_jobs(audit)
    refuse_other_settings(out, models)
    with Ledger(audit) as ledger:
        worklists = [
            Worklist(model, own, stages, states, ledger)
            for model in models
            if (own := [call for call in calls if call.model_name == model.name])
        ]
        check_ready([w.model for w in worklists if w.queue and not w.model.is_offline], budget_usd)
        spent = 0.0
        if budget_usd is not None:
            # A crash can come between the record of a job and that of its intents.
            held = (vars(row) for job in out for row in job.rows.values())
            spent = committed_usd(audit.rows("attempts"), chain(audit.rows("intents"), held))
        budget = Budget(budget_usd, spent)
        asyncio.run(_run(worklists, out, ledger, budget, on_progress, interrupt))
    stops = [stop for stop in (ledger.stop(), *(work.stop for work in worklists)) if stop]
    if not ledger.stop() and any(work.open_count and not work.stop for work in worklists):
        stops.append(Stop(reason="interrupted", message="Interrupted. Run again to resume."))
    return stops


async def _run(
    worklists: list[Worklist],
    out: list[OpenJob],
    ledger: Ledger,
    budget: Budget,
    on_progress: OnProgress | None,
    interrupt: threading.Event | None,
) -> None:
    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(len(worklists) + 1) as threads:
        jobs = [
            loop.run_in_executor(threads, _answer_offline, work)
            if work.model.is_offline
            else asyncio.ensure_future(_caller(work, budget, out).run())
            for work in worklists
            if work.queue or any(job.model_name == work.model.name for job in out)
        ]
        try:
            while True:
                is_over = all(job.done() for job in jobs)
                if on_progress:
                    for work in worklists:
                        on_progress(work.model.name, work.progress())
                if is_over:
                    break
                await asyncio.wait(jobs, timeout=_TICK_S)
                has_failed = any(job.done() and job.exception() for job in jobs)
                is_abandoned = not threading.main_thread().is_alive()
                if has_failed or is_abandoned or (interrupt and interrupt.is_set()):
                    ledger.halt.set()
                await loop.run_in_executor(threads, ledger.sync)
        finally:
            ledger.halt.set()
    await asyncio.gather(*jobs)


def _caller(work: Worklist, budget: Budget, out: list[OpenJob]) -> Caller | BatchCaller:
    own = [job for job in out if job.model_name == work.model.name]
    return BatchCaller(work, budget, own) if own or work.model.batch else Caller(work, budget)


def _answer_offline(work: Worklist) -> None:
    respond = _responder(work.model)
    settings = {"model": work.model.model, "options": work.model.options}
    for call in work.queue:
        state = work.states[call.call_id]
        while work.is_open(call) and not work.is_stopped:
            started_at, started = now(), time.monotonic()
            text = respond(work.prompt(call), seed_from(call.call_id, state.answers))
            reply = Reply(text, model_version=work.model.model or None)
            work.record(
                call,
                assess_reply(reply, work.stages[call.stage], call.item_id),
                attempt_id=new_attempt_id(),
                started_at=started_at,
                duration_s=round(time.monotonic() - started, 4),
                protocol="offline",
                settings=settings,
                body=text,
                cost_usd=0.0,
            )


def _responder(model: ModelSettings) -> Callable[[Prompt, int], str]:
    from citeaudit.ingest.offline import responder  # slow to import, and often not needed

    return responder(model)
