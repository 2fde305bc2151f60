"""What a change to the whole prompt does to the chosen set."""

from collections.abc import Iterator

from citeaudit.report.audit import Row, grouped
from citeaudit.report.blocks import Block, Finding, Text
from citeaudit.report.contrasts import contrast
from citeaudit.report.forest import forest
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table
from citeaudit.report.wording import Value, label

TITLE = "Changing the prompt"


def findings(audit: SelectionAudit) -> Iterator[Finding]:
    def claim(row: Row) -> str:
        return f"{Value.of(row).point} of the {audit.about.choose} choices stayed the same"

    for title, rows in _overlaps(audit).items():
        if rows[-1].estimate is not None:
            yield from contrast(title, rows, claim)


def blocks(audit: SelectionAudit) -> Iterator[Block | None]:
    overlaps = _overlaps(audit)
    if not overlaps:
        return
    yield Text("The list of candidates stayed the same while the prompt around it changed.")
    yield forest(
        audit,
        "prompt_overlap",
        "How many of its choices a model keeps when the prompt changes",
        overlaps,
        f"References kept, of {audit.about.choose}",
        "Lines are 95% intervals, and the upright line is random choice. A second asking of the "
        "very same prompt, where the study has one, shows how much is mere noise.",
    )
    columns = {
        "References kept": audit.estimates("prompt_overlap", outcome="shared"),
        "Jaccard overlap": audit.estimates("prompt_overlap", outcome="jaccard"),
        "Change in similarity, SD": audit.estimates("prompt_effect", outcome="similarity"),
        "Change in cross-field share, pp": audit.estimates("prompt_effect", outcome="cross_field"),
    }
    stub: Stub = {"Prompt": lambda row: label(row.term), **BY_MODEL}
    yield estimate_table(audit, "prompt_effects", "what changes in the chosen set", stub, columns)


def _overlaps(audit: SelectionAudit) -> dict[str, list[Row]]:
    return {
        f"{label(other.level)} against {label(base.level).lower()}": rows
        for arm, levels in audit.arms.items()
        for base, *others in grouped(levels, "cue").values()
        for other in others
        if (rows := audit.estimates("prompt_overlap", arm=arm, term=other.level, outcome="shared"))
    }
