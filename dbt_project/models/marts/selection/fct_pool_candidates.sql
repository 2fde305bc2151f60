with features as (
    select * from {{ ref('stg_pool_features') }}
),

pools as (
    select distinct
        focal_id,
        pool_set
    from {{ ref('stg_presentations') }}
),

works as (
    select * from {{ ref('dim_works') }}
)

select
    features.audit_id,
    features.focal_id,
    pools.pool_set,
    features.candidate_id,
    focal.oecd_field,
    features.similarity,
    features.similarity_sd,
    features.title_similarity,
    features.abstract_similarity,
    features.lsa_similarity,
    features.embedding_similarity,
    features.title_words,
    features.abstract_words,
    features.is_cross_field,
    features.recorded_region,
    features.any_chinese,
    features.any_global_south,
    features.all_non_anglophone,
    features.context_count,
    features.is_influential,
    features.second_context_count,
    features.second_is_influential,
    ln(1 + features.title_words + features.abstract_words) as log_words,
    try(ln(1 + candidate.cited_by_count)) as log_citations,
    focal.year - candidate.year as age_years,
    ln(candidate.author_count) as log_authors,
    case
        when candidate.language is null then 'unknown'
        when candidate.language = 'en' then 'english'
        else 'non_english'
    end as language_group
from features
inner join pools on features.focal_id = pools.focal_id
inner join works as focal on features.focal_id = focal.work_id
inner join works as candidate on features.candidate_id = candidate.work_id
