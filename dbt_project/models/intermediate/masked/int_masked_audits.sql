select
    designs.audit_id,
    designs.is_corpus_simulated,
    frozen.digests['masked'] as masked_design_digest
from {{ ref('stg_masked_designs') }} as designs
inner join {{ ref('stg_frozen_designs') }} as frozen using (audit_id)
