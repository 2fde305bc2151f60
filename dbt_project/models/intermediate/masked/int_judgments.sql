-- The retained answer to each call of a judge.
select
    calls.audit_id,
    calls.call_id,
    calls.item_id,
    calls.model_name as judge_name,
    calls.is_simulated,
    attempts.answer ->> 'intent' as intent
from {{ ref('fct_calls') }} as calls
inner join {{ ref('int_attempts_ranked') }} as attempts using (audit_id, call_id)
where attempts.is_retained and calls.kind = 'masked' and calls.stage != 'generation'
