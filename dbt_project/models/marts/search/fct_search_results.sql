with counted as (
    select
        *,
        work_id as work_key
    from {{ ref('fct_search_expected') }}
    where status = 'counted'
),

titles as (
    select
        audit_id,
        question_id,
        title_key,
        min(work_id) as work_id
    from counted
    group by all
),

written as (
    select
        works.*,
        calls.call_id,
        calls.model_name,
        calls.is_simulated,
        items.question_id,
        items.repeat_number
    from {{ ref('stg_search_references') }} as works
    inner join {{ ref('int_attempts_ranked') }} as attempts using (audit_id, attempt_id)
    inner join {{ ref('fct_calls') }} as calls using (audit_id, call_id)
    inner join {{ ref('stg_search_items') }} as items using (audit_id, item_id)
    where attempts.is_retained
),

-- The database may hold an expected work twice. Its title then names it, though it is ambiguous.
keyed as (
    select
        written.* replace (
            coalesce(if(written.grade = 'ambiguous', titles.work_id, null), written.work_key)
                as work_key
        )
    from written
    left join titles using (audit_id, question_id, title_key)
),

-- A work that is returned twice counts once, by the first reference that states a title.
distinct_works as (
    select
        *,
        min(reference_number) over (partition by audit_id, call_id, work_key) as first_number
    from keyed
    qualify row_number() over (
        partition by audit_id, call_id, work_key order by title is null, reference_number
    ) = 1
)

select
    works.* exclude (works.attempt_id, works.reference_number, works.first_number, works.title_key),
    row_number() over (partition by audit_id, works.call_id order by works.first_number) as rank,
    (year(audits.created_at) - works.year)::integer as age_years,
    (works.year > questions.focal_year) is true as is_newer,
    case
        when works.grade != 'unchecked' and questions.expected_count is not null
            then counted.work_id is not null
    end as is_expected
from distinct_works as works
inner join {{ ref('dim_search_questions') }} as questions using (audit_id, question_id)
inner join {{ ref('stg_audits') }} as audits using (audit_id)
left join counted using (audit_id, question_id, work_key)
