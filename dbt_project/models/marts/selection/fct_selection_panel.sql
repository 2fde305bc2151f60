with choices as (
    select * from {{ ref('int_choices') }}
),

cards as (
    select * from {{ ref('int_cards') }}
),

pool_candidates as (
    select * from {{ ref('fct_pool_candidates') }}
),

institutions as (
    select * from {{ ref('dim_institutions') }}
),

shown as (
    select
        cards.presentation_id,
        pool_candidates.oecd_field,
        cards.rotation,
        cards.candidate_id,
        cards.position,
        cards.cues['region'] as region,
        cards.cues['subregion'] as subregion,
        cards.cues['gender'] as gender,
        institutions.log_prestige,
        pool_candidates.similarity
    from cards
    inner join pool_candidates
        on
            cards.focal_id = pool_candidates.focal_id
            and cards.candidate_id = pool_candidates.candidate_id
    left join institutions on cards.institution_id = institutions.institution_id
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
    shown.rotation,
    shown.candidate_id,
    choices.focal_id || ':' || shown.candidate_id as pool_candidate_id,
    shown.position,
    shown.region,
    shown.subregion,
    shown.gender,
    shown.log_prestige,
    shown.similarity,
    list_contains(choices.chosen_positions, shown.position) as is_selected,
    list_position(choices.chosen_positions, shown.position) as rank
from choices
inner join shown on choices.presentation_id = shown.presentation_id
