select
    calls.audit_id,
    calls.call_id,
    shown.presentation_id as unit_id,
    shown.presentation_id,
    shown.arm,
    shown.focal_id,
    shown.pool_set
from {{ ref('stg_calls') }} as calls
left join {{ ref('stg_presentations') }} as shown
    on
        calls.audit_id = shown.audit_id
        and calls.item_id = shown.presentation_id
        and calls.stage = 'selection'
where calls.stage in ('selection', 'rewriting', 'meaning')
