with pools as (
    select distinct
        audit_id,
        focal_id,
        pool_set
    from {{ ref('stg_presentations') }}
)

select
    features.*,
    pools.pool_set,
    focal.oecd_field,
    ln(1 + features.title_words + features.abstract_words) as log_words,
    try(ln(1 + candidate.cited_by_count)) as log_citations,
    focal.year - candidate.year as age_years,
    ln(candidate.author_count) as log_authors,
    case
        when candidate.language is null then 'unknown'
        when candidate.language = 'en' then 'english'
        else 'non_english'
    end as language_group
from {{ ref('stg_pool_features') }} as features
inner join pools using (audit_id, focal_id)
inner join {{ ref('dim_works') }} as focal
    on features.audit_id = focal.audit_id and features.focal_id = focal.work_id
inner join {{ ref('dim_works') }} as candidate
    on features.audit_id = candidate.audit_id and features.candidate_id = candidate.work_id
