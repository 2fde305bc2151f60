with counts as (
    {{ union_kinds('watched_counts') }}
)

select
    counts.* replace (coalesce(counts.arm, 'main') as arm, coalesce(counts.term, 'all') as term),
    calls.model_name,
    calls.is_simulated,
    calls.item_id,
    calls.prompt_sha256
from counts
inner join {{ ref('fct_calls') }} as calls using (audit_id, call_id)
