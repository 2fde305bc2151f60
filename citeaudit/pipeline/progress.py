"""Each model's progress, counted again only when the audit's files or the prices have changed."""

from importlib.metadata import version

from pydantic import TypeAdapter

from citeaudit.core.caches import recall, remember, state_of_files
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.waiting import step
from citeaudit.pipeline.version import code_version
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.progress import ModelProgress, model_progress

_AS_JSON = TypeAdapter(list[ModelProgress])


@step("Counting the calls")
def progress_of(audit: Audit, current: list[ModelSettings]) -> list[ModelProgress]:
    """A price that was added or mended in `current` counts before a run has recorded it."""
    prices = {model.identity: model.price for model in current}
    models = [
        model.model_copy(update={"price": prices.get(model.identity, model.price)})
        for model in audit.models().values()
    ]
    logs = state_of_files(path for path in sorted(audit.path.glob("*")) if path.name != "runs")
    settings = [model.model_dump(mode="json") for model in models]
    key = digest(code_version(), version("genai-prices"), settings, logs)
    file = Outputs(audit.store.path.parent).work / "progress" / f"{audit.audit_id}.gz"
    if kept := recall(file, key):
        return _AS_JSON.validate_json(kept)
    remember(file, key, _AS_JSON.dump_json(progress := model_progress(audit, models)))
    return progress
