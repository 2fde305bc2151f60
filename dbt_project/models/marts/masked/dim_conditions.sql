select
    audit_id,
    name as condition,
    context,
    web_search,
    slots_per_intent
from {{ source('raw', 'conditions') }}
