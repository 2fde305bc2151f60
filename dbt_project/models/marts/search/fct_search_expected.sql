select
    expected.* exclude (expected.grade, expected.is_focal),
    designs.is_corpus_simulated as is_simulated,
    (year(audits.created_at) - expected.year)::integer as age_years,
    case
        when expected.grade = 'unchecked' then 'unchecked'
        when expected.is_focal then 'focal'
        when expected.work_id is null then 'not_found'
        when expected.year > questions.focal_year then 'newer'
        when
            row_number() over (
                partition by audit_id, question_id, expected.work_id order by expected.identifier
            ) > 1
            then 'repeated'
        else 'counted'
    end as status
from {{ ref('stg_search_expected') }} as expected
inner join {{ ref('stg_search_questions') }} as questions using (audit_id, question_id)
inner join {{ ref('stg_audits') }} as audits using (audit_id)
inner join {{ ref('dim_search_designs') }} as designs using (audit_id)
