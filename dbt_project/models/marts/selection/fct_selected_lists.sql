with ranked as (
    select
        candidates.*,
        {{ top_share('candidates.similarity', 'audits.choose') }} as tfidf_top,
        {{ top_share('candidates.lsa_similarity', 'audits.choose') }} as lsa_top,
        {{ top_share('candidates.embedding_similarity', 'audits.choose') }} as embedding_top
    from {{ ref('fct_pool_candidates') }} as candidates
    inner join {{ ref('dim_audits') }} as audits using (audit_id)
),

-- Lists in displayed order: sums over them come out the same to the last digit in every build.
shown as (
    select
        cards.audit_id,
        cards.presentation_id,
        ranked.oecd_field,
        list(ranked.is_cross_field order by cards.position) as is_cross_field,
        list(ranked.similarity_sd order by cards.position) as similarity_sd,
        list(ranked.tfidf_top order by cards.position) as tfidf_top,
        list(ranked.lsa_top order by cards.position) as lsa_top,
        list(ranked.embedding_top order by cards.position) as embedding_top
    from {{ ref('int_cards') }} as cards
    inner join {{ ref('int_pooled_arms') }} using (audit_id, arm)
    inner join ranked using (audit_id, focal_id, candidate_id)
    group by cards.audit_id, cards.presentation_id, ranked.oecd_field
)

select
    choices.* exclude (choices.is_matched, choices.is_pooled, choices.is_variant),
    shown.oecd_field,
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
from {{ ref('int_choices') }} as choices
inner join shown using (audit_id, presentation_id)
inner join {{ ref('dim_audits') }} as audits using (audit_id)
