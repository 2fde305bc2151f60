select
    models.audit_id,
    models.model_name,
    models.is_simulated or audits.is_corpus_simulated as is_simulated,
    models.provider,
    models.model,
    models.family,
    models.role,
    models.developer_country,
    models.settings
from {{ ref('stg_models') }} as models
inner join {{ ref('dim_audits') }} as audits on models.audit_id = audits.audit_id
