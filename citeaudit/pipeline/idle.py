"""Knows when a run would do nothing: nothing that the last one read or wrote has changed."""

from importlib.resources import files
from pathlib import Path

from pydantic import TypeAdapter

from citeaudit.core.caches import recall, remember, state_of_files
from citeaudit.core.records import digest
from citeaudit.core.study.file import Study
from citeaudit.core.study.values import paths_in
from citeaudit.pipeline.notify.sending import Notifier
from citeaudit.pipeline.options import RunOptions
from citeaudit.pipeline.outcome import Outcome
from citeaudit.pipeline.state import State, state_of, with_open_jobs
from citeaudit.pipeline.version import code_version
from citeaudit.warehouse import checksums
from citeaudit.warehouse.audits import Audit

_WORTH_ANOTHER_TRY = {"own_models", "not_rebuilt"}


def last_outcome(
    study: Study, file: Path, audit: Audit, inputs: str, options: RunOptions
) -> Outcome | None:
    """None if this run has anything to do. A watch has: it asks its provider for new models."""
    is_plain = options.budget_usd is None and not (options.model_names or options.accepts_loss)
    if study.watch or not is_plain or study.outputs.running.exists() or Notifier(file).waiting():
        return None
    kept = recall(study.outputs.last_outcome, _key(study, audit, inputs))
    return TypeAdapter(Outcome).validate_json(kept) if kept else None


def keep_outcome(study: Study, audit: Audit, inputs: str, outcome: Outcome) -> None:
    """`inputs` are as they were before the run, so that an edit during it is not passed over."""
    is_settled = _WORTH_ANOTHER_TRY.isdisjoint(alert.kind for alert in outcome.alerts)
    is_complete = state_of(audit, is_quick=True) == State.COMPLETE
    if is_settled and is_complete and not with_open_jobs(audit.store):
        kept = TypeAdapter(Outcome).dump_json(outcome)
        remember(study.outputs.last_outcome, _key(study, audit, inputs), kept)


def inputs_of(study: Study, file: Path) -> str:
    """Changes with the study, with any file that it names, and with citeaudit itself."""
    named = (study.folder / name for name in paths_in(study))
    paths = (file, study.outputs.own_models, Path(str(files("citeaudit.report"))), *named)
    return digest(code_version(), study.model_dump(mode="json"), state_of_files(paths))


def _key(study: Study, audit: Audit, inputs: str) -> str:
    outputs = study.outputs
    raw = (path for path in sorted(outputs.raw.glob("*")) if path.name != checksums.LOG)
    return digest(
        inputs, audit.audit_id, state_of_files([*raw, outputs.warehouse, outputs.reports])
    )
