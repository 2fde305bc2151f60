select
    * exclude (rendered_sha256),
    rendered_sha256 = prompt_sha256 as is_prompt_reproduced
from {{ source('raw', 'calls') }}
