select
    audit_id,
    name as model_name,
    provider,
    model,
    family,
    role,
    developer_country,
    is_simulated,
    settings
from {{ source('raw', 'models') }}
