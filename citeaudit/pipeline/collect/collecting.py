"""One run's work on an audit: prepare, then plan and ask until no stage has more."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from citeaudit.core.errors import BadInputError, StoppedEarlyError
from citeaudit.core.prices import may_cost_money, price_of
from citeaudit.core.providers.cautions import cautions
from citeaudit.core.releases import Joined
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.waiting import step
from citeaudit.experiments.kind import Workload
from citeaudit.experiments.kinds import design_of, experiments, stages_of
from citeaudit.experiments.offline import responders
from citeaudit.ingest.calls.engine import check_ready, collect
from citeaudit.ingest.calls.progress import ProgressDisplay
from citeaudit.ingest.functions.processes import check_function
from citeaudit.pipeline import log
from citeaudit.pipeline.collect.caps import Cap, default_cap, stated_cap, with_shortfall
from citeaudit.pipeline.collect.freezing import record_start, refuse_changes, refuse_unhonoured
from citeaudit.pipeline.collect.releases import with_releases
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.studies import stored_study
from citeaudit.pipeline.workers.cluster import Cluster
from citeaudit.pipeline.workers.shards import collect_on
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.jobs import open_jobs, refuse_other_settings
from citeaudit.warehouse.losses import refuse_damage, refuse_lost_audits
from citeaudit.warehouse.origin import claim


def check_models(study: Study, models: Iterable[ModelSettings], budget_usd: float | None) -> None:
    """Refuse a model that could not be asked, before anything is paid for."""
    responders(study.asked(models))
    check_ready(study.asked(models), budget_usd)
    for model in (each for each in study.asked(models) if each.is_function):
        check_function(model)


class Collection:
    """Making one refuses damage, a changed design or a missing key, before anything is fetched."""

    def __init__(self, named: Study, audit: Audit, options: RunOptions) -> None:
        self._named, self.audit, self._options = named, audit, options
        self._design = design_of(named)
        refuse_changes(audit, named, self._design, accepts_loss=options.accepts_loss)
        refuse_unhonoured(named, named.models)
        self._stated = stated_cap(named, audit, options.budget_usd)
        budget_usd = self._stated.usd if self._stated else None
        self.study = study = with_releases(named, audit, budget_usd)
        if study.watch:  # its models, too, are held to their settings
            refuse_changes(audit, study, self._design, accepts_loss=options.accepts_loss)
        self._models = study.chosen(options.model_names)
        refuse_other_settings(open_jobs(audit), study.models)
        if not options.workers.scheduler:  # its workers have keys and models of their own
            check_models(study, self._models, budget_usd)
        self.experiments = experiments(study, audit, self._design)
        self.stops: list[Stop] = []
        self._put_off = 0  # new releases that wait for the standing models

    @cached_property
    def cap(self) -> Cap:
        named = [model.name for model in self._named.models]
        return self._stated or default_cap(self._workloads, named)

    @cached_property
    def _workloads(self) -> list[Workload]:
        models = list(self.study.models)
        paying = self.experiments if any(map(may_cost_money, models)) else []
        return [load for each in paying for load in each.preview(models).workloads]

    @step("Preparing the inputs")
    def prepare(self) -> None:
        self.audit.store.create()
        claim(self.study.outputs)
        notes = [note for experiment in self.experiments for note in experiment.prepare()]
        notes += [caution for model in self._models for caution in cautions(model)]
        if [self.cap] != list(self.audit.records("caps", Cap))[-1:]:
            self.audit.append("caps", self.cap)
        record_start(self.audit, self.study, self._design, accepts_loss=self._options.accepts_loss)
        for note in filter(None, [*notes, str(self.cap)]):
            log.info(note)

    @step("Planning the calls")
    def plan(self) -> int:
        """Plan for every model, also those that this run leaves out. 0 if no more is to ask."""
        new = sum(experiment.plan(list(self.study.models)) for experiment in self.experiments)
        return new + self._put_off

    @step("Finding the open calls")
    def ask(self, cluster: Cluster | None = None, **options: Any) -> None:
        """Ask the open calls of every model that has not stopped in this run."""
        stopped = {stop.model_name for stop in self.stops}
        waiting = self._open_calls().keys() - stopped
        models = [model for model in self.study.asked(self._models) if model.name in waiting]
        releases = {each.name for each in self.audit.records("joined", Joined)}
        # The standing models are funded first, so that a release cannot cut their series short.
        standing = [model for model in models if model.name not in releases] or models
        models, self._put_off = standing, len(models) - len(standing)
        awaited = {job.model_name for job in open_jobs(self.audit)} - stopped
        with step(""), ProgressDisplay() as show:
            options |= {"on_progress": show}
            if others := self._reachable(awaited - {model.name for model in models}):
                self._ask(others, only_open_jobs=True, **options)
            if models:
                cap = self.cap
                # A model on this machine needs no cap, unless the user has stated one.
                local = (m.name for m in models if not price_of(m) and cap.source == "default")
                tokens = dict.fromkeys(local, math.inf) | cap.tokens
                if cluster:
                    self.stops += collect_on(cluster, self.audit, models, cap.usd, tokens, show)
                else:
                    self._ask(models, budget_usd=cap.usd, token_caps=tokens, **options)
        for stop in self.stops:
            if stop.model_name is None:  # nothing more can be written, let alone published
                raise StoppedEarlyError(stop.message)

    def _ask(self, models: list[ModelSettings], **options: Any) -> None:
        stages, calls = stages_of(self.experiments), self.audit.calls()
        self.stops += collect(
            self.audit, stages, calls, models, responders=responders(models), **options
        )

    def _reachable(self, names: set[str]) -> list[ModelSettings]:
        """Models that this run does not ask, ready for one look at their batch jobs."""
        entries = [*self._named.watch, *self._named.models]
        keys = {model.identity: model.api_key_env for model in self._named.models}
        headers = {entry.address: entry.headers for entry in entries}  # no record has them
        headers |= {model.identity: model.headers for model in self._named.models}
        found = []
        for model in (each for each in self.audit.models().values() if each.name in names):
            entry = {
                "api_key_env": keys.get(model.identity, model.api_key_env),
                "headers": headers.get(model.identity, headers.get(model.address, {})),
            }
            model = model.model_copy(update={"batch_wait_minutes": 0, **entry})
            try:
                check_ready([model])
                found.append(model)
            except BadInputError as error:
                message = f"Paid batch jobs could not be collected. {error}"
                self.stops.append(
                    Stop(model_name=model.name, reason="key_rejected", message=message)
                )
        return found

    @step("Looking up what the answers call for")
    def enrich(self) -> None:
        self.stops += [stop for experiment in self.experiments for stop in experiment.enrich()]
        waiting = self._open_calls()
        if any(stop.reason == "budget" for stop in self.stops):
            self.stops = with_shortfall(self.stops, self.audit, self.cap, self._workloads, waiting)
        self.stops += [
            Stop(
                model_name=model.name,
                reason="awaiting_import",
                message=f"{model.name}: {waiting[model.name]:,} calls await their answers. "
                "`citeaudit export --prompts` writes them, and `citeaudit import` takes them in.",
            )
            for model in self._models
            if model.is_imported and waiting[model.name]
        ]
        if left_out := sorted(waiting.keys() - {model.name for model in self._models}):
            log.info(f"The audit is not complete until a run also asks {', '.join(left_out)}.")
        self.audit.note_collected(not self.stops and not waiting, self.stops)

    def _open_calls(self) -> Counter[str]:
        """Counts open calls per model. Skips models that were removed from the study."""
        return Counter(call.model_name for call in self.audit.open_calls(self.study.models))


class Leftovers(Collection):
    """Collects an audit's batch jobs under the study that sent them, and buys nothing."""

    def __init__(self, named: Study, audit: Audit, options: RunOptions) -> None:
        refuse_lost_audits(named.outputs)
        refuse_damage(audit)
        self._named, self.audit, self._models, self.stops = named, audit, [], []
        self._put_off = 0
        self.study = stored_study(audit).model_copy(update={"folder": named.folder})
        self.experiments = experiments(self.study, audit, audit.manifest().design)

    def prepare(self) -> None:
        self.audit.store.create()
        self.audit.note_start()
