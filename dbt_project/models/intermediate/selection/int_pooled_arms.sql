-- These arms ask the same question about the same texts, so their answers can be pooled.
select
    audit_id,
    arm
from {{ ref('stg_cues') }}
group by all
having bool_and(scope = 'candidate')
