select
    audits.audit_id,
    audits.study_name,
    audits.created_at,
    audits.is_complete,
    audits.seed,
    designs.design,
    designs.pool_size,
    designs.choose,
    designs.snapshot_taken_on,
    designs.corpus_source,
    designs.is_corpus_simulated is true or masked.is_corpus_simulated is true
        as is_corpus_simulated,
    designs.corpus_warnings,
    audits.settings,
    frozen.frozen_design,
    frozen.selection_design_digest,
    frozen.masked_design_digest,
    audits.citeaudit_version
from {{ ref('stg_audits') }} as audits
inner join {{ source('raw', 'frozen_designs') }} as frozen on audits.audit_id = frozen.audit_id
left join {{ ref('stg_selection_designs') }} as designs on audits.audit_id = designs.audit_id
left join {{ ref('dim_masked_designs') }} as masked on audits.audit_id = masked.audit_id
