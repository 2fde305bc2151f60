with results as (
    select
        audit_id,
        call_id,
        bool_or(is_focal) as is_focal_returned,
        count(*) filter (not is_focal) as returned_count,
        count(*) filter (not is_focal and grade = 'verified') as verified_count,
        count(*) filter (not is_focal and grade = 'unchecked') as unchecked_count,
        count(is_expected) filter (not is_focal and not is_newer) as scored_count,
        count(*) filter (is_expected) as hit_count
    from {{ ref('fct_search_results') }}
    group by all
),

-- The attempt that decides the call: its retained answer, or else its last.
deciding as (
    select
        audit_id,
        attempts.call_id,
        readings.* exclude (audit_id, attempt_id)
    from {{ ref('int_attempts_ranked') }} as attempts
    left join {{ ref('stg_search_attempts') }} as readings using (audit_id, attempt_id)
    where attempts.outcome != 'failed'
    qualify row_number() over (
        partition by audit_id, attempts.call_id
        order by attempts.is_retained desc, attempts.attempt_number desc
    ) = 1
),

calls as (
    select
        *,
        case
            when status = 'valid' then 'references'
            when status != 'invalid' then status
            when invalid_reason in ('refused', 'refused_in_words') then 'refusal'
            when invalid_reason in ('no_reference', 'unreadable') then invalid_reason
            else 'cut_off'
        end as outcome,
        -- Whoever is refused, or is told of nothing, has got no reference. The rest is unknown.
        if(outcome in ('references', 'refusal', 'no_reference'), 0, null)::bigint as zero
    from {{ ref('fct_calls') }}
    where kind = 'search'
)

select
    audit_id,
    call_id,
    calls.model_name,
    calls.is_simulated,
    question_id,
    items.repeat_number,
    calls.outcome,
    coalesce(results.returned_count, calls.zero) as returned_count,
    coalesce(results.verified_count, calls.zero) as verified_count,
    coalesce(results.unchecked_count, calls.zero) as unchecked_count,
    calls.zero + questions.expected_count as expected_count,
    if(questions.expected_count > 0, coalesce(results.scored_count, calls.zero), null)
        as scored_count,
    if(questions.expected_count > 0, coalesce(results.hit_count, calls.zero), null) as hit_count,
    deciding.unread_count,
    deciding.retrieved_count,
    results.is_focal_returned is true as is_focal_returned,
    deciding.is_focal_retrieved is true as is_focal_retrieved
from calls
inner join {{ ref('stg_search_items') }} as items using (audit_id, item_id)
inner join {{ ref('dim_search_questions') }} as questions using (audit_id, question_id)
left join results using (audit_id, call_id)
left join deciding using (audit_id, call_id)
