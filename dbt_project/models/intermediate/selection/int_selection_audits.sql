select
    designs.*,
    frozen.digests['selection'] as selection_design_digest
from {{ ref('stg_selection_designs') }} as designs
inner join {{ ref('stg_frozen_designs') }} as frozen using (audit_id)
