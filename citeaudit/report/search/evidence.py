"""The answers and references behind the search audit's figures."""

from citeaudit.report.audit import Row
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.references import graded_reference
from citeaudit.report.search.audit import SearchAudit

REFERENCES = """
    select call_id || rank as case_id, replace(grade, '_', ' ') as outcome,
        call_id, title, problems, work_id, as_written, as_recorded
    from fct_search_results
    where audit_id = $audit and model_name = $model and not is_focal and grade in ({grades})
"""
_ANSWERS = """
    with returned as (
        select call_id, question_id, {value} as value,
            list((coalesce(title, doi, work_id), {detail}) order by rank) as works
        from fct_search_results
        where audit_id = $audit and model_name = $model and not is_focal and not is_newer
        group by all
    ), expected as (
        select question_id, {expected} as value,
            list((title, {expected_detail}) order by cited_by_count desc, work_id) as works
        from fct_search_expected where audit_id = $audit and status = 'counted' group by all
    )
    select call_id as case_id, question_id, question, returned.works, expected.works as expected,
        case sign(returned.value - expected.value)
            when 1 then '{more}' when -1 then '{less}' else '{level}' end as outcome
    from returned inner join expected using (question_id)
    inner join dim_search_questions using (question_id)
    where audit_id = $audit and returned.value - expected.value is not null
"""
_FAME, _SOUTH = "avg(ln(1 + cited_by_count))", "avg(is_global_south::integer)"
_CITATIONS, _REGION = "cited_by_count || ' citations'", "replace(first_author_region, '_', ' ')"
_COMPARED = {"more": "higher in the answer", "less": "lower in the answer", "level": "level"}
_COLUMNS = {
    "citations": {"value": _FAME, "expected": _FAME, **_COMPARED}
    | dict.fromkeys(["detail", "expected_detail"], _CITATIONS),
    "global_south": {"value": _SOUTH, "expected": _SOUTH, **_COMPARED}
    | dict.fromkeys(["detail", "expected_detail"], _REGION),
    "recall": {"value": "max(is_expected::integer)", "expected": "0"}
    | {"detail": "if(is_expected, 'expected', null)", "expected_detail": "null"}
    | {"more": "with an expected work", "less": "", "level": "with none"},
}
_SHOWN = 10  # works of one list


def wrong_references(audit: SearchAudit, row: Row) -> Evidence | None:
    sql = REFERENCES.format(grades="'wrong_details', 'garbled', 'not_found'")
    description = "references that have something wrong, or that no lookup found"
    return sampled(audit, description, sql, graded_reference, model=row.model_name)


def answers(audit: SearchAudit, row: Row) -> Evidence | None:
    def case(found: Row) -> Case:
        sides = (
            Side("The question", quote=found.question),
            Side(f"{row.model_name} named", _lines(found.works), call_id=found.case_id),
            Side("Expected, the most cited first", _lines(found.expected)),
        )
        return Case(f"Question {found.question_id}", sides)

    sql = _ANSWERS.format(**_COLUMNS.get(row.outcome, _COLUMNS["recall"]))
    description = "answers that could be set against the expected works"
    return sampled(audit, description, sql, case, model=row.model_name)


def _lines(works: list[tuple[str | None, str | None]]) -> str:
    lines = [f"{title} ({detail})" if detail else str(title) for title, detail in works[:_SHOWN]]
    return "\n".join(lines + [f"and {len(works) - _SHOWN} more"] * (len(works) > _SHOWN))
