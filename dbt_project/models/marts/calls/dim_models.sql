select models.* replace (models.is_simulated or audits.is_corpus_simulated as is_simulated)
from {{ ref('stg_models') }} as models
inner join {{ ref('dim_audits') }} as audits using (audit_id)
