"""Asks the planned calls that are still open, and records every attempt."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain

from citeaudit.core.call_states import Row, committed_usd
from citeaudit.core.errors import BadInputError
from citeaudit.core.keys import api_key
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import now, seed_from
from citeaudit.core.stages import PlannedCall, Responder, Stage
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.batches.caller import BatchCaller
from citeaudit.ingest.batches.jobs import OpenJob, open_jobs, refuse_other_settings
from citeaudit.ingest.calls.budget import Budget
from citeaudit.ingest.calls.caller import Caller
from citeaudit.ingest.calls.ledger import Ledger
from citeaudit.ingest.calls.prices import price_of
from citeaudit.ingest.calls.progress import Progress
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id
from citeaudit.warehouse.audits import Audit, Stop

OnProgress = Callable[[str, Progress], None]
Asking = Callable[[], Awaitable[None]]  # works through one model's calls

LANDING_S = 30  # for which an interrupted run waits for its calls in flight
_DNS_THREADS = 8  # beside one for each offline model
_TICK_S = 0.25  # between progress reports, and between flushes to the disk


def check_ready(models: Sequence[ModelSettings], budget_usd: float | None = None) -> None:
    """Refuse, before anything is paid for, a model that could not be asked or kept to a budget."""
    for model in (each for each in models if not each.is_offline):
        api_key(model)
        if budget_usd is not None and price_of(model) is None:
            raise BadInputError(
                f"Model '{model.name}' has no known price, so the budget cannot be kept. Give it "
                "`price = { input = …, output = … }` in dollars per million tokens (0 if free)."
            )


def spent_usd(audit: Audit, model_names: Collection[str] | None = None) -> float:
    """What these models, by default all, have used of the budget."""

    def own(rows: Iterable[Row]) -> Iterable[Row]:
        return (row for row in rows if model_names is None or row["model_name"] in model_names)

    # A crash can come between the record of a job and that of its intents.
    held = (
        vars(row) | {"model_name": job.model_name}
        for job in open_jobs(audit)
        for row in job.rows.values()
    )
    return committed_usd(own(audit.rows("attempts")), own(chain(audit.rows("intents"), held)))


def collect(
    audit: Audit,
    stages: Mapping[str, Stage],
    calls: Sequence[PlannedCall],
    models: Sequence[ModelSettings],
    *,
    budget_usd: float | None = None,
    spenders: Collection[str] | None = None,
    on_progress: OnProgress | None = None,
    interrupt: threading.Event | None = None,
    responders: Mapping[str, Responder] = {},
    run_model: Callable[[Worklist, Asking], Awaitable[None]] = lambda work, asking: asking(),
) -> list[Stop]:
    """Ask these models' open calls; return why any were left open.

    The budget caps the spend of the models named in `spenders`, by default of all the audit's.
    After Ctrl-C, or once `interrupt` is set, no request goes out and those in flight may land.
    `responders` answer for the offline models, and `run_model` can make a task of each model.
    """
    states = audit.call_states()
    out = open_jobs(audit)
    refuse_other_settings(out, models)
    with Ledger(audit) as ledger:
        worklists = [
            Worklist(model, own, stages, states, ledger)
            for model in models
            if (own := [call for call in calls if call.model_name == model.name])
        ]
        check_ready([w.model for w in worklists if w.queue], budget_usd)
        budget = Budget(budget_usd, 0.0 if budget_usd is None else spent_usd(audit, spenders))

        def ask(work: Worklist) -> Awaitable[None]:
            if respond := responders.get(work.model.name):
                return run_model(work, partial(asyncio.to_thread, _answer_offline, work, respond))
            return run_model(work, _caller(work, budget, out).run)

        awaited = {job.model_name for job in out}
        asking = (ask(work) for work in worklists if work.queue or work.model.name in awaited)
        asyncio.run(_run(asking, worklists, ledger, on_progress, interrupt))
    stops = [stop for stop in (ledger.stop(), *(work.stop for work in worklists)) if stop]
    if not ledger.stop() and any(work.open_count and not work.stop for work in worklists):
        stops.append(Stop(reason="interrupted", message="Interrupted. Run again to resume."))
    return stops


async def _run(
    asking: Iterable[Awaitable[None]],
    worklists: list[Worklist],
    ledger: Ledger,
    on_progress: OnProgress | None,
    interrupt: threading.Event | None,
) -> None:
    def report() -> None:
        if on_progress:
            for work in worklists:
                on_progress(work.model.name, work.progress())

    def is_interrupted() -> bool:
        return not threading.main_thread().is_alive() or bool(interrupt and interrupt.is_set())

    asyncio.get_running_loop().set_default_executor(
        ThreadPoolExecutor(len(worklists) + _DNS_THREADS)
    )
    jobs = list(map(asyncio.ensure_future, asking))
    try:
        while not all(job.done() for job in jobs) and not is_interrupted():
            report()
            ended, _ = await asyncio.wait(jobs, timeout=_TICK_S)
            if any(job.exception() for job in ended):
                ledger.halt.set()
            await asyncio.to_thread(ledger.sync)
    finally:  # Ctrl-C cancels this task alone, and a second one all the others
        ledger.halt.set()
        if in_flight := [job for job in jobs if not job.done()]:
            report()
            await asyncio.wait(in_flight, timeout=LANDING_S)
        report()
    await asyncio.gather(*(job for job in jobs if job.done()))


def _caller(work: Worklist, budget: Budget, out: list[OpenJob]) -> Caller | BatchCaller:
    own = [job for job in out if job.model_name == work.model.name]
    return BatchCaller(work, budget, own) if own or work.model.batch else Caller(work, budget)


def _answer_offline(work: Worklist, respond: Responder) -> None:
    settings = {"model": work.model.model, "options": work.model.options}
    for call in work.queue:
        state = work.states[call.call_id]
        while work.is_open(call) and not work.is_stopped:
            started_at, started = now(), time.monotonic()
            text = respond(work.prompt(call), _seed(call, state.answers))
            work.record(
                call,
                Reply(text, model_version=work.model.model or None),
                attempt_id=new_attempt_id(),
                started_at=started_at,
                duration_s=round(time.monotonic() - started, 4),
                protocol="offline",
                settings=settings,
                body=text,
                cost_usd=0.0,
            )


def _seed(call: PlannedCall, answers: int) -> int:
    """The same whenever a study is run, which an id made from an attempt's random id is not."""
    if call.item_id in call.derived_from:
        return seed_from(call.model_name, call.prompt_sha256, answers)
    return seed_from(call.call_id, answers)
