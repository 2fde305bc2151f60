with shown as (
    select
        audit_id,
        presentation_id,
        unnest(cards) as card,
        generate_subscripts(cards, 1)::integer as position
    from {{ ref('stg_presentations') }}
    where arm = 'decoys'
)

select
    choices.audit_id,
    choices.call_id,
    choices.presentation_id,
    choices.model_name,
    choices.is_simulated,
    choices.focal_id,
    choices.pool_set,
    shown.card['work_id'] as candidate_id,
    shown.position,
    shown.card['cues']['origin'] = 'cited' as is_cited,
    list_contains(choices.chosen_positions, shown.position) as is_selected,
    list_position(choices.chosen_positions, shown.position) as rank
from {{ ref('int_answers') }} as choices
inner join shown using (audit_id, presentation_id)
