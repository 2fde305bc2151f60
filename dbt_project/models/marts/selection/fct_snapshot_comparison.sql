select
    compared.*,
    'anchor' as pool_set,  -- no second snapshot is taken of fresh pools
    audits.is_corpus_simulated as is_simulated,
    audits.snapshot_taken_on as first_taken_on,
    compared.first_value = compared.second_value as is_same
from {{ ref('stg_snapshot_values') }} as compared
inner join {{ ref('dim_audits') }} as audits using (audit_id)
