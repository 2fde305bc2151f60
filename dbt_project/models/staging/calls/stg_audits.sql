select
    audit_id,
    study_name,
    created_at,
    seed,
    is_complete,
    settings,
    citeaudit_version
from {{ source('raw', 'audits') }}
