"""One run's work on an audit: prepare, then plan and ask until no stage has more."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from citeaudit.core.errors import StoppedEarlyError
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kinds import design_of, experiments, stages_of
from citeaudit.experiments.offline import responders
from citeaudit.ingest.batches.jobs import open_jobs, refuse_other_settings
from citeaudit.ingest.calls.engine import check_ready, collect
from citeaudit.ingest.calls.progress import ProgressDisplay
from citeaudit.pipeline import log
from citeaudit.pipeline.collect.freezing import record_start, refuse_changes
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.workers.cluster import Cluster
from citeaudit.pipeline.workers.shards import collect_on
from citeaudit.warehouse.audits import Audit, Stop
from citeaudit.warehouse.origin import claim


def check_models(study: Study, models: Iterable[ModelSettings], budget_usd: float | None) -> None:
    """Refuse a model that could not be asked, before anything is paid for."""
    responders(study.asked(models))
    check_ready(study.asked(models), budget_usd)


class Collection:
    """Making one refuses a changed design or a missing key, before anything is fetched."""

    def __init__(self, study: Study, audit: Audit, options: RunOptions) -> None:
        self.study, self.audit = study, audit
        given = options.budget_usd
        self._budget_usd = study.budget_usd if given is None else given
        self._models = study.chosen(options.model_names)
        self._design = design_of(study)
        refuse_changes(audit, study, self._design)
        refuse_other_settings(open_jobs(audit), study.models)
        if not options.workers.scheduler:  # its workers have keys and models of their own
            check_models(study, self._models, self._budget_usd)
        self.experiments = experiments(study, audit, self._design)
        self.stops: list[Stop] = []

    def prepare(self) -> None:
        self.audit.store.create()
        claim(self.study.outputs)
        notes = [note for experiment in self.experiments for note in experiment.prepare()]
        record_start(self.audit, self.study, self._design, list(self.study.models))
        for note in notes:
            log.info(note)

    def plan(self) -> int:
        """Plan for every model, also those that this run leaves out. Returns the new calls."""
        return sum(experiment.plan(list(self.study.models)) for experiment in self.experiments)

    def ask(self, cluster: Cluster | None = None, **options: Any) -> None:
        """Ask the open calls of every model that has not stopped in this run."""
        stopped = {stop.model_name for stop in self.stops}
        waiting = self._open_calls().keys() - stopped
        models = [model for model in self.study.asked(self._models) if model.name in waiting]
        with ProgressDisplay() as show:
            if cluster:
                self.stops += collect_on(cluster, self.audit, models, self._budget_usd, show)
            else:
                self.stops += collect(
                    self.audit,
                    stages_of(self.experiments),
                    self.audit.calls(),
                    models,
                    budget_usd=self._budget_usd,
                    on_progress=show,
                    responders=responders(models),
                    **options,
                )
        for stop in self.stops:
            if stop.model_name is None:  # nothing more can be written, let alone published
                raise StoppedEarlyError(stop.message)

    def enrich(self) -> None:
        self.stops += [stop for experiment in self.experiments for stop in experiment.enrich()]
        waiting = self._open_calls()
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
