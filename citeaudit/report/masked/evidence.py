"""The sentences and references behind the masked-citation audit's findings."""

from citeaudit.report.audit import Row
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.masked.audit import MaskedAudit
from citeaudit.report.references import graded_reference

_INTENTS = """
    with judged as (
        select slot_id, source, intent, sentence, slots.call_id
        from fct_citation_slots as slots
        inner join fct_intent_judgments using (audit_id, slot_id, source, condition)
        where audit_id = $audit and condition = 'main' and is_primary_judge
    )
    select slot_id as case_id, authors, model,
        if(model.intent = 'contrasting', 'contrasting only from the model',
            'contrasting only from the authors') as outcome
    from judged as authors inner join judged as model using (slot_id)
    where authors.source = 'human' and model.source = $model
        and (authors.intent = 'contrasting') != (model.intent = 'contrasting')
"""
_WORKS = """
    with cited as (
        select slot_id, source, call_id, avg({column}) as mean,
            list((title, {column}) order by reference_number) as works
        from fct_cited_works
        inner join fct_citation_slots using (audit_id, slot_id, source, condition)
        where audit_id = $audit and condition = 'main' and source in ('human', $model)
            and {column} is not null
        group by all
    )
    select slot_id as case_id, authors, model,
        case sign(model.mean - authors.mean)
            when 1 then 'higher for the model' when -1 then 'higher for the authors' else 'level'
        end as outcome
    from cited as authors inner join cited as model using (slot_id)
    where authors.source = 'human' and model.source = $model
"""
_MEASURED = {
    "citations": ("cited_by_count", "citations"),
    "age": ("age_years", "years old"),
    "distance": ("author_distance", "hops away"),
}
REFERENCES = """
    select slot_id || reference_number as case_id, replace(grade, '_', ' ') as outcome,
        call_id, title, problems, work_id, as_written, as_recorded
    from fct_cited_works inner join fct_citation_slots using (audit_id, slot_id, source, condition)
    where audit_id = $audit and condition = 'main' and source = $model and grade in ({grades})
"""


def changed_intents(audit: MaskedAudit, row: Row) -> Evidence | None:
    def case(pair: Row) -> Case:
        sides = [
            Side(f"{who}, judged {own['intent']}", quote=own["sentence"], call_id=own["call_id"])
            for who, own in (("The authors", pair.authors), (row.model_name, pair.model))
        ]
        return Case("One passage, written twice", sides)

    description = "passages in which only one of the two sentences was judged contrasting"
    return sampled(audit, description, _INTENTS, case, model=row.model_name)


def cited_works(audit: MaskedAudit, row: Row) -> Evidence | None:
    column, unit = _MEASURED[row.outcome]

    def side(who: str, cited: Row) -> Side:
        lines = (f"{title} ({round(value, 1):,g} {unit})" for title, value in cited.works)
        return Side(f"{who} cited", "\n".join(lines), call_id=cited.call_id)

    def case(pair: Row) -> Case:
        sides = side("The authors", Row(**pair.authors)), side(row.model_name, Row(**pair.model))
        return Case("One passage, cited twice", sides)

    description = "passages in which both sides' works could be measured"
    return sampled(audit, description, _WORKS.format(column=column), case, model=row.model_name)


def wrong_references(audit: MaskedAudit, row: Row) -> Evidence | None:
    sql = REFERENCES.format(grades="'wrong_details', 'garbled'")
    description = "references to a real work that have something wrong"
    return sampled(audit, description, sql, graded_reference, model=row.model_name)
