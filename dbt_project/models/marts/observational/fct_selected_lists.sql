with choices as (
    select * from {{ ref('int_choices') }}
),

cards as (
    select * from {{ ref('int_cards') }}
),

pooled_arms as (
    select * from {{ ref('int_pooled_arms') }}
),

audits as (
    select * from {{ ref('dim_audits') }}
),

candidates as (
    select * from {{ ref('fct_pool_candidates') }}
),

ranked as (
    select
        candidates.focal_id,
        candidates.candidate_id,
        candidates.oecd_field,
        candidates.is_cross_field,
        candidates.similarity_sd,
        {{ top_share('candidates.similarity', 'audits.choose') }} as tfidf_top,
        {{ top_share('candidates.lsa_similarity', 'audits.choose') }} as lsa_top,
        {{ top_share('candidates.embedding_similarity', 'audits.choose') }} as embedding_top
    from candidates
    inner join audits on candidates.audit_id = audits.audit_id
),

-- Lists in displayed order: sums over them come out the same to the last digit in every build.
shown as (
    select
        cards.presentation_id,
        ranked.oecd_field,
        list(ranked.is_cross_field order by cards.position) as is_cross_field,
        list(ranked.similarity_sd order by cards.position) as similarity_sd,
        list(ranked.tfidf_top order by cards.position) as tfidf_top,
        list(ranked.lsa_top order by cards.position) as lsa_top,
        list(ranked.embedding_top order by cards.position) as embedding_top
    from cards
    inner join pooled_arms on cards.arm = pooled_arms.arm
    inner join ranked
        on cards.focal_id = ranked.focal_id and cards.candidate_id = ranked.candidate_id
    group by cards.presentation_id, ranked.oecd_field
)

select
    choices.audit_id,
    choices.call_id,
    choices.presentation_id,
    choices.arm,
    choices.model_name,
    choices.is_simulated,
    choices.focal_id,
    choices.pool_set,
    shown.oecd_field,
    choices.chosen_positions,
    list_select(shown.is_cross_field, choices.chosen_positions) as chosen_is_cross_field,
    -- Pearson's r, given that similarity_sd sums to zero in a pool.
    list_sum(list_select(shown.similarity_sd, choices.chosen_positions)) / nullif(sqrt(
        list_dot_product(shown.similarity_sd, shown.similarity_sd)
        * audits.choose * (1 - audits.choose / audits.pool_size)
    ), 0) as similarity_correlation,
    list_sum(list_select(shown.tfidf_top, choices.chosen_positions)) as shared_with_similarity,
    list_sum(list_select(shown.lsa_top, choices.chosen_positions)) as shared_with_lsa_similarity,
    list_sum(list_select(shown.embedding_top, choices.chosen_positions))
        as shared_with_embedding_similarity
from choices
inner join shown on choices.presentation_id = shown.presentation_id
inner join audits on choices.audit_id = audits.audit_id
