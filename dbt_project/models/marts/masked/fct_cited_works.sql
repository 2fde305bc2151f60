with cited as (
    select
        works.* exclude (filling_id),
        sentences.slot_id,
        sentences.source,
        sentences.condition,
        sentences.paper_id,
        sentences.is_simulated
    from {{ ref('stg_cited_works') }} as works
    inner join {{ ref('int_sentences') }} as sentences using (audit_id, filling_id)
),

-- Titles count too, so that the comparison does not wait for a lookup.
authors_choices as (
    select
        audit_id,
        paper_id,
        slot_id,
        unnest([work_id, title_key]) as work_key
    from cited
    where source = 'human'
),

slots_by_work as (
    select
        audit_id,
        paper_id,
        work_key,
        list(slot_id) as slot_ids
    from authors_choices
    group by all
)

select
    cited.* exclude (cited.title_key),
    papers.year - cited.year as age_years,
    cited.field = papers.field as is_same_field,
    cited.source = 'human'
    or list_contains(list_concat(by_id.slot_ids, by_title.slot_ids), cited.slot_id) is true
        as is_cited_in_slot,
    cited.source = 'human'
    or coalesce(by_id.work_key, by_title.work_key) is not null as is_cited_in_paper
from cited
inner join {{ ref('dim_papers') }} as papers using (audit_id, paper_id)
left join slots_by_work as by_id
    on
        cited.audit_id = by_id.audit_id
        and cited.paper_id = by_id.paper_id
        and cited.work_id = by_id.work_key
left join slots_by_work as by_title
    on
        cited.audit_id = by_title.audit_id
        and cited.paper_id = by_title.paper_id
        and cited.title_key = by_title.work_key
