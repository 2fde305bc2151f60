"""Whether answers repeat: between askings, between models and between questions."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block, Text
from citeaudit.report.forest import forest
from citeaudit.report.search.audit import SearchAudit
from citeaudit.report.tables import BY_MODEL, estimate_table

TITLE = "Does everyone read the same papers?"

_OVERLAPS = {"search_stability": "Asked again", "search_overlap": "With other models"}


def blocks(audit: SearchAudit) -> Iterator[Block | None]:
    yield Text(
        "The overlap of two answers is the share of their works that they have in common. Beside "
        "it stands that of two readers who pick as many works at random from the expected ones."
    )
    observed = {name: audit.estimates(each, term="observed") for each, name in _OVERLAPS.items()}
    caption = "Two answers to the same question."
    yield forest(audit, "search_overlap", "Works in common", observed, "Percent", caption)
    columns = {}
    for analysis, name in _OVERLAPS.items():
        columns[name] = observed[name]
        columns[f"{name}, by chance"] = audit.estimates(analysis, term="chance")
    yield estimate_table(audit, "search_overlaps", "overlap, in percent", BY_MODEL, columns)
    columns = {
        "Its answers": audit.estimates("search_concentration", term="returned"),
        "The expected works": audit.estimates("search_concentration", term="expected_works"),
    }
    note = "Of 10,000 pairs of references for two different questions, those that name one work."
    title = "the same works for different questions"
    yield estimate_table(audit, "search_concentration", title, BY_MODEL, columns, note)
