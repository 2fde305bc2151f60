with slots as (
    select * from {{ source('raw', 'slots') }}
),

subsets as (
    select * from {{ source('raw', 'subsets') }}
),

papers as (
    select * from {{ ref('dim_papers') }}
),

calls as (
    select * from {{ ref('fct_calls') }}
    where stage = 'generation'
),

answers as (
    select * from {{ ref('int_attempts_ranked') }}
    where is_retained
),

generated_versions as (
    select
        calls.model_name as source,
        calls.is_simulated,
        calls.status,
        calls.call_id,
        answers.attempt_id,
        (answers.answer ->> 'confidence')::double as confidence,
        split_part(calls.item_id, ':', 1) as slot_id,
        split_part(calls.item_id, ':', 2) as condition,
        answers.answer ->> 'sentence' as sentence,
        answers.answer ->> 'intent' as self_reported_intent
    from calls
    left join answers on calls.call_id = answers.call_id
),

versions as (
    select * from generated_versions
    union all by name  -- noqa: AM07
    select
        slot_id,
        'human' as source,
        'main' as condition,
        false as is_simulated,
        'valid' as status,
        sentence
    from slots
)

select
    slots.audit_id,
    slots.slot_id,
    versions.source,
    versions.condition,
    slots.paper_id,
    slots.section,
    slots.citation_count,
    versions.status,
    versions.call_id,
    versions.attempt_id,
    versions.sentence,
    versions.self_reported_intent,
    versions.confidence,
    subsets.stratum,
    coalesce(subsets.weight, 1) as weight,
    versions.is_simulated or papers.is_simulated as is_simulated
from versions
inner join slots on versions.slot_id = slots.slot_id
inner join papers on slots.paper_id = papers.paper_id
left join subsets on versions.slot_id = subsets.slot_id and versions.condition = subsets.condition
