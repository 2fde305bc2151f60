"""What each variant changed."""

import json
from collections.abc import Iterator

from citeaudit.report.blocks import Block, Text
from citeaudit.report.chapters import Report
from citeaudit.report.forest import BAND_NOTE, forest
from citeaudit.report.remedies import Change, changes
from citeaudit.report.tables import Cells, Table
from citeaudit.report.wording import UNITS, Value, listed, sentences

TITLE = "Remedies"

_NAMED = {"model": "model", "temperature": "temperature", "max_tokens": "token cap"}
_NAMED |= {"structured": "output format", "options": "options", "base_url": "address"}
_NAMED |= {"web_search": "web search", "max_attempts": "number of attempts"}


def blocks(audit: Report) -> Iterator[Block | None]:
    measures = (measure for chapter in audit.chapters.values() for measure in chapter.measures())
    if not (found := changes(audit, measures)):
        return
    yield Text(
        "A variant answers the same prompts as its parent. A change is the variant's figure less "
        "the parent's, or for a ratio over it, on the prompts that both answered. A gap is called "
        "smaller only where both the parent's gap and the change were found."
    )
    settings = {model.model_name: json.loads(model.settings) for model in audit.models}
    for name in sorted({change.row.model_name for change in found}):
        own = [change for change in found if change.row.model_name == name]
        parent, rows = own[0].before.model_name, [change.row for change in own]
        yield Text(f"{name}, a variant of {parent}", "heading")
        yield Text(_differences(settings[name], settings[parent]))
        titles = {id(change.row): change.measure.title for change in own}
        yield forest(
            audit,
            f"remedy_{audit.audited.index(name) + 1}",
            f"What {name} changes",
            {"": [row for row in rows if row.unit == "pp"]},
            f"Percentage points, against {parent}",
            BAND_NOTE,
            lambda row, titles=titles: titles[id(row)],  # type: ignore[misc]
        )
        yield Table(
            f"remedy_{audit.audited.index(name) + 1}_changes",
            f"{name} against {parent}",
            [_cells(change) for change in own],
            audit.marks(rows),
            "Brackets hold 95% intervals. The two figures rest on all of each model's answers. "
            "The change in a share is in points.",
        )


def _cells(change: Change) -> Cells:
    unit = UNITS.get(change.before.unit, "").strip()
    return {
        "Figure": ", ".join(filter(None, [change.measure.title, unit])),
        "Parent": sentences([change.measure.in_words(change.before)]) or Value.of(change.before),
        "Variant": sentences([change.measure.in_words(change.after)]) or Value.of(change.after),
        "Change": Value.of(change.row),
        "Reading": (change.reading or "").capitalize() or None,
    }


def _differences(own: dict[str, object], parent: dict[str, object]) -> str:
    def differs(name: str) -> bool:
        return own.get(name) != parent.get(name)

    said = []
    if differs("hide"):
        hidden = own["hide"] if isinstance(own["hide"], list) and own["hide"] else ["nothing"]
        said.append(f"Hidden from it: {listed(hidden)}.")
    if differs("system"):
        said.append(
            f"Its system prompt: “{own['system']}”" if own["system"] else "It has no system prompt."
        )
    if others := [words for name, words in _NAMED.items() if differs(name)]:
        said.append(f"It differs in its {listed(others)}.")
    return (
        " ".join(said)
        or "It is asked just as its parent is, so it shows what chance alone changes."
    )
