with readings as (
    select
        audit_id,
        attempts.call_id,
        arg_min(answers.chosen_positions, attempts.attempt_number) as chosen_positions
    from {{ ref('stg_lenient_answers') }} as answers
    inner join {{ ref('int_attempts_ranked') }} as attempts using (audit_id, attempt_id)
    group by audit_id, attempts.call_id
)

select
    calls.audit_id,
    calls.call_id,
    calls.presentation_id,
    calls.arm,
    calls.model_name,
    calls.is_simulated,
    calls.focal_id,
    calls.pool_set,
    cards.candidate_id,
    list_position(readings.chosen_positions, cards.position) as rank
from {{ ref('fct_calls') }} as calls
inner join readings using (audit_id, call_id)
inner join {{ ref('int_cards') }} as cards using (audit_id, presentation_id)
where calls.status = 'invalid'
