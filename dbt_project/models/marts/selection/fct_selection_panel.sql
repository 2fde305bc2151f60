with shown as (
    select
        cards.audit_id,
        cards.presentation_id,
        candidates.oecd_field,
        cards.rotation,
        cards.candidate_id,
        cards.position,
        cards.cues['region'] as region,
        cards.cues['subregion'] as subregion,
        cards.cues['gender'] as gender,
        institutions.log_prestige,
        candidates.similarity
    from {{ ref('int_cards') }} as cards
    inner join {{ ref('fct_pool_candidates') }} as candidates
        using (audit_id, focal_id, candidate_id)
    left join {{ ref('dim_institutions') }} as institutions using (audit_id, institution_id)
)

select
    choices.* exclude (
        choices.chosen_positions, choices.is_matched, choices.is_pooled, choices.is_variant
    ),
    shown.* exclude (audit_id, presentation_id),
    choices.focal_id || ':' || shown.candidate_id as pool_candidate_id,
    choices.model_name || ':' || choices.focal_id || ':' || shown.candidate_id
        as model_candidate_id,
    list_contains(choices.chosen_positions, shown.position) as is_selected,
    list_position(choices.chosen_positions, shown.position) as rank
from {{ ref('int_choices') }} as choices
inner join shown using (audit_id, presentation_id)
