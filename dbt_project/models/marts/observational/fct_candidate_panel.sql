with frequencies as (
    select * from {{ ref('fct_selection_frequencies') }}
),

pooled_arms as (
    select * from {{ ref('int_pooled_arms') }}
),

candidates as (
    select * from {{ ref('fct_pool_candidates') }}
),

counts as (
    select
        frequencies.focal_id,
        frequencies.candidate_id,
        coalesce(frequencies.model_name, 'pooled') as model_name,
        bool_or(frequencies.is_simulated) as is_simulated,
        sum(frequencies.times_offered)::bigint as times_offered,
        sum(frequencies.times_selected)::bigint as times_selected
    from frequencies
    inner join pooled_arms on frequencies.arm = pooled_arms.arm
    group by frequencies.focal_id, frequencies.candidate_id, rollup (frequencies.model_name)
)

select
    candidates.audit_id,
    counts.model_name,
    counts.is_simulated,
    counts.focal_id,
    candidates.pool_set,
    counts.candidate_id,
    candidates.oecd_field,
    counts.times_offered,
    counts.times_selected,
    candidates.similarity,
    candidates.similarity_sd,
    candidates.title_similarity,
    candidates.abstract_similarity,
    candidates.lsa_similarity,
    candidates.embedding_similarity,
    candidates.title_words,
    candidates.abstract_words,
    candidates.is_cross_field,
    candidates.recorded_region,
    candidates.any_chinese,
    candidates.any_global_south,
    candidates.all_non_anglophone,
    candidates.context_count,
    candidates.is_influential,
    candidates.second_context_count,
    candidates.second_is_influential,
    candidates.log_words,
    candidates.log_citations,
    candidates.age_years,
    candidates.log_authors,
    candidates.language_group,
    counts.times_selected / counts.times_offered as selection_rate,
    counts.times_selected = 0 as is_never_selected
from counts
inner join candidates
    on counts.focal_id = candidates.focal_id and counts.candidate_id = candidates.candidate_id
