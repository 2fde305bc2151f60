"""Divides an audit's open calls, and its budget, among a cluster's workers.

One shard has all the calls of a networked model, so that its limits and batch jobs have one keeper.
Offline models have no limits and need the processor, so every shard takes some of their calls.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import orjson

from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kinds import stages_of
from citeaudit.experiments.offline import responders
from citeaudit.ingest.calls.engine import OnProgress, collect, spent_usd
from citeaudit.ingest.calls.prices import worst_case_usd
from citeaudit.ingest.calls.progress import Progress, together
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.pipeline.workers.cluster import Cluster
from citeaudit.warehouse.audits import Audit, Stop

_TYPICAL_REQUEST_BYTES = 20_000


@dataclass(frozen=True)
class Shard:
    """It names no call and holds no key: whoever runs it, or runs it again, reads the raw store."""

    audit: Audit
    models: tuple[ModelSettings, ...]
    number: int = 0
    count: int = 1
    budget_usd: float | None = None
    spenders: tuple[str, ...] | None = None  # whose spend, over all runs, the budget caps

    def __call__(self, folder: Path, ended: threading.Event) -> list[Stop]:
        audit, divided = self.audit, {model.name for model in self.models if model.is_offline}
        calls = [
            call
            for call in audit.calls()
            if call.model_name not in divided or int(call.call_id, 16) % self.count == self.number
        ]
        stops = collect(
            audit,
            stages_of(stored_experiments(audit)),
            calls,
            self.models,
            budget_usd=self.budget_usd,
            spenders=self.spenders,
            on_progress=lambda name, progress: _post(folder, name, progress),
            interrupt=ended,
            responders=responders(self.models),
        )
        for stop in stops:
            if stop.model_name is None:  # as an error, it stops the other shards too
                raise StoppedEarlyError(stop.message)
        return stops


def collect_on(
    cluster: Cluster,
    audit: Audit,
    models: Sequence[ModelSettings],
    budget_usd: float | None,
    on_progress: OnProgress,
) -> list[Stop]:
    def ask(shards: Sequence[Shard]) -> list[Stop]:
        endings = cluster.run("ask shard", shards, lambda folders: _show(folders, on_progress))
        return [stop for stops in endings for stop in stops]

    waiting = Counter(call.model_name for call in audit.open_calls(models))
    shards = list(_dealt(audit, models, waiting, cluster.size))
    stops = ask(shards if budget_usd is None else _with_shares(shards, waiting, budget_usd))
    # Other shards may have left money over, so those that ran short go on with all that remains.
    if short := {stop.model_name for stop in stops if stop.reason == "budget"}:
        rest = Shard(audit, tuple(m for m in models if m.name in short), budget_usd=budget_usd)
        return [stop for stop in stops if stop.model_name not in short] + ask([rest])
    return stops


def _dealt(
    audit: Audit, models: Sequence[ModelSettings], waiting: Mapping[str, int], count: int
) -> Iterator[Shard]:
    offline = [model for model in models if model.is_offline]
    networked = sorted((m for m in models if not m.is_offline), key=lambda m: -waiting[m.name])
    for number in range(count):
        if own := (*networked[number::count], *offline):
            yield Shard(audit, own, number, count)


def _with_shares(shards: list[Shard], waiting: Mapping[str, int], budget_usd: float) -> list[Shard]:
    """What remains is shared by foreseen cost. A shard's cap includes its earlier spend."""
    audit = shards[0].audit
    needs = [
        sum(waiting[m.name] * worst_case_usd(m, _TYPICAL_REQUEST_BYTES, False) for m in s.models)
        for s in shards
    ]
    per_need = max(budget_usd - spent_usd(audit), 0) / (sum(needs) or 1)
    capped = []
    for shard, need in zip(shards, needs, strict=True):
        names = tuple(model.name for model in shard.models)
        cap_usd = spent_usd(audit, names) + need * per_need
        capped.append(replace(shard, budget_usd=cap_usd, spenders=names))
    return capped


def _post(folder: Path, model_name: str, progress: Progress) -> None:
    with suppress(OSError):  # a full disk is the ledger's to report
        draft = folder / "draft"
        draft.write_bytes(orjson.dumps(progress))
        draft.replace(folder / f"{model_name}.json")


def _show(folders: list[Path], on_progress: OnProgress) -> None:
    parts = defaultdict(list)
    for file in (file for folder in folders for file in folder.glob("*.json")):
        with suppress(OSError):  # over a network, a replaced file can vanish under its reader
            parts[file.stem].append(Progress(**orjson.loads(file.read_bytes())))
    for name in sorted(parts):
        on_progress(name, together(parts[name]))
