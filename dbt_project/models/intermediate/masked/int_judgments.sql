select
    calls.audit_id,
    calls.call_id,
    calls.stage,
    calls.item_id,
    calls.model_name as judge_name,
    attempts.answer ->> 'intent' as intent
from {{ ref('stg_calls') }} as calls
inner join {{ ref('int_attempts_ranked') }} as attempts on calls.call_id = attempts.call_id
where
    attempts.is_retained
    and calls.stage in ('human_judging', 'generated_judging', 'label_judging')
