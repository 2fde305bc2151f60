"""Plays an operator at random against a provider that keeps its own bill."""

import hashlib
import io
import json
import multiprocessing
import os
import random
import signal
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress
from datetime import datetime
from functools import cache
from unittest.mock import patch

from citeaudit.cli.status import show_status
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.pipeline.state import State, current_audit, state_of, with_open_jobs
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.raw import RawStore
from tests.harness import collect
from tests.standins.billing import CALLS, KEY, Billing, write_paid_study
from tests.standins.provider import DROP, STALL, in_turn

_NAMES = ["a", "b", "c", "d", "e"]
_ROUNDING_USD = 1e-9
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        __name__,
        "citeaudit.pipeline.collect.collecting",
        "citeaudit.experiments.selection.experiment",
    ]
)


def play(folder, seed, steps=20):
    """Raises AssertionError, with the steps taken, at the first promise that is broken."""
    with Billing() as provider, patch.dict(os.environ, KEY), redirect_stderr(io.StringIO()):
        operator = Operator(folder, provider, random.Random(seed))
        for _ in range(steps):
            try:
                operator.take_a_step()
                operator.check()
            except AssertionError as broken:
                raise AssertionError(f"seed {seed}, after {operator.steps}: {broken}") from broken
    return operator.seen


def run_in(month, folder, options):
    """What `citeaudit run` does, less the build."""
    os.environ.update(KEY)
    with patch("citeaudit.pipeline.state.datetime") as clock, redirect_stderr(io.StringIO()):
        clock.now.return_value = datetime(2027 + month // 12, month % 12 + 1, 1)
        store = RawStore(folder / "raw")
        for other in with_open_jobs(store, [current_audit(store, options["audit_id"]).audit_id]):
            if state_of(Audit(store, other)) != State.DAMAGED:
                collect(folder, audit_id=other, only_open_jobs=True).audit.note_published()
        collect(folder, **options).audit.note_published()


class Operator:
    def __init__(self, folder, provider, draw):
        self.folder, self.provider, self.draw = folder, provider, draw
        self.store = RawStore(folder / "raw")
        self.month, self.budget_usd = 0, None
        self.names = {}  # of the study's models, to what the provider calls them
        self.prices = {}  # by what the provider calls them
        self.steps, self.seen = [], Counter()
        self.backup = None  # the path and the bytes of the one file that is damaged
        self.answered = set()  # audit, model and prompt
        self.recorded_prices = {}  # by audit and model
        self.given = {}  # by audit: its --budget, and the study's budget at the time
        self.owed = {}  # by audit: the models that its last run had to ask
        self.add_a_model()

    def take_a_step(self):
        edits = [self.rename, self.reprice, self.add_a_model, self.drop_a_model, self.change_budget]
        runs = [self.run, self.run, self.run_some, self.run_with_a_budget, self.kill, self.time_out]
        others = [
            self.turn_the_month,
            self.hold_batches,
            self.restore if self.backup else self.damage,
        ]
        step = self.draw.choice([*edits, *runs, *runs, *others, others[-1]])
        step = self.restore if self.backup and self.draw.random() < 0.25 else step
        self.steps.append(step.__name__)
        step()
        self._write_study()

    def rename(self):
        if free := [name for name in _NAMES if name not in self.names]:
            self.names[self.draw.choice(free)] = self.names.pop(
                self.draw.choice(sorted(self.names))
            )

    def reprice(self):
        self._price(self.draw.choice(sorted(self.names.values())))

    def add_a_model(self):
        unused = [m for m in ("m1", "m2", "m3", "batch1", "batch2") if m not in self.names.values()]
        if len(self.names) < 3:
            name = self.draw.choice([name for name in _NAMES if name not in self.names])
            self.names[name] = self.draw.choice(unused)
            self._price(self.names[name])
        self._write_study()

    def drop_a_model(self):
        if len(self.names) > 1:
            del self.names[self.draw.choice(sorted(self.names))]

    def change_budget(self):
        self.budget_usd = self.draw.choice([None, None, 0.3, 1, 5])

    def turn_the_month(self):
        self.month += 1

    def hold_batches(self):
        self.provider.is_holding = not self.provider.is_holding

    def damage(self):
        """Not a killed run's files, in which a small loss looks like the calls in flight."""
        files = [
            audit.path / name for audit in all_audits(self.store) for name in audit.noted_sizes()
        ]
        files += self.store.path.glob("audits/*/runs/*")
        if files:
            path = self.draw.choice(files)
            self.backup = path, path.read_bytes()
            path.write_bytes(self.backup[1][: self.draw.randrange(len(self.backup[1]))])
            if self.draw.random() < 0.4:
                path.unlink()

    def restore(self):
        self.backup[0].write_bytes(self.backup[1])
        self.backup = None

    def run_some(self):
        self.run(model_names=[self.draw.choice(sorted(self.names))])

    def run_with_a_budget(self):
        self.run(budget_usd=self.draw.choice([0.1, 0.5, 1.5, 5]))

    def time_out(self):
        self._find_work()
        faults = [STALL, DROP, DROP, *[None] * CALLS]
        self.provider.trouble = in_turn(*self.draw.sample(faults, len(faults)))
        self._write_study(timeout_s=0.3)
        self.run()

    def kill(self):
        def in_a_process(*arguments):
            process = _PROCESSES.Process(target=_quietly, args=arguments)
            left = self.draw.randint(1, CALLS // 2)

            def kill_in_time(_):
                nonlocal left
                if not (left := left - 1):
                    os.kill(process.pid, signal.SIGKILL)

            self.provider.trouble = kill_in_time
            process.start()
            process.join()
            self.seen["killed"] += process.exitcode == -signal.SIGKILL
            assert process.exitcode in (0, -signal.SIGKILL)

        self._find_work()
        self.run(in_a_process)

    def _find_work(self):
        self.month += all(state_of(a) == State.COMPLETE for a in all_audits(self.store)[-1:])

    def run(self, runner=run_in, **options):
        """As the schedule does, it sometimes begins the month's audit while the last is open."""
        audits, monthly = (
            all_audits(self.store),
            f"{2027 + self.month // 12}-{self.month % 12 + 1:02}",
        )
        is_open = audits and state_of(audits[-1]) != State.COMPLETE
        named = monthly if self.draw.random() < 0.3 else None
        audit = Audit(self.store, named or (audits[-1].audit_id if is_open else monthly))
        self.provider.period, before = audit.audit_id, len(self.provider.charges)
        starts = _starts(audit)
        try:
            runner(self.month, self.folder, options | {"audit_id": named})
        except BadInputError:
            self.seen["refused a name that the audit has"] += 1
        except CiteauditError:
            assert self.backup, "an audit that is whole was refused"
            self.seen["refused damage"] += 1
        self.provider.trouble = lambda _: None
        if _starts(audit) > starts:
            self._note_settings(audit.audit_id, options)
        self._check_purchases(audit, self.provider.charges[before:])

    def check(self):
        for audit in all_audits(self.store):
            with redirect_stdout(io.StringIO()) as printed:
                show_status(self.folder / "study.toml", audit.audit_id, as_json=True)
            status = json.loads(printed.getvalue())
            if status["state"] == "damaged":
                assert self.backup, status["problems"]
                assert audit.path in self.backup[0].parents
                assert any(audit.audit_id in note for note in status["problems"])
                continue
            self._check_figures(audit, status)
            self._note_answers(audit)
            if status["is_complete"]:
                self.seen["complete"] += 1
                answers = Counter(
                    model for name, model, _ in self.answered if name == audit.audit_id
                )
                assert all(answers[model] == CALLS for model in self.owed[audit.audit_id])

    def _check_figures(self, audit, status):
        prices = dict(self.recorded_prices.get(audit.audit_id, {}))
        if audit.audit_id == all_audits(self.store)[-1].audit_id:
            prices |= {model: self.prices[model] for model in self.names.values()}
        bill, models = self.provider.bill(prices.get, audit.audit_id), audit.models()
        for row in status["models"]:
            billed = bill.pop(models[row["model_name"]].model, 0)
            assert (
                row["cost_usd"] - _ROUNDING_USD <= billed <= row["cost_at_most_usd"] + _ROUNDING_USD
            )
            self.seen["unsure"] += row["unsure_requests"] > 0
        assert not bill, "a model that was paid for has left the status"

    def _check_purchases(self, audit, charges):
        self.seen["requests"] += len(charges)
        again = {(c.period, c.model, c.prompt) for c in charges} & self.answered
        assert not again, "an answered prompt was sent again"
        rows = Counter((c.period, c.model, c.prompt) for c in self.provider.charges if c.share < 1)
        assert max(rows.values(), default=1) == 1, "a batch row was sent again"
        if charges:
            spent = self.provider.bill(
                self.recorded_prices[audit.audit_id].get, audit.audit_id
            ).total()
            assert spent <= self._cap(audit.audit_id) + _ROUNDING_USD, "the cap was passed"

    def _cap(self, audit_id):
        if audit_id in self.given:
            return self.given[audit_id][0]
        if self.budget_usd is not None:
            return self.budget_usd
        longest = max(len(charge.prompt.encode()) for charge in self.provider.charges) / 4 + 1
        prices = (self.prices[model] for model in self.names.values())
        return (
            2 * CALLS * sum(longest * each["input"] + 50 * each["output"] for each in prices) / 1e6
        )

    def _note_settings(self, audit_id, options):
        self.owed[audit_id] = list(self.names.values())
        self.recorded_prices.setdefault(audit_id, {}).update(
            (m, self.prices[m]) for m in self.owed[audit_id]
        )
        if "budget_usd" in options:
            self.given[audit_id] = options["budget_usd"], self.budget_usd
        elif audit_id in self.given and self.budget_usd not in (None, self.given[audit_id][1]):
            del self.given[audit_id]

    def _note_answers(self, audit):
        """A prompt is answered once its reply is on the disk. It stays so if the file is lost."""
        prompts = {_sha256(each.prompt): each.prompt for each in self.provider.charges}
        for attempt in (each for each in audit.attempts() if each.outcome != "failed"):
            self.answered.add(
                (audit.audit_id, attempt.model_version, prompts[attempt.prompt_sha256])
            )

    def _price(self, model):
        self.prices[model] = {
            "input": self.draw.choice([1, 10, 20]),
            "output": self.draw.choice([4, 40]),
        }

    def _write_study(self, **settings):
        models = (
            self.provider.entry(
                name, model, price=self.prices[model], batch="batch" in model, **settings
            )
            for name, model in self.names.items()
        )
        write_paid_study(self.folder, *models, budget_usd=self.budget_usd)


@cache
def _sha256(prompt):
    return hashlib.sha256(prompt.encode()).hexdigest()


def _starts(audit):
    return sum(path.read_bytes().count(b'"started"') for path in audit.path.glob("runs/*"))


def _quietly(*arguments):
    with suppress(CiteauditError):
        run_in(*arguments)
