"""Asks the planned calls that are still open, and records every attempt."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from citeaudit.core.errors import BadInputError
from citeaudit.core.keys import api_key, expanded_headers
from citeaudit.core.prices import IN_TOKENS, price_of
from citeaudit.core.providers.wire import Reply
from citeaudit.core.records import now, seed_from
from citeaudit.core.stages import PlannedCall, Responder, Stage
from citeaudit.core.study.models import ModelSettings
from citeaudit.ingest.batches.caller import BatchCaller
from citeaudit.ingest.calls.budget import Account, Budget
from citeaudit.ingest.calls.caller import Caller
from citeaudit.ingest.calls.ledger import Ledger
from citeaudit.ingest.calls.progress import Progress
from citeaudit.ingest.calls.worklist import Worklist, new_attempt_id
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.bill import Bill
from citeaudit.warehouse.jobs import OpenJob, open_jobs, refuse_other_settings

OnProgress = Callable[[str, Progress], None]
Asking = Callable[[], Awaitable[None]]  # works through one model's calls

LANDING_S = 30  # for which an interrupted run waits for its calls in flight
_NOT_ASKED = Stop(
    reason="not_asked", message="Its batch jobs were collected, and no call was made."
)
_DNS_THREADS = 8  # beside one for each offline model
_TICK_S = 0.25  # between progress reports, and between flushes to the disk


def check_ready(models: Sequence[ModelSettings], budget_usd: float | None = None) -> None:
    """Refuse, before anything is paid for, a model that could not be asked or kept to a budget."""
    for model in (each for each in models if each.is_networked):
        api_key(model)
        expanded_headers(model)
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
    spenders: Collection[str] | None = None,
    token_caps: Mapping[str, float] = {},
    only_open_jobs: bool = False,
    on_progress: OnProgress | None = None,
    interrupt: threading.Event | None = None,
    responders: Mapping[str, Responder] = {},
    run_model: Callable[[Worklist, Asking], Awaitable[None]] = lambda work, asking: asking(),
) -> list[Stop]:
    """Ask these models' open calls; return why any were left open.

    The budget caps the spend of the models named in `spenders`, by default of all the audit's.
    A model with no known price may have a cap of its own in `token_caps`.
    After Ctrl-C, or once `interrupt` is set, no request goes out and those in flight may land.
    `responders` answer for the offline models, and `run_model` can make a task of each model.
    """
    states = audit.call_states()
    out = open_jobs(audit)
    refuse_other_settings(out, models)
    meters = [
        m.model_copy(update={"price": IN_TOKENS}) if m.name in token_caps else m for m in models
    ]
    bill = Bill(audit, meters)
    spent = {name: spend.most_usd for name, spend in bill.by_model.items()}
    capped = set(spenders or spent) - token_caps.keys()
    dollars = Budget(budget_usd, sum(spent.get(name, 0) for name in capped))
    budgets = {name: Budget(cap, spent.get(name, 0)) for name, cap in token_caps.items()}
    accounts = {m.name: Account(m, budgets.get(m.name, dollars), bill) for m in meters}
    with Ledger(audit) as ledger:
        worklists = [
            Worklist(model, own, stages, states, ledger, accounts[model.name])
            for model in models
            if (own := [call for call in calls if call.model_name == model.name])
        ]
        check_ready(
            [w.model for w in worklists if w.queue and w.model.name not in token_caps], budget_usd
        )
        for work in worklists if only_open_jobs else ():
            work.stop = _NOT_ASKED  # a model that has stopped still collects what is paid for

        def ask(work: Worklist) -> Awaitable[None]:
            if respond := responders.get(work.model.name):
                return run_model(work, partial(asyncio.to_thread, _answer_offline, work, respond))
            return run_model(work, _caller(work, out).run)

        awaited = {job.model_name for job in out}
        asking = (ask(work) for work in worklists if work.queue or work.model.name in awaited)
        asyncio.run(_run(asking, worklists, ledger, on_progress, interrupt))
    stops = [stop for stop in (ledger.stop(), *(work.stop for work in worklists)) if stop]
    if not ledger.stop() and any(work.open_count and not work.stop for work in worklists):
        stops.append(Stop(reason="interrupted", message="Interrupted. Run again to resume."))
    return [stop for stop in stops if stop is not _NOT_ASKED]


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


def _caller(work: Worklist, out: list[OpenJob]) -> Caller | BatchCaller:
    own = [job for job in out if job.model_name == work.model.name]
    return BatchCaller(work, own) if own or work.model.batch else Caller(work)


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
            )


def _seed(call: PlannedCall, answers: int) -> int:
    """The same whenever a study is run, which an id made from an attempt's random id is not."""
    if call.item_id in call.derived_from:
        return seed_from(call.model_name, call.prompt_sha256, answers)
    return seed_from(call.call_id, answers)
