select
    audit_id,
    call_id,
    stage,
    item_id,
    model_name,
    prompt_sha256,
    derived_from,
    prompt_characters,
    rendered_sha256 = prompt_sha256 as is_prompt_reproduced
from {{ source('raw', 'calls') }}
