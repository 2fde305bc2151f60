with lists as (
    select
        audit_id,
        question_id,
        model_name,
        call_id,
        is_simulated,
        list(work_key) as works
    from {{ ref('fct_search_results') }}
    where not is_focal and grade != 'unchecked'
    group by all
),

pairs as (
    select
        audit_id,
        question_id,
        own.model_name,
        other.model_name as other_model_name,
        own.is_simulated or other.is_simulated as is_simulated,
        questions.expected_count,
        2 * len(list_intersect(own.works, other.works)) / (len(own.works) + len(other.works))
            as overlap,
        least(len(own.works), questions.expected_count) as own_size,
        least(len(other.works), questions.expected_count) as other_size
    from lists as own
    inner join lists as other using (audit_id, question_id)
    inner join {{ ref('dim_search_questions') }} as questions using (audit_id, question_id)
    where (own.model_name, own.call_id) < (other.model_name, other.call_id)
)

select
    audit_id,
    question_id,
    model_name,
    other_model_name,
    is_simulated,
    count(*) as pair_count,
    -- A sum in a fixed order gives the same last digit on every machine.
    avg(overlap order by overlap) as overlap,
    avg(
        2 * own_size * other_size / (expected_count * (own_size + other_size))
        order by own_size, other_size
    ) as chance_overlap
from pairs
group by all
