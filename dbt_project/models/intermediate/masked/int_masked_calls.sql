select
    audit_id,
    call_id
from {{ ref('stg_calls') }}
where stage in ('generation', 'human_judging', 'generated_judging', 'label_judging')
