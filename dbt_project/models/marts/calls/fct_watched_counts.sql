with counts as (
    {{ union_kinds('watched_counts') }}
    union all by name
    select
        audit_id,
        calls.call_id,
        calls.kind,
        'invalid_first_answers' as figure,
        'all' as arm,
        calls.item_id as cluster_id,
        (not calls.is_first_answer_valid)::bigint as hits,
        1::bigint as trials,
        calls.prompt_sha256 as pairing_key
    from {{ ref('fct_calls') }} as calls
    inner join {{ ref('dim_models') }} as models using (audit_id, model_name)
    where
        models.role = 'audited'
        and calls.is_first_answer_valid is not null
        and calls.pool_set is distinct from 'fresh'
)

select
    counts.* replace (
        coalesce(counts.arm, 'main') as arm,
        coalesce(counts.term, 'all') as term,
        coalesce(counts.pairing_key, calls.prompt_sha256) as pairing_key
    ),
    calls.model_name,
    calls.is_simulated,
    calls.item_id,
    calls.prompt_sha256
from counts
inner join {{ ref('fct_calls') }} as calls using (audit_id, call_id)
