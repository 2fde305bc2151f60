"""Whether a model finds the works that were expected, and how the models compare."""

from collections.abc import Iterator

from citeaudit.core.search.figures import COMPARED
from citeaudit.report.audit import ANY
from citeaudit.report.blocks import Block, Text
from citeaudit.report.forest import forest
from citeaudit.report.search.audit import NAMES, SearchAudit
from citeaudit.report.tables import BY_MODEL, Stub, estimate_table

TITLE = "Does it find the expected works?"

_BY_PAIR: Stub = {"Model": lambda row: row.model_name, "Less": lambda row: row.term}
_BY_TOPIC: Stub = {"Topic": lambda row: row.subgroup, **BY_MODEL}


def blocks(audit: SearchAudit) -> Iterator[Block | None]:
    if audit.quality("recall"):
        yield Text(
            "Recall is the share of a question's expected works that an answer names, and "
            "precision the share of the answer that was expected. Both are a floor: a good work "
            "may be missing from the expected ones. A refusal, or an answer with no reference, "
            "has a recall of zero."
        )
        groups = {NAMES[outcome]: audit.quality(outcome) for outcome in COMPARED[1:]}
        caption = f"A prompt asks for {audit.design.requested_count} works, which caps recall."
        yield forest(audit, "search_recall", "Recall and precision", groups, "Percent", caption)
    levels = {NAMES[outcome]: audit.quality(outcome) for outcome in COMPARED}
    yield estimate_table(audit, "search_quality", "quality, in percent", BY_MODEL, levels)
    yield from _focal_paper(audit)
    standings = {NAMES[outcome]: audit.standings(outcome) for outcome in COMPARED}
    title, note = "each model less the others, in points", "On the same questions."
    yield estimate_table(audit, "search_standings", title, BY_MODEL, standings, note)
    pairs = {NAMES[each]: audit.estimates("search_difference", outcome=each) for each in COMPARED}
    yield estimate_table(audit, "search_pairs", "pairs of models, in points", _BY_PAIR, pairs, note)
    topics = {
        NAMES[outcome]: [r for r in audit.quality(outcome, subgroup=ANY) if r.subgroup != "all"]
        for outcome in COMPARED
    }
    yield estimate_table(audit, "search_topics", "quality by topic, in percent", _BY_TOPIC, topics)


def _focal_paper(audit: SearchAudit) -> Iterator[Block]:
    if not any(row.estimate for row in audit.estimates("search_outcome", term="focal_seen")):
        return
    yield Text(
        "Each question is a paper's abstract, and some answers named or retrieved that very paper. "
        "It is never scored, but a tool that has found it can copy its references.",
        "warning",
    )
    columns = {
        "Named it": audit.estimates("search_outcome", term="focal_returned"),
        "Retrieved it": audit.estimates("search_outcome", term="focal_retrieved"),
    }
    for outcome in COMPARED[1:]:
        columns[f"{NAMES[outcome]} without"] = audit.quality(outcome, specification="without_focal")
    title = "answers that met the focal paper, and quality without them, in percent"
    yield estimate_table(audit, "search_focal", title, BY_MODEL, columns)
