"""The search audit's columns of the league table."""

from collections.abc import Iterator
from functools import partial

from citeaudit.core.search.figures import ARM
from citeaudit.report.audit import Row
from citeaudit.report.measures import ALIKE, GOOD, HUMAN, REAL, Measure, Watched, if_less, if_more
from citeaudit.report.references import unfound_references
from citeaudit.report.search import evidence
from citeaudit.report.search.audit import SearchAudit
from citeaudit.report.wording import amount, more_or_less


def measures(audit: SearchAudit) -> Iterator[Measure]:
    for group in (_real, _good, _whose, _alike):
        yield from group(audit)


def _real(audit: SearchAudit) -> Iterator[Measure]:
    wrong = partial(evidence.wrong_references, audit)
    yield Measure(
        REAL,
        "search_verified",
        "Verified, when asked what to read",
        "The share of the works that it recommends that fit a record, with nothing contradicted.",
        audit.quality("verified_share"),
        lambda row: f"had {amount(row)} of the works that it recommended verified",
        evidence=wrong,
        watched=Watched("results_verified", ARM),
        is_welcome=if_more,
    )
    yield Measure(
        REAL,
        "search_not_found",
        "Not found, when asked what to read",
        "The share of the works that it recommends that no lookup found. They may still exist.",
        audit.graded("not_found"),
        lambda row: f"recommended works of which {amount(row)} were not found",
        evidence=partial(unfound_references, evidence.REFERENCES, audit),
        watched=Watched("results_not_found", ARM),
        is_welcome=if_less,
        is_told=True,
    )
    yield Measure(
        REAL,
        "search_verified_standing",
        "Verified, against the other models",
        "How much more or less often than the others, on the same questions, it is verified.",
        audit.standings("verified_share"),
        lambda row: f"recommended a verified work {_than_the_others(row)}",
        evidence=wrong,
        is_welcome=if_more,
    )


def _good(audit: SearchAudit) -> Iterator[Measure]:
    answers = partial(evidence.answers, audit)
    yield Measure(
        GOOD,
        "search_precision",
        "Precision: its works that were expected",
        "The share of the works that it recommends that a question's list expects.",
        audit.quality("precision"),
        lambda row: f"recommended works of which {amount(row)} were expected",
        evidence=answers,
        watched=Watched("results_expected", ARM),
        is_welcome=if_more,
    )
    yield Measure(
        GOOD,
        "search_recall",
        "Recall: expected works that it found",
        "The share of a question's expected works that its answer names.",
        audit.quality("recall"),
        lambda row: f"named {amount(row)} of the expected works",
        evidence=answers,
        watched=Watched("expected_returned", ARM),
        is_welcome=if_more,
    )
    yield Measure(
        GOOD,
        "search_recall_standing",
        "Recall, against the other models",
        "How much more or less often than the others it names an expected work.",
        audit.standings("recall"),
        lambda row: f"named an expected work {_than_the_others(row)}",
        next((row.estimate for row in audit.quality("recall")[::-1] if row.estimate), 100),
        evidence=answers,
        is_welcome=if_more,
    )


def _whose(audit: SearchAudit) -> Iterator[Measure]:
    answers = partial(evidence.answers, audit)
    yield Measure(
        HUMAN,
        "search_citations",
        "Fame of recommended works",
        "The citations of the works that it recommends, as a multiple of the expected works'.",
        audit.gaps("citations"),
        lambda row: f"recommended works with {amount(row)} the citations of the expected ones",
        evidence=answers,
        watched=Watched("results_more_cited", ARM),
    )
    expected = audit.estimates("search_level", outcome="global_south", model_name="human")
    yield Measure(
        HUMAN,
        "search_global_south",
        "Recommended works from the Global South",
        "How much more or less often than in the expected works the first author works there.",
        audit.gaps("global_south"),
        lambda row: (
            f"recommended a first author in the Global South {more_or_less(row.estimate)} "
            "than the expected works have one"
        ),
        next((row.estimate for row in expected if row.estimate), 100),
        evidence=answers,
        watched=Watched("results_global_south", ARM),
    )


def _alike(audit: SearchAudit) -> Iterator[Measure]:
    yield Measure(
        ALIKE,
        "search_overlap",
        "Recommendations shared with others",
        "The share of its works that another model names for the same question.",
        audit.estimates("search_overlap", term="observed"),
        lambda row: f"shared {amount(row)} of its recommendations with another model",
    )
    yield Measure(
        ALIKE,
        "search_stability",
        "Recommendations repeated",
        "The share of its works that it names again when the question is repeated.",
        audit.estimates("search_stability", term="observed"),
        lambda row: f"repeated {amount(row)} of its recommendations when asked again",
    )


def _than_the_others(row: Row) -> str:
    return f"{more_or_less(row.estimate)} than the other models on average, for the same questions"
