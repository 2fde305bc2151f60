with expected as (
    select
        audit_id,
        question_id,
        count(*) as listed_count,
        -- Until all are looked up, nobody can say that a returned work is not among them.
        if(bool_or(status = 'unchecked'), null, nullif(count_if(status = 'counted'), 0))
            as expected_count
    from {{ ref('fct_search_expected') }}
    group by all
)

select
    questions.*,
    designs.is_corpus_simulated as is_simulated,
    coalesce(expected.listed_count, 0) as listed_count,
    expected.expected_count::bigint as expected_count
from {{ ref('stg_search_questions') }} as questions
inner join {{ ref('dim_search_designs') }} as designs using (audit_id)
left join expected using (audit_id, question_id)
