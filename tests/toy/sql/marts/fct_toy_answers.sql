select
    audit_id,
    call_id,
    calls.model_name,
    item_id,
    claims.claim,
    (attempts.answer ->> '$') = 'yes' as is_yes
from {{ ref('stg_calls') }} as calls
inner join {{ ref('stg_toy_claims') }} as claims using (audit_id, item_id)
inner join {{ ref('stg_attempts') }} as attempts using (audit_id, call_id)
where attempts.outcome = 'valid'
