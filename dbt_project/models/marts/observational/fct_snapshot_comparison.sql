with compared as (
    select * from {{ ref('stg_snapshot_values') }}
),

audits as (
    select * from {{ ref('dim_audits') }}
)

select
    compared.audit_id,
    compared.focal_id,
    'anchor' as pool_set,  -- no second snapshot is taken of fresh pools
    compared.candidate_id,
    audits.is_corpus_simulated as is_simulated,
    compared.attribute,
    compared.first_value,
    compared.second_value,
    audits.snapshot_taken_on as first_taken_on,
    compared.second_taken_on,
    compared.second_source,
    compared.first_value = compared.second_value as is_same
from compared
inner join audits on compared.audit_id = audits.audit_id
