"""A methods section, filled in from the study."""

import json
from collections.abc import Iterator
from functools import partial

from citeaudit.core.providers.cautions import ignores_temperature
from citeaudit.report.audit import Row
from citeaudit.report.blocks import Block, Part
from citeaudit.report.chapters import Report
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import Value, label

TITLE = "Methods"

_USE = """
    select model_name, min(started_at)::date as first_day, max(started_at)::date as last_day,
        list_sort(list_distinct(list(model_version))) as versions,
        sum(input_tokens + output_tokens) as tokens
    from fct_attempts where audit_id = $audit group by model_name
"""
_SETTINGS = ("temperature", "max_tokens", "max_attempts", "structured", "batch", "options")


def blocks(audit: Report) -> Iterator[Block]:
    for chapter in audit.chapters.values():
        yield from chapter.methods()
    use = {row.model_name: row for row in audit.query(_USE)}
    yield Part("methods.html", {"use": list(use.values())})
    rows = [_model(model, use.get(model.model_name)) for model in audit.models]
    note = (
        "Costs are computed from tokens and prices, and the provider's bill may differ. "
        "“At most” adds the worst case of each request with no reply or no usage."
    )
    yield Table("models", "Models, settings and cost", rows, audit.marks(), note)


def _model(model: Row, use: Row | None) -> Cells:
    settings = json.loads(model.settings)
    chosen = [name for name in _SETTINGS if settings.get(name) not in (None, {})]
    is_ignored = "temperature" in chosen and ignores_temperature(model.provider, model.model or "")
    dollars = partial(Value, unit="usd", reason="the price is not known", pattern=",.2f")
    return {
        "Model": model.model_name,
        "Role": label(model.role),
        "Asked for": " ".join(filter(None, (model.provider, model.model))),
        "Version served": ", ".join(filter(None, use.versions if use else [])) or "none named",
        "Settings": ", ".join(f"{name} {json.dumps(settings[name])}" for name in chosen)
        + "; the model ignores temperature" * is_ignored,
        "Tokens": Value(use.tokens if use else None, "count", reason="no tokens were reported"),
        "Cost, USD": dollars(model.cost_usd),
        "At most, USD": dollars(model.cost_at_most_usd),
    }
