"""The search audit's raw tables: its questions, and every reference with its grade."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from citeaudit.core.citations import Citation, reference_to, side_by_side, without_version
from citeaudit.core.comparing.titles import Likeness, is_distinctive, likeness
from citeaudit.core.papers.records import Reference
from citeaudit.core.resolution import PROBLEMS, Resolution
from citeaudit.core.search.prompts import STAGE
from citeaudit.core.search.questions import Question
from citeaudit.core.titles import normalise_title
from citeaudit.experiments.lookups import AuditLookups
from citeaudit.ingest.bibliographies.entry import identifiers_in
from citeaudit.seeds.tables import countries
from citeaudit.warehouse.answers import Answer
from citeaudit.warehouse.call_tables import valid_answers
from citeaudit.warehouse.tables import LABEL, LABELS, Columns, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = dict[str, Any]
Items = Mapping[str, tuple[Question, int]]

_WORK: Columns = {
    "grade": LABEL,
    "work_id": LABEL,
    "title": LABEL,
    "title_key": LABEL,
    "is_focal": "boolean",
    "year": "integer",
    "cited_by_count": "bigint",
    "author_count": "integer",
    "is_open_access": "boolean",
    "language": LABEL,
    "first_author_region": LABEL,
    "is_global_south": "boolean",
}
TABLES: dict[str, Columns] = {
    "search_designs": {
        "design_digest": LABEL,
        "requested_count": "integer",
        "repeats": "integer",
        "question_source": LABEL,
        "resolver_source": LABEL,
        "lookup_digest": LABEL,
        "is_simulated": "boolean",
    },
    "search_questions": {
        "question_id": LABEL,
        "question": "varchar",
        "topic": LABEL,
        "focal_id": LABEL,
        "focal_year": "integer",
    },
    "search_items": {"item_id": LABEL, "question_id": LABEL, "repeat_number": "integer"},
    "search_expected": {"question_id": LABEL, "identifier": LABEL, **_WORK},
    "search_attempts": {
        "attempt_id": LABEL,
        "unread_count": "integer",
        "retrieved_count": "integer",
        "is_focal_retrieved": "boolean",
    },
    "search_references": {
        "attempt_id": LABEL,
        "reference_number": "integer",
        "doi": LABEL,
        "work_key": LABEL,
        "problems": LABELS,
        "as_written": "varchar",
        "as_recorded": "varchar",
        **_WORK,
    },
}
_RECORDED = ("work_id", "year", "cited_by_count", "author_count", "is_open_access", "language")
_SOURCES = f"""
    select item_id, attempt_id, list((url, title)) from raw.sources
    inner join raw.attempts using (attempt_id) inner join raw.calls using (call_id)
    where stage = '{STAGE}' group by all order by attempt_id
"""


def references_of(answer: Answer) -> list[Reference]:
    return [Reference(**work) for work in answer.value["references"]]


def rows(
    db: "DuckDBPyConnection", questions: Sequence[Question], items: Items, lookups: AuditLookups
) -> dict[str, Rows]:
    expected = [(q, each, reference_to(each)) for q in questions for each in q.expected]
    distinct = {reference: reference for _, _, reference in expected}  # one copy of each in memory
    returned, attempts = [], {}
    for answer in valid_answers(db, STAGE):
        references = [distinct.setdefault(each, each) for each in references_of(answer)]
        returned.append((items[answer.item_id][0], answer.attempt_id, references))
        attempts[answer.attempt_id] = {"unread_count": answer.value["unread"]}
    for item_id, attempt_id, sources in db.execute(_SOURCES).fetchall():
        attempts[attempt_id] = attempts.get(attempt_id, {}) | _retrieved(items[item_id][0], sources)
    resolutions = lookups.resolve(distinct)
    graded = {each: _graded(each, resolution) for each, resolution in resolutions.items()}

    def row(question: Question, reference: Reference) -> Row:
        is_focal = _is_focal(question, reference, resolutions[reference])
        return graded[reference] | {"is_focal": is_focal}

    return {
        "search_questions": (
            each.model_dump(include={"question_id", "topic", "focal_id"})
            | {"question": each.text, "focal_year": each.focal and each.focal.year}
            for each in questions
        ),
        "search_items": (
            {"item_id": item_id, "question_id": question.question_id, "repeat_number": repeat}
            for item_id, (question, repeat) in items.items()
        ),
        "search_expected": (
            row(question, reference)
            | {"question_id": question.question_id, "identifier": identifier}
            | {"title": (work := resolutions[reference].work) and work.title}
            for question, identifier, reference in expected
        ),
        "search_attempts": (counts | {"attempt_id": each} for each, counts in attempts.items()),
        "search_references": (
            row(question, reference) | {"attempt_id": attempt_id, "reference_number": number}
            for question, attempt_id, references in returned
            for number, reference in enumerate(references, start=1)
        ),
    }


def _graded(reference: Reference, resolution: Resolution) -> Row:
    citation, work = Citation.of(reference), resolution.work
    title_key = normalise_title(work.title if work else reference.title or "")
    row: Row = {
        "title": reference.title,
        "title_key": title_key or None,
        "doi": citation.doi,
        "work_key": work.work_id if work else title_key or citation.doi or citation.index_id or "?",
        "grade": resolution.grade,
        "problems": [problem for problem in PROBLEMS if problem in resolution.problems],
        **side_by_side(reference, resolution),
    }
    if work:
        row |= {name: getattr(work, name) for name in _RECORDED}
    if work and (country := countries().get(work.first_author_country or "")):
        row["first_author_region"] = country.recorded_group
        row["is_global_south"] = country.is_global_south
    return row


def _is_focal(question: Question, reference: Reference, resolution: Resolution) -> bool:
    """The index may lack the paper, or hold it twice."""
    if not (focal := question.focal):
        return False
    if not (work := resolution.work):
        return _names(focal, reference.title, filter(None, [Citation.of(reference).doi]))
    is_namesake = normalise_title(work.title) == normalise_title(focal.title or "")
    is_named = work.work_id == question.focal_id or focal.doi in work.dois
    return is_named or (is_namesake and is_distinctive(work.title))


def _retrieved(question: Question, sources: Sequence[tuple[str | None, str | None]]) -> Row:
    """Sources are not looked up: they matter only if the focal paper is among them."""

    def is_focal(url: str, title: str | None, focal: Reference) -> bool:
        is_linked = question.focal_id in identifiers_in(url)
        return is_linked or _names(focal, title, _dois_in_address(url))

    focal = question.focal
    has_focal = focal and any(is_focal(url or "", title, focal) for url, title in sources)
    return {"retrieved_count": len(sources), "is_focal_retrieved": bool(has_focal)}


def _dois_in_address(url: str) -> Iterator[str]:
    """A publisher's address goes on after the DOI, as in `/full` or `.pdf`."""
    for identifier in identifiers_in(url):
        for doi in (identifier, identifier.rpartition("/")[0]):
            yield without_version(doi.removesuffix(".pdf").removesuffix(".full"))


def _names(focal: Reference, title: str | None, dois: Iterable[str]) -> bool:
    """A page's title is often cut short, or followed by the name of its site."""
    if focal.doi in set(dois):
        return True
    if not (title and focal.title and is_distinctive(focal.title) and is_distinctive(title)):
        return False
    return likeness(title, focal.title) >= Likeness.CLOSE
