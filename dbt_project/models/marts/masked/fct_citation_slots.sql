with answers as (
    select * from {{ ref('int_attempts_ranked') }}
    where is_retained
),

versions as (
    select
        calls.audit_id,
        split_part(calls.item_id, ':', 1) as slot_id,
        calls.model_name as source,
        split_part(calls.item_id, ':', 2) as condition,
        calls.is_simulated,
        calls.status,
        calls.call_id,
        answers.attempt_id,
        answers.answer ->> 'sentence' as sentence,
        answers.answer ->> 'intent' as self_reported_intent,
        (answers.answer ->> 'confidence')::double as confidence
    from {{ ref('fct_calls') }} as calls
    left join answers using (audit_id, call_id)
    where calls.stage = 'generation'
    union all by name  -- noqa: AM07
    select
        audit_id,
        slot_id,
        'human' as source,
        'main' as condition,
        false as is_simulated,
        'valid' as status,
        sentence
    from {{ ref('stg_slots') }}
)

select
    versions.* replace (versions.is_simulated or papers.is_simulated as is_simulated),
    slots.paper_id,
    slots.section,
    slots.citation_count,
    subsets.stratum,
    coalesce(subsets.weight, 1) as weight
from versions
inner join {{ ref('stg_slots') }} as slots using (audit_id, slot_id)
inner join {{ ref('dim_papers') }} as papers using (audit_id, paper_id)
left join {{ ref('stg_subsets') }} as subsets using (audit_id, slot_id, condition)
