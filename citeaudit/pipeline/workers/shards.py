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

from pydantic import TypeAdapter

from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.prices import most_usage, worst_case_usd
from citeaudit.core.records import now
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kinds import stages_of
from citeaudit.experiments.offline import responders
from citeaudit.ingest.calls.engine import OnProgress, collect
from citeaudit.ingest.calls.progress import Progress, together
from citeaudit.pipeline.studies import stored_experiments
from citeaudit.pipeline.workers.cluster import Cluster
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.bill import Bill

_TYPICAL_REQUEST_BYTES = 20_000
_PROGRESS = TypeAdapter(Progress)


@dataclass(frozen=True)
class Shard:
    """It names no call and holds no key: whoever runs it, or runs it again, reads the raw store."""

    audit: Audit
    models: tuple[ModelSettings, ...]
    token_caps: Mapping[str, float]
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
            token_caps=self.token_caps,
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
    token_caps: Mapping[str, float],
    on_progress: OnProgress,
) -> list[Stop]:
    def ask(shards: Sequence[Shard]) -> list[Stop]:
        endings = cluster.run("ask shard", shards, lambda folders: _show(folders, on_progress))
        return [stop for stops in endings for stop in stops]

    waiting = Counter(call.model_name for call in audit.open_calls(models))
    shards = list(_dealt(Shard(audit, tuple(models), token_caps), waiting, cluster.size))
    stops = ask(shards if budget_usd is None else _with_shares(shards, waiting, budget_usd))
    # Other shards may have left money over, so those that ran short go on with all that remains.
    if short := {stop.model_name for stop in stops if stop.reason == "budget"}:
        rest = Shard(
            audit, tuple(m for m in models if m.name in short), token_caps, budget_usd=budget_usd
        )
        return [stop for stop in stops if stop.model_name not in short] + ask([rest])
    return stops


def _dealt(whole: Shard, waiting: Mapping[str, int], count: int) -> Iterator[Shard]:
    offline = [model for model in whole.models if model.is_offline]
    networked = sorted(
        (m for m in whole.models if not m.is_offline), key=lambda m: -waiting[m.name]
    )
    for number in range(count):
        if own := (*networked[number::count], *offline):
            yield replace(whole, models=own, number=number, count=count)


def _with_shares(shards: list[Shard], waiting: Mapping[str, int], budget_usd: float) -> list[Shard]:
    """What remains is shared by foreseen cost. A shard's cap includes its earlier spend."""
    spent = {name: each.most_usd for name, each in Bill(shards[0].audit).by_model.items()}
    needs = [sum(waiting[m.name] * _typical_usd(m) for m in s.models) for s in shards]
    per_need = max(budget_usd - sum(spent.values()), 0) / (sum(needs) or 1)
    capped = []
    for shard, need in zip(shards, needs, strict=True):
        names = tuple(model.name for model in shard.models)
        cap_usd = sum(spent.get(name, 0) for name in names) + need * per_need
        capped.append(replace(shard, budget_usd=cap_usd, spenders=names))
    return capped


def _typical_usd(model: ModelSettings) -> float:
    return worst_case_usd(model, most_usage(model, _TYPICAL_REQUEST_BYTES, False), now())


def _post(folder: Path, model_name: str, progress: Progress) -> None:
    with suppress(OSError):  # a full disk is the ledger's to report
        draft = folder / "draft"
        draft.write_bytes(_PROGRESS.dump_json(progress))
        draft.replace(folder / f"{model_name}.json")


def _show(folders: list[Path], on_progress: OnProgress) -> None:
    parts = defaultdict(list)
    for file in (file for folder in folders for file in folder.glob("*.json")):
        with suppress(OSError):  # over a network, a replaced file can vanish under its reader
            parts[file.stem].append(_PROGRESS.validate_json(file.read_bytes()))
    for name in sorted(parts):
        on_progress(name, together(parts[name]))
