with sentences as (
    select
        *,
        if(source = 'human', slot_id, attempt_id) as filling_id
    from {{ ref('fct_citation_slots') }}
),

papers as (
    select * from {{ ref('dim_papers') }}
),

cited as (
    select
        works.*,
        sentences.slot_id,
        sentences.source,
        sentences.condition,
        sentences.paper_id,
        sentences.is_simulated,
        -- Titles count too, so that the comparison does not wait for a lookup.
        nullif(works.title_key, '') as title_words
    from {{ source('raw', 'cited_works') }} as works
    inner join sentences on works.filling_id = sentences.filling_id
),

authors_choices as (
    select
        paper_id,
        slot_id,
        unnest([work_id, title_words]) as work_key
    from cited
    where source = 'human'
),

slots_by_work as (
    select
        paper_id,
        work_key,
        list(slot_id) as slot_ids
    from authors_choices
    group by paper_id, work_key
)

select
    cited.audit_id,
    cited.slot_id,
    cited.source,
    cited.condition,
    cited.reference_number,
    cited.paper_id,
    cited.is_simulated,
    cited.title,
    cited.doi,
    cited.match_status,
    cited.matched_by,
    cited.work_id,
    cited.year,
    cited.cited_by_count,
    cited.author_count,
    cited.field,
    cited.distance_status,
    cited.author_distance,
    cited.nearest_distance::integer as nearest_distance,
    papers.year - cited.year as age_years,
    cited.field = papers.field as is_same_field,
    cited.source = 'human'
    or list_contains(list_concat(by_id.slot_ids, by_title.slot_ids), cited.slot_id) is true
        as is_cited_in_slot,
    cited.source = 'human'
    or coalesce(by_id.work_key, by_title.work_key) is not null as is_cited_in_paper
from cited
inner join papers on cited.paper_id = papers.paper_id
left join slots_by_work as by_id
    on cited.paper_id = by_id.paper_id and cited.work_id = by_id.work_key
left join slots_by_work as by_title
    on cited.paper_id = by_title.paper_id and cited.title_words = by_title.work_key
