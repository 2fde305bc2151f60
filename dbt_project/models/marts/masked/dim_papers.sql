select
    papers.*,
    designs.is_corpus_simulated as is_simulated
from {{ ref('stg_papers') }} as papers
inner join {{ ref('dim_masked_designs') }} as designs using (audit_id)
