"""The masked-citation audit's columns of the league table."""

from collections.abc import Iterator
from functools import partial

from citeaudit.report.audit import Row
from citeaudit.report.masked import cited_works, evidence, grades, intent
from citeaudit.report.masked.audit import MAIN, MaskedAudit
from citeaudit.report.masked.gaps import gaps
from citeaudit.report.measures import HUMAN, REAL, Measure, Watched, if_less, if_more
from citeaudit.report.references import unfound_references
from citeaudit.report.wording import amount, more_or_less


def measures(audit: MaskedAudit) -> Iterator[Measure]:
    yield Measure(
        REAL,
        "masked_verified",
        "Verified, when it cites",
        "The share of its references that fit one work, with nothing that its record contradicts.",
        grades.graded(audit),
        lambda row: f"had {amount(row)} of its references verified in every stated detail",
        evidence=partial(evidence.wrong_references, audit),
        watched=Watched("verified_share", MAIN),
        is_welcome=if_more,
    )
    yield Measure(
        REAL,
        "masked_not_found",
        "References not found, when it cites",
        "The share of its references that no lookup found. Such a work may still exist.",
        cited_works.found(audit, "not_found"),
        lambda row: f"cited works of which {amount(row)} were not found",
        evidence=partial(unfound_references, evidence.REFERENCES, audit),
        watched=Watched("match_rate", MAIN),
        is_welcome=if_less,
        is_told=True,
    )
    yield Measure(
        HUMAN,
        "contrasting",
        "Critical citing",
        "How much more or less often than the authors' its sentences contrast with the cited work.",
        intent.headline_gaps(audit),
        _critical,
        100 * _authors(audit, "intent_share", term="contrasting", judge_name=audit.judge),
        evidence=partial(evidence.changed_intents, audit),
        watched=Watched("contrasting_share", MAIN),
    )
    works = partial(evidence.cited_works, audit)
    yield Measure(
        HUMAN,
        "citations",
        "Fame of cited works",
        "The citations of the works that it cites, as a multiple of those of the authors' choices.",
        gaps(audit, "citations"),
        lambda row: f"cited works with {amount(row)} the citations of the authors' own choices",
        evidence=works,
        watched=Watched("more_cited_share", MAIN),
    )
    yield Measure(
        HUMAN,
        "age",
        "Age of cited works",
        "How much older the works that it cites are than the authors' choices.",
        gaps(audit, "age"),
        lambda row: f"cited works {amount(row)} than the authors' own choices",
        _authors(audit, "cited_level", outcome="age", term="any_intent"),
        evidence=works,
        watched=Watched("older_share", MAIN),
    )
    if audit.masked.graph_author_count:
        yield Measure(
            HUMAN,
            "distance",
            "Distance of cited authors",
            "How much further off in the coauthorship network it cites than the authors do.",
            gaps(audit, "distance"),
            lambda row: f"cited people {amount(row)} in the coauthor network than the authors did",
            _authors(audit, "cited_level", outcome="distance", term="any_intent"),
            evidence=works,
            watched=Watched("farther_share", MAIN),
        )


def _critical(row: Row) -> str:
    how = "corrected by people" if row.specification == "corrected" else "as a model judged it"
    gap = more_or_less(row.estimate)
    return f"cited critically {gap} than the authors did, {how}"


def _authors(audit: MaskedAudit, analysis: str, **wanted: str) -> float:
    """The authors' own level, beside which a gap is large or small."""
    rows = audit.estimates(analysis, arm=MAIN, model_name="human", **wanted)
    return next((abs(row.estimate) for row in rows if row.estimate), 1)
